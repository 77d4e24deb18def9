#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "core/archive.hpp"

namespace carom {

/// Time integrals of several quantities over equal blocks, for averages with error bars in constant memory.
/// When there are 64 blocks, neighbours merge and the length doubles. So a long run has 32 to 63 blocks, each long
/// enough to be nearly independent, and their bounds do not depend on when the run is to end.
class BlockSeries {
 public:
  /// Element 0 is the duration.
  using Integrals = std::vector<double>;

  /// A quantity that depends on time averages alone, such as one integral over another.
  using Statistic = std::function<double(const Integrals&)>;

  BlockSeries(double start, double first_length) : start_(start), length_(first_length) {}

  /// When the open block is to be closed.
  [[nodiscard]] double next_boundary() const { return start_ + static_cast<double>(blocks_.size() + 1) * length_; }

  [[nodiscard]] double length() const { return length_; }

  void close_block(Integrals integrals);

  [[nodiscard]] std::size_t size() const { return blocks_.size(); }

  /// Over the closed blocks and the `open` one.
  [[nodiscard]] Integrals total(Integrals open) const;

  /// Of the statistic over `duration`, from its scatter over the closed blocks. Needs four of them.
  [[nodiscard]] std::optional<double> standard_error(const Statistic& statistic, double duration) const;

  void transfer(Archive& archive) { archive(start_, length_, blocks_); }

 private:
  double start_;
  double length_;
  std::vector<Integrals> blocks_;
};

}  // namespace carom
