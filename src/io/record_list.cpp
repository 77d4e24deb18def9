#include "io/record_list.hpp"

#include <numeric>

namespace carom {

RecordList::RecordList(const hdf5::Handle& parent, const std::string& name, const std::string& axis, hsize_t chunk)
    : group_(hdf5::create_group(parent, name)),
      chunk_(chunk),
      scale_(hdf5::create_growing_dataset(group_, axis, H5T_NATIVE_INT64, {}, {chunk})) {
  hdf5::make_scale(scale_, axis);
}

const hdf5::Handle& RecordList::add_field(const std::string& name, hid_t type) {
  const hdf5::Handle& field = fields_.emplace_back(hdf5::create_growing_dataset(group_, name, type, {}, {chunk_}));
  hdf5::attach_scale(field, scale_, 0);
  return field;
}

void RecordList::append(hsize_t count, const std::vector<const void*>& fields) {
  if (count == 0) return;
  const hsize_t grown = size_ + count;
  const auto extend = [&](const hdf5::Handle& dataset, const void* values) {
    hdf5::check(H5Dset_extent(dataset.id(), &grown));
    hdf5::write(dataset, hdf5::Handle(H5Dget_type(dataset.id())).id(), values, {size_}, {count});
  };
  std::vector<std::int64_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), static_cast<std::int64_t>(size_));
  extend(scale_, numbers.data());
  for (std::size_t field = 0; field < fields_.size(); ++field) extend(fields_[field], fields[field]);
  size_ = grown;
}

}  // namespace carom
