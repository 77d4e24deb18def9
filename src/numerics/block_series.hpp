#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/archive.hpp"

namespace carom {

/// Time integrals of several quantities over equal blocks, for averages with error bars in constant memory.
/// When there are 64 blocks, neighbours merge and the length doubles. So a long run has 32 to 63 blocks, and their
/// bounds do not depend on when the run is to end.
class BlockSeries {
 public:
  /// Element 0 is the duration.
  using Integrals = std::vector<double>;

  BlockSeries(double start, double first_length) : start_(start), length_(first_length) {}

  /// When the open block is to be closed.
  [[nodiscard]] double next_boundary() const { return start_ + static_cast<double>(blocks_.size() + 1) * length_; }

  [[nodiscard]] double length() const { return length_; }

  void close_block(Integrals integrals);

  /// The closed ones.
  [[nodiscard]] std::span<const Integrals> blocks() const { return blocks_; }
  [[nodiscard]] std::span<Integrals> blocks() { return blocks_; }

  [[nodiscard]] double start() const { return start_; }

  void transfer(Archive& archive) { archive(start_, length_, blocks_); }

 private:
  double start_;
  double length_;
  std::vector<Integrals> blocks_;
};

/// Element by element.
void add_to(std::span<double> sums, std::span<const double> terms);

}  // namespace carom
