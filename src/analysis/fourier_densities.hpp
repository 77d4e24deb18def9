#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

#include "analysis/wave_vectors.hpp"
#include "carom/particles/system.hpp"
#include "core/workers.hpp"

namespace carom {

/// The sum of exp(i k.r) over the particles of each species, by wave and within each wave by species. It is fastest
/// where consecutive waves differ by one period along `axis_of_runs`.
std::vector<std::complex<double>> fourier_densities(std::span<const WaveVectors::Wave> waves, int axis_of_runs,
                                                    std::span<const Particle> particles, std::size_t species,
                                                    const BoxGeometry& geometry, Workers& workers);

}  // namespace carom
