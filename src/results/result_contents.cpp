#include "results/result_contents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "carom/core/error.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/result_file.hpp"

namespace carom {
namespace {

TrajectoryContents read_trajectory(const hdf5::Handle& file, std::int64_t frames) {
  TrajectoryContents contents;
  contents.dimensions = hdf5::integer_attribute(hdf5::open(file, "parameters"), "dimension").value_or(3);
  const hdf5::Handle trajectory = hdf5::open(file, "particles/trajectory");
  contents.changes_number = hdf5::exists(trajectory, "id");
  const hdf5::Shape masses =
      hdf5::shape_of(hdf5::open(trajectory, hdf5::is_group(hdf5::open(trajectory, "mass")) ? "mass/value" : "mass"));
  contents.slots = masses.empty() ? 0 : static_cast<std::int64_t>(masses.back());
  if (!contents.changes_number) {
    contents.particles = contents.slots;
  } else if (frames > 0) {
    contents.particles = hdf5::read_number<std::int64_t>(hdf5::open(file, "observables/particles/value"), frames - 1);
  }
  if (frames > 0) contents.time = hdf5::read_number<double>(hdf5::open(trajectory, "box/edges/time"), frames - 1);
  for (const char* field : {"position", "velocity", "angular_velocity", "image"}) {
    if (hdf5::exists(trajectory, field)) contents.fields.emplace_back(field);
  }
  contents.has_spin = hdf5::exists(file, "parameters/inertia");
  return contents;
}

ResultContents read_contents(const std::string& name) {
  const hdf5::Handle file = hdf5::open_file(name);
  const auto format_version = hdf5::exists(file, "parameters")
                                  ? hdf5::integer_attribute(hdf5::open(file, "parameters"), "format_version")
                                  : std::nullopt;
  if (!format_version) {
    throw InputError(fmt::format("{} is an HDF5 file, but Carom did not write it; name a result of carom run", name));
  }

  const bool is_trajectory = hdf5::exists(file, "h5md/creator");
  ResultContents contents;
  contents.creator_version =
      hdf5::text_attribute(hdf5::open(file, is_trajectory ? "h5md/creator" : "/"), "version").value_or("unknown");
  contents.format_version = *format_version;
  if (contents.format_version > result_format_version) {
    throw InputError(fmt::format("{} has format version {}, and this Carom reads up to {}; use Carom {} or later", name,
                                 contents.format_version, result_format_version, contents.creator_version));
  }

  const hdf5::Handle parameters = hdf5::open(file, "parameters");
  const auto count = [&](const char* dataset) {
    return hdf5::read_number<std::int64_t>(hdf5::open(parameters, dataset));
  };
  const auto attribute = [&](const char* key, std::int64_t otherwise) {
    return hdf5::integer_attribute(parameters, key).value_or(otherwise);
  };
  contents.input_hash = static_cast<std::uint64_t>(attribute("input_hash", 0));
  contents.scenario_hash = static_cast<std::uint64_t>(attribute("scenario_hash", 0));
  contents.complete = count("complete") != 0;
  contents.committed = count(is_trajectory ? "frames_committed" : "members_committed");
  contents.planned = count(is_trajectory ? "frames_planned" : "members_planned");
  contents.config = hdf5::text_attribute(parameters, "config").value_or("");
  if (contents.config.empty()) throw hdf5::Error("it has lost its scenario");
  if (contents.committed < 0) throw hdf5::Error("its count of rows is negative");
  if (contents.complete) contents.summary = hdf5::read_text(hdf5::open(parameters, "summary"));
  if (is_trajectory) {
    contents.details = read_trajectory(file, contents.committed);
    const auto count_if_there = [&](const char* dataset) {
      return hdf5::exists(parameters, dataset) ? count(dataset) : 0;
    };
    contents.rows = {contents.committed, count_if_there("track_committed"), count_if_there("events_committed")};
    contents.first_rows = {attribute("first_frame", 0), attribute("first_track", 0), attribute("first_event", 0)};
  } else {
    contents.details =
        EnsembleContents{hdf5::text_attribute(file, "model").value_or("unknown"),
                         hdf5::entries(file),
                         {static_cast<std::uint64_t>(attribute("shard", 0)),
                          static_cast<std::uint64_t>(std::max<std::int64_t>(attribute("shards", 1), 1))},
                         static_cast<std::uint64_t>(std::max<std::int64_t>(attribute("replicas", 1), 1))};
  }
  return contents;
}

}  // namespace

TrajectoryContents read_trajectory_contents(const std::filesystem::path& path, std::int64_t frames) {
  try {
    const hdf5::Lock lock;
    return read_trajectory(hdf5::open_file(path.string()), frames);
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
}

ResultContents read_result_contents(const std::filesystem::path& path) {
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
    throw InputError(fmt::format("there is no file {}; name a result of carom run", path.string()));
  }
  // HDF5 reports a truncated file if a run extends the file after HDF5 has read its size and before it reads its
  // header. So a failure is retried if the size has changed.
  for (int tries_left = 5;; --tries_left) {
    const std::uintmax_t size = std::filesystem::file_size(path);
    try {
      const hdf5::Lock lock;
      return read_contents(path.string());
    } catch (const hdf5::Error& error) {
      if (tries_left > 0 && std::filesystem::file_size(path) != size) continue;
      throw InputError(fmt::format("{} is damaged, or is not a result of carom run: {}", path.string(), error.what()));
    }
  }
}

}  // namespace carom
