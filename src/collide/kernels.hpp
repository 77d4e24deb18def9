#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "collide/flight.hpp"

// The two inner loops that use vector instructions, compiled for several instruction sets and chosen at run time.
namespace carom {

/// A list of neighbours is padded, with the particle itself, to a multiple of this.
inline constexpr std::uint32_t list_padding = 8;

/// The most neighbours that one call of `scan` takes: one for each bit of a mask.
inline constexpr std::uint32_t scan_limit = 64;

struct ScanRequest {
  const Flight* own;
  const Flight* flights;
  const std::uint32_t* neighbours;
  std::uint32_t count;
  /// Each neighbour's image is the nearest at this time, moved by `image_offset` periods.
  double from;
  /// Neighbours whose flight starts at this time or later are reported as ahead.
  double ahead_from;
  const Vec3* image_offset;
  /// One for each neighbour and for the padding; null if sizes are additive.
  const double* contact_factors;
  const Space* space;
};

struct ScanResult {
  /// The earliest RelativeMotion::contact_time, bit for bit.
  double time;
  /// Bit k stands for the k-th neighbour. Those that are hit at `time`, and those that are ahead.
  std::uint64_t earliest;
  std::uint64_t ahead;
};

/// A sphere that a particle stays inside. Single precision is enough, since the radius includes room for rounding.
struct Shell {
  std::array<float, 3> centre;
  float radius;
};

/// Consecutive shells, no more than `Kernels::shell_lanes`.
struct ShellBlock {
  std::uint32_t first;
  std::uint32_t count;
};

/// Shells by columns, each with `shell_padding` readable elements after the last.
struct ShellColumns {
  std::array<const float*, 3> centre;
  const float* radius;
  std::array<float, 3> period;
  std::array<float, 3> inverse_period;
};

inline constexpr std::size_t shell_padding = 8;

struct Kernels {
  std::string_view target;
  std::uint32_t shell_lanes;

  ScanResult (*scan)(const ScanRequest& request);

  /// Writes the indices of the shells in `blocks` that overlap `probe`, except `skipped`, and returns their number.
  /// `found` needs room for `shell_lanes` indices a block.
  std::size_t (*find_overlaps)(const ShellColumns& shells, std::span<const ShellBlock> blocks, const Shell& probe,
                               std::uint32_t skipped, std::uint32_t* found);
};

/// The kernels for every instruction set that this processor has, the fastest first.
std::vector<Kernels> available_kernels(const Space& space);

}  // namespace carom
