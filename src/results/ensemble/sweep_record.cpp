#include "results/ensemble/sweep_record.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <system_error>

#include "carom/core/error.hpp"
#include "results/hdf5/named_arrays.hpp"

namespace carom {
namespace {

/// Returns no numbers if there is no such dataset.
std::vector<std::uint64_t> read_point_numbers(const hdf5::Handle& parameters, const std::string& name,
                                              std::uintmax_t file_bytes) {
  if (!hdf5::exists(parameters, name)) return {};
  const hdf5::Handle dataset = hdf5::open(parameters, name);
  const hsize_t count = hdf5::element_count(hdf5::shape_of(dataset));
  if (count > file_bytes / sizeof(std::uint64_t)) throw hdf5::Error(name + " is longer than the file");
  std::vector<std::uint64_t> numbers(count);
  hdf5::read_flat(dataset, H5T_NATIVE_UINT64, numbers.data(), 0, count);
  return numbers;
}

bool lists_each_index_once(std::vector<std::uint64_t> numbers) {
  std::ranges::sort(numbers);
  return numbers.empty() ||
         (numbers.back() == numbers.size() - 1 && std::ranges::adjacent_find(numbers) == numbers.end());
}

}  // namespace

void write_sweep_record(const hdf5::Handle& root, const SweepRecord& record) {
  NamedArrays arrays(hdf5::open(root, "parameters"));
  const auto write_numbers = [&](const Quantity& quantity, const std::vector<std::uint64_t>& numbers) {
    if (numbers.empty()) return;
    const std::array axes{Axis{{"point", ValueKind::integer}, numbers.size()}};
    hdf5::write(arrays.add(quantity, axes).dataset(), H5T_NATIVE_UINT64, numbers.data());
  };
  write_numbers({"seed_point", ValueKind::integer}, record.history.seed_points);
  write_numbers({"row_hash", ValueKind::bits}, record.row_hashes);
  if (const std::optional<double>& t_end = record.history.first_t_end)
    hdf5::write(arrays.add({"first_t_end"}, {}).dataset(), H5T_NATIVE_DOUBLE, &*t_end);
}

SweepRecord read_sweep_record(const std::filesystem::path& path) {
  try {
    const hdf5::Lock lock;
    const hdf5::Handle parameters = hdf5::open(hdf5::open_file(path.string()), "parameters");
    std::error_code ignored;
    const std::uintmax_t bytes = std::filesystem::file_size(path, ignored);
    SweepRecord record;
    record.history.seed_points = read_point_numbers(parameters, "seed_point", bytes);
    record.row_hashes = read_point_numbers(parameters, "row_hash", bytes);
    if (!lists_each_index_once(record.history.seed_points)) throw hdf5::Error("seed_point does not number the points");
    if (hdf5::exists(parameters, "first_t_end"))
      record.history.first_t_end = hdf5::read_number<double>(hdf5::open(parameters, "first_t_end"));
    return record;
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
}

}  // namespace carom
