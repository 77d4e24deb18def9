#pragma once

#include <cstdint>

#include "core/big_vector.hpp"
#include "particles/particle_engine.hpp"
#include "results/particles/h5md_layout.hpp"

namespace carom {

/// A copy of the fields that change with time, for consecutive particles, laid out as in the file. It lets a frame be
/// written in pieces, or by another thread while the run goes on. The fields that were not asked for are empty.
struct FrameColumns {
  /// Copies `count` particles from the id `first` on, using the simulation's threads.
  void read(const ParticleEngine& simulation, const FrameFields& fields, std::size_t first, std::size_t count);

  /// All but `radius` have three numbers for each particle.
  BigVector<double> position;
  BigVector<double> velocity;
  BigVector<double> angular_velocity;
  BigVector<std::int32_t> image;
  BigVector<double> radius;
};

}  // namespace carom
