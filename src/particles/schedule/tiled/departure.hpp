#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "collide/contact_kernel.hpp"
#include "particles/schedule/tiled/shell_search.hpp"
#include "particles/schedule/tiled/sketch.hpp"

// The first stage of a prediction, which looks at the particle alone: its new sketch, and when it leaves its shell. It
// is compiled for several instruction sets and chosen at run time. Neither result affects the motion, so they need not
// be exact.
namespace carom {

/// A batch of particles, each of which is inside its shell at its time `from`. Each quantity is a column, so that the
/// kernel can load it for a whole vector of particles at once.
struct Departures {
  static constexpr std::size_t capacity = PairBatch::capacity;

  std::array<const Flight*, capacity + most_flight_lanes> flight{};
  alignas(64) std::array<double, capacity> from{};
  /// The radii of these shells are the usable ones, less the slack for rounding.
  alignas(64) std::array<Shell, capacity> shell{};

  /// The kernel writes these: the two halves of each sketch, for the time `from` or a rounding earlier, that time in
  /// the sketches' unit, and a time no later than the particle's exit from its shell.
  alignas(64) std::array<std::array<std::array<float, 4>, capacity>, 2> sketch{};
  alignas(64) std::array<double, capacity> sketch_time{};
  alignas(64) std::array<double, capacity> exit{};

  /// The halves are copied straight to their places. Joining them first would make a load wait for two stores.
  void copy_sketch(std::size_t index, Sketch& to) const {
    for (std::size_t half = 0; half < 2; ++half) {
      std::memcpy(reinterpret_cast<std::byte*>(&to) + half * sizeof(Sketch) / 2, &sketch[half][index],
                  sizeof(Sketch) / 2);
    }
  }
};

/// Where and how wide new shells are made.
struct ShellPlan {
  double now;
  /// A shell is centred where its particle will be after this time, but no further ahead than that distance.
  double lead;
  double longest_lead;
  double margin;
  /// The share of a shell's radius that its particle may use.
  double usable;
};

struct DepartureKernel {
  void (*depart)(Departures& departures, std::size_t count, const SketchScale& scale, const EpochParameters& epoch);
  /// Makes a new shell for each flight.
  void (*place_shells)(std::span<const Flight> flights, const ShellPlan& plan, const EpochParameters& epoch,
                       Shell* shells);
};

/// A kernel for every instruction set that this processor has, the fastest first.
std::vector<DepartureKernel> departure_kernels(int dimensions);

}  // namespace carom
