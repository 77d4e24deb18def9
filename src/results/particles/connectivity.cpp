#include "results/particles/connectivity.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace carom {

void create_connectivity(const hdf5::Handle& root, std::span<const Bond> bonds) {
  if (bonds.empty()) return;
  std::vector<std::int32_t> pairs;
  std::vector<double> lengths;
  for (const auto& [first, second, shortest, longest] : bonds) {
    pairs.insert(pairs.end(), {first, second});
    lengths.insert(lengths.end(), {shortest, longest});
  }
  const hdf5::Shape shape{bonds.size(), 2};
  const hdf5::Handle list =
      hdf5::create_dataset(hdf5::create_group(root, "connectivity"), "bonds", H5T_STD_I32LE, shape);
  hdf5::write(list, H5T_NATIVE_INT32, pairs.data());
  hdf5::set_reference(list, "particles_group", "/particles/trajectory");
  hdf5::write(hdf5::create_dataset(root, "parameters/bond_lengths", H5T_IEEE_F64LE, shape), H5T_NATIVE_DOUBLE,
              lengths.data());
}

std::vector<Bond> read_connectivity(const hdf5::Handle& root, std::size_t particles) {
  if (!hdf5::exists(root, "connectivity/bonds")) return {};
  const hdf5::Handle list = hdf5::open(root, "connectivity/bonds");
  const hsize_t count = hdf5::element_count(hdf5::shape_of(list));
  if (count > H5Dget_storage_size(list.id())) throw hdf5::Error("its list of bonds is cut short");
  std::vector<std::int32_t> pairs(count);
  std::vector<double> lengths(count);
  hdf5::read_flat(list, H5T_NATIVE_INT32, pairs.data(), 0, count);
  hdf5::read_flat(hdf5::open(root, "parameters/bond_lengths"), H5T_NATIVE_DOUBLE, lengths.data(), 0, count);
  if (std::ranges::any_of(pairs, [&](std::int32_t id) { return id < 0 || std::cmp_greater_equal(id, particles); }))
    throw hdf5::Error("a bond names a particle that it does not have");
  std::vector<Bond> bonds;
  for (std::size_t at = 0; at + 1 < count; at += 2)
    bonds.push_back({pairs[at], pairs[at + 1], lengths[at], lengths[at + 1]});
  return bonds;
}

}  // namespace carom
