#include "results/particles/track_writer.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "particles/state/geometry.hpp"
#include "particles/state/state.hpp"
#include "results/hdf5/columns.hpp"

namespace carom {

TrackWriter::TrackWriter(const ResultFile& file, const ParticleEngine& simulation, std::vector<std::int32_t> ids,
                         hsize_t planned_samples, std::int64_t first)
    : simulation_(simulation),
      ids_(std::move(ids)),
      group_(hdf5::create_group(hdf5::create_group(file.root(), "timeseries"), "track")),
      steps_(group_, "step", H5T_STD_I64LE, {}, planned_samples),
      times_(group_, "time", H5T_IEEE_F64LE, {}, planned_samples),
      positions_(group_, "value", H5T_IEEE_F64LE, {ids_.size(), 3}, planned_samples),
      first_(first) {
  hdf5::write(hdf5::create_dataset(group_, "id", H5T_STD_I32LE, {ids_.size()}), H5T_NATIVE_INT32, ids_.data());
  file.set_count("track_committed", 0);
}

void TrackWriter::write_sample() {
  std::vector<double> row(3 * ids_.size(), std::numeric_limits<double>::quiet_NaN());
  const State& state = simulation_.state();
  // Views of 64-bit numbers have a 128-bit difference, so the rows are counted in 32 bits.
  const auto rows = std::views::iota(std::uint32_t{0}, static_cast<std::uint32_t>(simulation_.size()));
  const auto id_in = [&](std::size_t place) { return label_of(state, simulation_.id_in_row(place)); };
  std::vector<Particle> particles;
  for (std::size_t first = 0, count = 1; first < ids_.size(); first += count) {
    count = 1;
    const auto place = static_cast<std::size_t>(std::ranges::lower_bound(rows, ids_[first], {}, id_in) - rows.begin());
    if (place == rows.size() || id_in(place) != ids_[first]) continue;
    while (first + count < ids_.size() && place + count < rows.size() && id_in(place + count) == ids_[first + count])
      ++count;
    particles.resize(count);
    simulation_.read(place, particles);
    for (std::size_t k = 0; k < count; ++k)
      std::ranges::copy(unwrapped_position(particles[k], simulation_.box()), &row[3 * (first + k)]);
  }
  steps_.append_one(first_ + samples_++);
  times_.append_one(simulation_.time());
  positions_.append<double>(row);
}

void TrackWriter::flush() {
  for (RowSeries* series : {&steps_, &times_, &positions_}) series->flush();
}

std::vector<std::int32_t> read_tracked_ids(const std::filesystem::path& result) {
  const hdf5::Lock lock;
  const hdf5::Handle file = hdf5::open_file(result.string());
  const std::string path = "timeseries/track/id";
  if (!hdf5::exists(file, path)) return {};
  return hdf5::read_cells<std::int32_t>(file, path, H5T_NATIVE_INT32, {hdf5::length_of(file, path)});
}

}  // namespace carom
