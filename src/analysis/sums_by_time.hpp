#pragma once

#include <functional>
#include <vector>

#include "core/archive.hpp"

namespace carom {

/// An analysis' sums, kept apart by when they were sampled, so that a transient can be left out once the run has shown
/// where it ends. That end has three significant bits and is over a 64th of the run, or is zero. So there are four
/// pieces for each doubling of the time, and the earliest are merged: under thirty at once.
class SumsByTime {
 public:
  using Sums = std::vector<double>;
  /// Adds the second to the first. Either may be empty.
  using Merge = std::function<void(Sums&, const Sums&)>;

  static constexpr double most_pieces = 30;

  /// Unless it `keeps_apart`, there is one piece.
  explicit SumsByTime(bool keeps_apart, Merge merge = add_elements)
      : keeps_apart_(keeps_apart), merge_(std::move(merge)) {}

  /// The sums to which what was sampled at `time` belongs; empty at first. It may be earlier than that of other calls.
  Sums& at(double time);

  /// Of all from the end of the `transient` on; empty if there is nothing.
  [[nodiscard]] Sums since(double transient) const;

  void transfer(Archive& archive) { archive(pieces_); }

 private:
  struct Piece {
    double start = 0;
    Sums sums;

    void transfer(Archive& archive) { archive(start, sums); }
  };

  static void add_elements(Sums& sums, const Sums& more);

  bool keeps_apart_;
  Merge merge_;
  /// In time order. The first starts at zero.
  std::vector<Piece> pieces_ = std::vector<Piece>(1);
};

}  // namespace carom
