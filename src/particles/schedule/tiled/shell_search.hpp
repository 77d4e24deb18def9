#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "core/vector_math.hpp"
#include "particles/state/event.hpp"

// The inner loops of building lists, compiled for several instruction sets and chosen at run time.
namespace carom {

/// The sphere that a particle stays inside, which is its Verlet skin. Single precision is enough, since the radius
/// includes room for rounding.
struct alignas(16) Shell {
  std::array<float, 3> centre;
  float radius;
};

inline Vec3 centre_of(const Shell& shell) { return {shell.centre[0], shell.centre[1], shell.centre[2]}; }

/// The kernels read and write whole vectors, so arrays need this many elements after their last.
inline constexpr std::size_t shell_padding = 16;

/// A range of consecutive slots, such as those of a row of cells.
struct SlotRun {
  Index begin;
  Index end;
};

/// The shells of a few neighbouring cells, copied into columns so that many probes can be tested against them in vector
/// lanes.
struct Candidates {
  std::array<std::vector<float>, 3> centre;
  std::vector<float> radius;
  std::vector<Index> slot;
  std::size_t count = 0;

  /// Each candidate is the periodic image that is nearest to this point.
  std::array<float, 3> middle{};
  /// Whether the box is so small that a probe may overlap another image.
  bool wraps = false;
  std::array<float, 3> period{};
  std::array<float, 3> inverse_period{};
  float tilt = 0;
};

/// The two steps of the search for overlapping shells, compiled for one instruction set. They are separate so that one
/// gathering serves many probes.
struct SearchKernels {
  /// Copies the shells of the `runs` into the candidates' columns, which must have room for them.
  void (*gather)(const Shell* shells, std::span<const SlotRun> runs, Candidates& candidates);

  /// Writes the candidates that overlap `probe`, except `skipped`, and returns their number. Also left out are those
  /// that would overlap it if its radius were `inner_radius`.
  std::size_t (*find_overlaps)(const Candidates& candidates, const Shell& probe, float inner_radius, Index skipped,
                               Index* found);
};

/// Kernels for every instruction set that this processor has, the fastest first.
std::vector<SearchKernels> search_kernels(int dimensions);

}  // namespace carom
