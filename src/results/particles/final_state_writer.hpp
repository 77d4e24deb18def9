#pragma once

#include <cstddef>

#include "particles/particle_engine.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/particles/h5md_layout.hpp"

namespace carom {

/// Writes the group `final_state`, which has the last state in full, whatever the frames hold. It has a row for each
/// particle that is present at the end, and no empty ones. Every function throws hdf5::Error.
class FinalStateWriter {
 public:
  /// Creates the datasets. The system will have at most `slots` particles at the end.
  FinalStateWriter(const hdf5::Handle& root, const ParticleEngine& simulation, const H5mdLayout& layout,
                   std::size_t slots);

  void write() const;

 private:
  const ParticleEngine& simulation_;
  hdf5::Handle group_;
  FrameFields fields_;
};

}  // namespace carom
