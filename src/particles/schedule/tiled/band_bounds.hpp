#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "particles/schedule/tiled/band_lists.hpp"
#include "particles/schedule/tiled/sketch.hpp"
#include "particles/schedule/tiled/sketch_scan.hpp"

// Bounds from sketches on the events of pairs in bands, for straight flights in a box without tilt, growth or sinks.
// They spare most exact times, and may round differently on each instruction set.
namespace carom {

struct BandBounds {
  /// The place in the list of the neighbour with the least bound.
  std::uint32_t likeliest;
  /// No other neighbour's present flight has an event this soon after the moment of the particle's sketch.
  float second;
  /// Whether a neighbour's sketch is no earlier than the particle's, so that its past flights must be tried too.
  bool may_be_behind;
};

/// What the bounds of all particles are made from.
struct RoughBands {
  const Sketch* sketches;
  /// The two ends of each Band.
  const std::array<float, 2>* ends;
  std::array<float, 3> step;
  float blur;
  /// What turns a sketch's radius, less the blur, into the true one; and a bond's length into the sketches' units.
  float per_radius;
  float per_length;
};

/// The kernel's working memory for some neighbours of one particle.
struct alignas(32) BandRow {
  using Column = std::array<float, most_flight_lanes>;

  /// Of the separation r and the relative velocity v at the moment of the particle's sketch: r.r, r.v and v.v.
  Column squared_distance;
  Column radial;
  Column squared_speed;
  /// The sum of the squared speeds that the rounding of v goes with, and the sum of the true radii.
  Column squared_speeds;
  Column radii;
  /// At first this is the discriminant at the end that the pair will meet, with a minus sign for the inner end.
  Column bound;
  const BandId* bands;
};

/// Fills the `bounds` for as many of the scans' particles.
using BandBoundKernel = void (*)(const Scans& scans, std::span<BandBounds> bounds, const BandLists& lists,
                                 const RoughBands& rough, std::vector<BandRow>& memory);

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<BandBoundKernel> band_bound_kernels(int dimensions);

}  // namespace carom
