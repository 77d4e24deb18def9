#include <fmt/format.h>

#include <algorithm>

#include "results/analysis_settings.hpp"
#include "results/particles/frame_order.hpp"
#include "results/particles/trajectory.hpp"
#include "viewer/analysis_data.hpp"
#include "viewer/disk_angles.hpp"
#include "viewer/frame_packer.hpp"
#include "viewer/page.hpp"
#include "viewer/result_data.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {
namespace {

/// The bytes of a page that are left for frames and analyses, after the observables and the obstacles.
constexpr std::size_t frame_budget = array_budget - 1'500'000;

/// The order of so many particles takes some seconds, and 400 bytes for each.
constexpr std::size_t most_for_order = 2'000'000;

bool marks_disks(const Trajectory& trajectory, const FramePacker& packer) {
  return packer.shows_disks() && trajectory.has_spin() && trajectory.has("angular_velocity");
}

std::vector<std::uint64_t> frames_to_show(const Trajectory& trajectory, const FramePacker& packer, std::size_t budget,
                                          Json& notes) {
  const std::size_t count = trajectory.frames();
  if (!trajectory.has("position")) {
    const bool has_last = trajectory.has("position", count - 1);
    notes.push_back(fmt::format("The frames hold no positions{}; output.fields keeps them.",
                                has_last ? ", so only the final state is shown" : ""));
    return has_last ? std::vector<std::uint64_t>{count - 1} : std::vector<std::uint64_t>();
  }
  const std::size_t bytes_a_frame = packer.bytes_a_frame() + (marks_disks(trajectory, packer) ? trajectory.size() : 0);
  // The second bound limits the time that reading the frames takes.
  const std::size_t most =
      std::clamp<std::size_t>(std::min(budget / bytes_a_frame, 200'000'000 / trajectory.size()), 2, 5000);
  if (count > most) {
    notes.push_back(
        fmt::format("Reduced: {} of the {} frames are shown, evenly spread.", grouped(most), grouped(count)));
  }
  return spread_indices(count, most);
}

/// Gives the disks' angles to the page's `frames`, whose ascending numbers are `shown`. The stored frames between them
/// count too, so a page with fewer frames has the same angles.
void add_angles(const Trajectory& trajectory, std::span<const std::uint64_t> shown, Json& frames) {
  DiskAngles angles;
  std::uint64_t frame = 0;
  std::size_t next = 0;
  trajectory.for_spins_of_frames([&](double time, std::span<const Vec3> spins) {
    angles.add_sample(time, spins);
    if (next < shown.size() && shown[next] == frame) frames[next++]["angles"] = angles.packed_angles();
    ++frame;
  });
}

}  // namespace

void add_particle_run(const std::vector<RunPart>& parts, const Value& config, Json& data) {
  const Trajectory trajectory(parts);
  if (trajectory.size() == 0) throw hdf5::Error("it has no particles");
  const auto reader_of = [&](std::size_t frame) {
    return [&, frame](std::size_t first, std::span<Particle> into) { trajectory.read(frame, first, into); };
  };
  FramePacker packer(trajectory.box(), trajectory.size(), order_rule_of(config), reader_of(0));
  const hdf5::Handle file = hdf5::open_file(parts.front().path.string());
  packer.describe(trajectory.species_names(), read_obstacle_rows(hdf5::open(file, "parameters")), data);

  std::vector<AnalysisPlace> places;
  if (parts.back().contents.complete) places.emplace_back();
  const std::size_t used =
      add_analyses(hdf5::open_file(parts.back().path.string()), config, places, trajectory.species_names(), data);

  // The order of a large system costs far more than its other fields, so it is found only if the scenario shows an
  // interest in it, and only once.
  const bool has_last_order = settings_of_analysis(config, "order") && trajectory.size() <= most_for_order;
  Json frames = Json::array();
  const std::vector<std::uint64_t> shown = frames_to_show(trajectory, packer, frame_budget - used, data["notes"]);
  for (const std::uint64_t frame : shown) {
    const FramePacker::Extras extras{
        .speed = trajectory.has("velocity", frame),
        .order = !packer.is_field() || (has_last_order && frame + 1 == trajectory.frames())};
    frames.push_back(packer.pack(trajectory.time(frame), trajectory.bounds(frame), extras, reader_of(frame)));
  }
  if (marks_disks(trajectory, packer)) {
    add_angles(trajectory, shown, frames);
  } else if (packer.shows_disks() && trajectory.has_spin()) {
    data["notes"].push_back("The frames hold no spins, so the disks' turning is not shown; output.fields keeps them.");
  }
  data["frames"] = std::move(frames);
  ResultTable observables(parts, "observables");
  data["observables"] = thinned_columns_of(observables, 2000, "samples of the observables", data["notes"]);
}

}  // namespace carom::viewer
