#include "analysis/sums_by_time.hpp"

#include <algorithm>

#include "numerics/block_series.hpp"
#include "numerics/portable_math.hpp"

namespace carom {

void SumsByTime::add_elements(Sums& sums, const Sums& more) {
  sums.resize(std::max(sums.size(), more.size()));
  add_to(std::span(sums).first(more.size()), more);
}

SumsByTime::Sums& SumsByTime::at(double time) {
  const double start = keeps_apart_ ? floor_to_three_bits(time) : 0;
  const double earliest = std::max(start, pieces_.back().start) / 64;
  for (; pieces_.size() > 1 && pieces_[1].start < earliest; pieces_.erase(pieces_.begin() + 1))
    merge_(pieces_[0].sums, pieces_[1].sums);
  if (start < earliest) return pieces_.front().sums;
  const auto piece = std::ranges::lower_bound(pieces_, start, {}, &Piece::start);
  return (piece != pieces_.end() && piece->start == start ? piece : pieces_.insert(piece, {start}))->sums;
}

SumsByTime::Sums SumsByTime::since(double transient) const {
  Sums sums;
  for (const Piece& piece : pieces_) {
    if (piece.start >= transient) merge_(sums, piece.sums);
  }
  return sums;
}

}  // namespace carom
