#include "results/particles/final_state_writer.hpp"

#include <algorithm>

#include "results/particles/frame_columns.hpp"

namespace carom {
namespace {

/// Calls `use(name, column, shape of a row)` for each dataset that has a row for each particle.
template <class Use>
void for_final_columns(const FrameFields& fields, const FrameColumns& columns, const Use& use) {
  use("position", columns.position, hdf5::Shape{3});
  use("velocity", columns.velocity, hdf5::Shape{3});
  if (fields.angular_velocity) use("angular_velocity", columns.angular_velocity, hdf5::Shape{3});
  use("image", columns.image, hdf5::Shape{3});
  use("radius", columns.radius, hdf5::Shape{});
  if (fields.identity) use("id", columns.id, hdf5::Shape{});
  if (!fields.mass_and_species) return;
  use("mass", columns.mass, hdf5::Shape{});
  use("species", columns.species, hdf5::Shape{});
}

hdf5::Shape with_rows(hsize_t rows, hdf5::Shape row_shape) {
  row_shape.insert(row_shape.begin(), rows);
  return row_shape;
}

}  // namespace

FinalStateWriter::FinalStateWriter(const hdf5::Handle& root, const ParticleEngine& simulation, const H5mdLayout& layout,
                                   std::size_t slots)
    : simulation_(simulation),
      group_(hdf5::create_group(root, "final_state")),
      fields_{.radius = true,
              .angular_velocity = layout.has_spin(),
              .identity = layout.fields.identity,
              .mass_and_species = layout.fields.mass_and_species} {
  hdf5::create_dataset(group_, "time", H5T_IEEE_F64LE, {});
  // So few chunks never split their index.
  const hsize_t chunk = std::max<hsize_t>(slots / 32 + 1, 64);
  for_final_columns(fields_, {}, [&](const char* name, const auto& column, const hdf5::Shape& row_shape) {
    const hid_t type = hdf5::type_of(column.data());
    if (fields_.identity) {
      hdf5::create_growing_dataset(group_, name, type, row_shape, with_rows(chunk, row_shape));
    } else {
      hdf5::create_dataset(group_, name, type, with_rows(slots, row_shape));
    }
  });
}

void FinalStateWriter::write() const {
  FrameColumns piece;
  if (fields_.identity) {
    for_final_columns(fields_, piece, [&](const char* name, const auto& /*column*/, const hdf5::Shape& row_shape) {
      hdf5::check(H5Dset_extent(hdf5::open(group_, name).id(), with_rows(simulation_.size(), row_shape).data()));
    });
  }
  piece.for_pieces(simulation_, fields_, simulation_.size(), [&](std::size_t first) {
    for_final_columns(fields_, piece, [&](const char* name, const auto& column, const hdf5::Shape& /*row_shape*/) {
      write_piece(hdf5::open(group_, name), first, column);
    });
  });
  const double time = simulation_.time();
  hdf5::write(hdf5::open(group_, "time"), hdf5::type_of(&time), &time);
}

}  // namespace carom
