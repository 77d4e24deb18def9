#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "collide/contact_kernel.hpp"
#include "core/big_vector.hpp"
#include "particles/schedule/tiled/lookahead.hpp"
#include "particles/schedule/tiled/sketch.hpp"
#include "particles/schedule/tiled/slot.hpp"

// The inner loop of prediction, compiled for several instruction sets and chosen at run time. It only bounds contact
// times, so unlike the rules it may round differently on each.
namespace carom {

/// A lower bound on the delay from a sketch's moment to a contact. The float's last bits are overwritten with the
/// neighbour's place in its row, so that taking the minimum of bounds also tells whose it is.
struct Bound {
  /// The relative and the absolute allowance for those bits.
  static constexpr double tolerance = row_length * 0x1p-21;
  static constexpr double least_key = 1e-30;

  float key;

  [[nodiscard]] std::uint32_t place() const { return std::bit_cast<std::uint32_t>(key) % row_length; }
  [[nodiscard]] bool admits(double delay) const { return key * (1 - tolerance) - least_key <= delay; }
};

/// Neighbours that may have run ahead of the scan's particle, because their sketches are no earlier than its own. Their
/// past flights must be tried too. Bit k stands for the place `first` + k in the scans' `neighbours`.
struct MaybeAhead {
  std::uint32_t first;
  std::uint32_t bits;
};

/// A batch of scans, each of which bounds the contacts of one particle with all its neighbours. Those are laid out in
/// rows. The first row of scan k is row k, and the few further rows come after all first ones.
struct Scans {
  static constexpr std::size_t capacity = PairBatch::capacity;

  std::array<Index, capacity> slot{};
  /// A neighbour that is known not to be ahead, or the particle itself.
  std::array<Index, capacity> level_with{};

  Lookahead lookahead;

  /// The kernel writes all the rest. These are the place in `neighbours` of each particle's least bound, its second
  /// least bound, and the range of its further rows.
  std::array<std::uint32_t, capacity> likeliest{};
  std::array<Bound, capacity> second{};
  std::array<std::array<std::uint32_t, 2>, capacity> further_rows{};

  /// The scan that each row belongs to.
  std::vector<std::uint32_t> scan_of;
  BigVector<Index> neighbours;
  BigVector<Bound> bounds;
  std::vector<MaybeAhead> ahead;
  /// The kernel's working memory, with an element for each of `neighbours`.
  std::array<BigVector<float>, 2> work;

  /// Keeps what has been written.
  void make_room(std::size_t rows);
};

/// What the scans read of all particles.
struct ScanSource {
  const Slot* slots;
  const Sketch* sketches;
  /// Whether a neighbour may be touched in another periodic image than the nearest.
  bool has_images;
};

/// Returns how many of `scans.ahead` it has written.
using ScanKernel = std::size_t (*)(Scans& scans, std::size_t count, const ScanSource& source, const SketchScale& scale);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<ScanKernel> scan_kernels(const EpochParameters& epoch);

}  // namespace carom
