#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/big_vector.hpp"
#include "particles/particle_engine.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/particles/h5md_layout.hpp"

namespace carom {

/// What an empty row holds for an id or a species. It has NaN for a real number, and zero for an image.
inline constexpr std::int32_t no_particle = -1;

/// A copy of the fields that change with time, for consecutive particles, laid out as in the file. It lets a frame be
/// written in pieces, or by another thread while the run goes on. The fields that were not asked for are empty.
struct FrameColumns {
  /// Copies `count` particles from the row `first` on, using the simulation's threads. Rows beyond the last particle
  /// are marked as empty.
  void read(const ParticleEngine& simulation, const FrameFields& fields, std::size_t first, std::size_t count);

  /// Reads the first `rows` rows piece by piece, so that no copy of the whole system is needed. It calls `use(first)`
  /// after each piece.
  template <class Use>
  void for_pieces(const ParticleEngine& simulation, const FrameFields& fields, std::size_t rows, const Use& use) {
    for (std::size_t first = 0; first < rows; first += piece_size) {
      read(simulation, fields, first, std::min(piece_size, rows - first));
      use(first);
    }
  }

  static constexpr std::size_t piece_size = 16384;

  /// The first four have three numbers for each particle.
  BigVector<double> position;
  BigVector<double> velocity;
  BigVector<double> angular_velocity;
  BigVector<std::int32_t> image;
  BigVector<double> radius;
  BigVector<std::int32_t> id;
  BigVector<double> mass;
  BigVector<std::int32_t> species;
};

/// Writes one column of a piece into a dataset that has a row for each particle.
template <class Number>
void write_piece(const hdf5::Handle& dataset, std::size_t first, const BigVector<Number>& values) {
  const hsize_t width = hdf5::shape_of(dataset).size() > 1 ? 3 : 1;
  hdf5::write_flat(dataset, hdf5::type_of(values.data()), values.data(), width * first, values.size());
}

}  // namespace carom
