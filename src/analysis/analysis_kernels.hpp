#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "carom/core/vec3.hpp"

// The inner loops of the analyses, compiled for several instruction sets. Each lane works alone and rounds every
// operation, so all of them give the same bits.
namespace carom {

/// Arrays that a kernel reads or writes in whole vectors need room for so many more elements.
inline constexpr std::size_t most_analysis_lanes = 16;

/// A search for the centres within a distance of a point, among stretches of a NeighbourGrid's places.
struct DistanceSearch {
  std::array<const double*, 3> coordinates;
  std::span<const std::array<std::uint32_t, 2>> stretches;
  Vec3 centre;
  double squared_radius;
  /// A place to leave out.
  std::uint32_t own;
};

/// The bonds of a few particles, one particle in each column.
struct BondColumns {
  static constexpr std::size_t width = 64;
  using Column = std::array<double, width>;

  /// The vectors to the first neighbours, to the second ones, and so on. A zero vector adds nothing.
  std::vector<std::array<Column, 3>> offsets;
};

/// The spherical harmonics of one degree. Entry m holds the coefficients of their factor in z, in falling even powers.
/// In two dimensions there are none, and the harmonic is the `degree`th power of x + i y.
struct Harmonics {
  int degree = 0;
  std::vector<std::vector<double>> polynomials;

  [[nodiscard]] std::size_t components() const { return polynomials.empty() ? 2 : 2 * polynomials.size() - 1; }
};

/// Runs of wave vectors, one in each column, and the sums of their cosines and sines over particles. Each vector of a
/// run has one period more along one axis than the one before, and costs a fifth of what the first does.
struct WaveColumns {
  static constexpr std::size_t width = most_analysis_lanes;
  static constexpr std::size_t longest = 8;

  /// The first vectors, as whole numbers of periods along each axis.
  std::array<std::array<std::uint32_t, width>, 3> periods{};
  std::size_t length = 1;
  std::array<std::array<double, width>, longest> cosines{};
  std::array<std::array<double, width>, longest> sines{};
};

/// A particle as the waves see it.
struct WaveSite {
  /// The position in units of 2^-32 of the box's sides. Phases then wrap exactly, by overflow.
  std::array<std::uint32_t, 3> fractions;
  /// Those of the phase that one more period along the runs' axis adds.
  float cosine;
  float sine;
};

struct AnalysisKernels {
  /// Writes the squared distance and the place of each centre that it finds, and returns their number.
  std::size_t (*find_within)(const DistanceSearch& search, double* squares, std::int32_t* places);
  /// The largest of the `rank` smallest values. It may overwrite the room after them.
  double (*nth_smallest)(double* values, std::size_t size, std::size_t rank);
  void (*bin_distances)(std::span<const double> squares, double bins_per_length, double last_bin, std::int32_t* bins);
  /// Sets each of the `sums`, which are the real components of the harmonics, to its sum over the bonds.
  void (*sum_harmonics)(const BondColumns& bonds, const Harmonics& harmonics, std::span<BondColumns::Column> sums);
  /// Sets the sums of the `waves`. Each term is accurate to 1e-6.
  void (*sum_waves)(std::span<const WaveSite> sites, WaveColumns& waves);
};

/// The kernels for every instruction set that this processor has, the fastest first.
std::vector<AnalysisKernels> all_analysis_kernels();

inline const AnalysisKernels& analysis_kernels() {
  static const AnalysisKernels fastest = all_analysis_kernels().front();
  return fastest;
}

}  // namespace carom
