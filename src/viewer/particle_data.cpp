#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "results/analysis_settings.hpp"
#include "results/particles/frame_order.hpp"
#include "results/particles/trajectory.hpp"
#include "viewer/analysis_data.hpp"
#include "viewer/disk_angles.hpp"
#include "viewer/frame_packer.hpp"
#include "viewer/page.hpp"
#include "viewer/result_data.hpp"
#include "viewer/surroundings.hpp"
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
      std::clamp<std::size_t>(std::min(budget / bytes_a_frame, 200'000'000 / (trajectory.size() + 1)), 2, 5000);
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
    angles.add_sample(time, spins, trajectory.changes_number() ? trajectory.ids(frame) : std::vector<std::int32_t>());
    if (next < shown.size() && shown[next] == frame) frames[next++]["angles"] = angles.packed_angles();
    ++frame;
  });
}

FramePacker::Reader reader_of(const Trajectory& trajectory, std::size_t frame) {
  return [&trajectory, frame](std::size_t first, std::span<Particle> into) { trajectory.read(frame, first, into); };
}

/// Whether a scenario has swaps, in itself or in what a stage sets.
bool mentions_swaps(const Value& value) {
  if (const auto* list = value.as<Value::List>()) return std::ranges::any_of(*list, mentions_swaps);
  const auto* table = value.as<Value::Table>();
  return table != nullptr && std::ranges::any_of(*table, [](const Value::Entry& entry) {
           return entry.key.starts_with("swap") || mentions_swaps(entry.value);
         });
}

FramePacker packer_for(const Trajectory& trajectory, const Value& config) {
  FramePacker::Run run{.box = trajectory.box(0),
                       .most_particles = trajectory.size(),
                       .changes_number = trajectory.changes_number(),
                       .swaps = mentions_swaps(config),
                       .order_rule = order_rule_of(config),
                       .bonds = trajectory.bonds()};
  for (const Conditions& conditions : trajectory.stages()) run.take_in(conditions);
  return {std::move(run), reader_of(trajectory, 0)};
}

/// The order of a large system costs far more than its other fields, so it is found only if `has_last_order`, and then
/// only once.
Json packed_frames(const Trajectory& trajectory, std::span<const std::uint64_t> shown, bool has_last_order,
                   FramePacker& packer) {
  Json frames = Json::array();
  Json surroundings;
  for (const std::uint64_t frame : shown) {
    const FramePacker::Extras extras{
        .speed = trajectory.has("velocity", frame),
        .order = !packer.is_field() || (has_last_order && frame + 1 == trajectory.frames())};
    Json json = packer.pack({.time = trajectory.time(frame),
                             .bounds = trajectory.bounds(frame),
                             .tilt = trajectory.box(frame).tilt,
                             .conditions = trajectory.conditions(frame),
                             .particles = trajectory.size(frame),
                             .ids = packer.needs_ids() ? trajectory.ids(frame) : std::vector<std::int32_t>(),
                             .read = reader_of(trajectory, frame)},
                            extras);
    // The page keeps the surroundings until a frame brings others.
    if (std::exchange(surroundings, json["surroundings"]) == json["surroundings"]) json.erase("surroundings");
    frames.push_back(std::move(json));
  }
  return frames;
}

}  // namespace

void add_particle_run(const std::vector<RunPart>& parts, const Value& config, Json& data) {
  const Trajectory trajectory(parts);
  if (trajectory.size() == 0 && !trajectory.changes_number()) throw hdf5::Error("it has no particles");
  FramePacker packer = packer_for(trajectory, config);
  packer.describe(trajectory.species_names(), data);
  const hdf5::Handle file = hdf5::open_file(parts.front().path.string());
  std::size_t used = add_obstacles(read_obstacle_rows(hdf5::open(file, "parameters")), data);

  std::vector<AnalysisPlace> places;
  if (parts.back().contents.complete) places.emplace_back();
  used += add_analyses(hdf5::open_file(parts.back().path.string()), config, places, trajectory.species_names(), data);

  const bool has_last_order = settings_of_analysis(config, "order") && trajectory.size() <= most_for_order;
  const std::size_t budget = frame_budget - std::min(used, frame_budget);
  const std::vector<std::uint64_t> shown = frames_to_show(trajectory, packer, budget, data["notes"]);
  Json frames = packed_frames(trajectory, shown, has_last_order, packer);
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
