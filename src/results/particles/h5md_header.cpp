#include "results/particles/h5md_header.hpp"

#include <array>
#include <string>

#include "carom/core/version.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

void create_h5md_header(const hdf5::Handle& file) {
  const hdf5::Handle h5md = hdf5::create_group(file, "h5md");
  constexpr std::array<std::int32_t, 2> h5md_version{1, 1};
  hdf5::set_attribute(h5md, "version", H5T_NATIVE_INT32, h5md_version.data(), {2});
  hdf5::set_attribute(hdf5::create_group(h5md, "author"), "name", "unknown", hdf5::Text::fixed_length);
  const hdf5::Handle creator = hdf5::create_group(h5md, "creator");
  hdf5::set_attribute(creator, "name", "carom", hdf5::Text::fixed_length);
  hdf5::set_attribute(creator, "version", std::string(version()), hdf5::Text::fixed_length);
}

std::array<double, 9> edges_of(const Box& box) {
  // A zero edge would make readers drop the box.
  return {box.size[0], 0, 0, box.tilt, box.size[1], 0, 0, 0, box.dimensions == 2 ? 1 : box.size[2]};
}

hdf5::Handle create_h5md_box(const hdf5::Handle& trajectory, const Box& box) {
  hdf5::Handle group = hdf5::create_group(trajectory, "box");
  hdf5::set_attribute(group, "dimension", 3);
  std::array<std::string, 3> boundaries;
  for (int axis = 0; axis < 3; ++axis) boundaries[axis] = is_periodic(box, axis) ? "periodic" : "none";
  hdf5::set_attribute(group, "boundary", boundaries);
  return group;
}

}  // namespace carom
