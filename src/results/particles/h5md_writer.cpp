#include "results/particles/h5md_writer.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "particles/state/geometry.hpp"
#include "results/particles/analysis_writer.hpp"
#include "results/particles/connectivity.hpp"
#include "results/particles/flow_conditions.hpp"
#include "results/particles/h5md_header.hpp"
#include "results/particles/obstacle_rows.hpp"
#include "results/particles/wall_places.hpp"

namespace carom {
namespace {

using hdf5::Handle;
using hdf5::Shape;
using hdf5::Text;

/// The room that the frames of a new run begin with. It is never zero, because a chunk cannot be empty.
std::size_t slots_at_start(const ParticleEngine& simulation, const H5mdLayout& layout) {
  const auto adds_particles = [](const Conditions& conditions) {
    return std::ranges::any_of(conditions.sources, [](const ParticleSource& source) { return source.rate > 0; });
  };
  return std::ranges::any_of(layout.conditions, adds_particles) ? first_slots(simulation.size())
                                                                : std::max<std::size_t>(simulation.size(), 1);
}

/// The rows that a new segment needs room for: the rest of the plan or, for a run that has outlasted its plan, four
/// times as many as it has written.
hsize_t rows_to_plan(std::uint64_t planned, std::int64_t done) {
  const auto before = static_cast<hsize_t>(done);
  return planned > before ? planned - before : 4 * before + 1;
}

constexpr hsize_t checkpoint_chunks = 32;

/// The most chunks that any dataset of the file can come to have.
hsize_t most_chunks(hsize_t particles, const H5mdLayout& layout) {
  hsize_t most = layout.expected_events ? EventWriter::most_chunks : 2 * checkpoint_chunks;
  for (const hsize_t rows : {rows_to_plan(layout.planned_frames, layout.first_rows.frames),
                             rows_to_plan(layout.planned_track_samples, layout.first_rows.track)}) {
    for (const Shape& row_shape : {Shape{particles, 3}, Shape{particles}, Shape{3, 3}, Shape{}}) {
      for (const std::size_t element_bytes : {4, 8})
        most = std::max(most, ChunkPlan(row_shape, element_bytes, rows).chunk_count);
    }
  }
  // The size of a track's row lies between those tried above, and it may be cut into chunks less evenly.
  return layout.tracked_species.empty()
             ? most
             : std::max(most,
                        std::min<hsize_t>(rows_to_plan(layout.planned_track_samples, layout.first_rows.track), 1024));
}

}  // namespace

H5mdWriter::H5mdWriter(const std::filesystem::path& path, const ParticleEngine& simulation, const H5mdLayout& layout,
                       std::span<const AnalysisResult> analyses)
    : simulation_(simulation),
      fields_(layout.fields),
      moving_walls_(layout.moving_walls),
      walls_travel_(std::ranges::any_of(layout.conditions, has_travelling_walls)),
      slots_(layout.slots > 0 ? layout.slots : slots_at_start(simulation, layout)),
      has_averages_(layout.has_frame_averages),
      has_spin_(layout.has_spin()),
      has_sleep_(layout.has_sleep),
      has_steps_(layout.has_steps()),
      has_step_events_(layout.has_step_events()),
      first_(layout.first_rows),
      planned_frames_(rows_to_plan(layout.planned_frames, first_.frames)),
      planned_track_(rows_to_plan(layout.planned_track_samples, first_.track)),
      file_(path, most_chunks(slots_, layout), "frames", layout.planned_frames, layout.config, layout.defaults,
            1024 * layout.stages + layout.text_bytes) {
  create_h5md_header(file_.root());
  create_trajectory(layout);
  create_observables();
  create_parameters(layout);
  create_connectivity(file_.root(), simulation.bonds());
  final_state_.emplace(file_.root(), simulation, layout, slots_);
  create_track(layout);
  create_analyses(file_.root(), analyses);
  if (layout.expected_events) {
    const auto first_burst = static_cast<double>(std::min(simulation.size(), FrameColumns::piece_size));
    events_.emplace(file_, layout,
                    std::max(*layout.expected_events, 4 * (static_cast<double>(first_.events) + first_burst)));
  }
}

void H5mdWriter::add_element(const Handle& parent, const std::string& name, hid_t type, const Shape& row_shape,
                             const std::string& unit) {
  const Handle group = hdf5::create_group(parent, name);
  const auto add_series = [&](const std::string& key, const std::string& dataset, hid_t series_type,
                              const Shape& shape) -> auto& {
    // H5MD takes a row whose id is the dataset's fill value for empty.
    const void* const fill = key == "id" ? &no_particle : nullptr;
    return series_.try_emplace(key, group, dataset, series_type, shape, planned_frames_, fill).first->second.dataset();
  };
  if (series_.empty()) {
    add_series("step", "step", H5T_STD_I64LE, {});
    hdf5::set_attribute(add_series("time", "time", H5T_IEEE_F64LE, {}), "unit", time_unit, Text::variable_length);
  } else {
    for (const char* shared : {"step", "time"}) hdf5::link(series_.at(shared).dataset(), group, shared);
  }
  const Handle& values = add_series(name, "value", type, row_shape);
  if (!unit.empty()) hdf5::set_attribute(values, "unit", unit, Text::variable_length);
}

void H5mdWriter::create_trajectory(const H5mdLayout& layout) {
  const Handle trajectory = hdf5::create_group(hdf5::create_group(file_.root(), "particles"), "trajectory");
  const Handle box = create_h5md_box(trajectory, simulation_.box());
  add_element(box, "edges", H5T_IEEE_F64LE, {3, 3}, length_unit);

  const hsize_t count = slots_;
  const FrameFields& fields = layout.fields;
  const hid_t real = fields.single_precision ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  if (fields.position) add_element(trajectory, "position", real, {count, 3}, length_unit);
  if (fields.velocity) add_element(trajectory, "velocity", real, {count, 3}, speed_unit);
  if (fields.angular_velocity) add_element(trajectory, "angular_velocity", real, {count, 3}, spin_unit);
  if (fields.image) add_element(trajectory, "image", H5T_STD_I32LE, {count, 3});

  if (fields.radius) add_element(trajectory, "radius", H5T_IEEE_F64LE, {count}, length_unit);
  if (!fields.mass_and_species) {
    create_constant_fields(trajectory);
    return;
  }
  if (fields.identity) add_element(trajectory, "id", H5T_NATIVE_INT32, {count});
  add_element(trajectory, "mass", H5T_IEEE_F64LE, {count});
  add_element(trajectory, "species", H5T_STD_I32LE, {count});
}

void H5mdWriter::create_constant_fields(const Handle& trajectory) {
  const Shape shape{slots_};
  const Handle radius = fields_.radius ? Handle() : hdf5::create_dataset(trajectory, "radius", H5T_IEEE_F64LE, shape);
  const Handle mass = hdf5::create_dataset(trajectory, "mass", H5T_IEEE_F64LE, shape);
  const Handle species = hdf5::create_dataset(trajectory, "species", H5T_STD_I32LE, shape);
  const FrameFields constants{
      .position = false, .velocity = false, .image = false, .radius = true, .mass_and_species = true};
  piece_.for_pieces(simulation_, constants, slots_, [&](std::size_t first) {
    if (!fields_.radius) write_piece(radius, first, piece_.radius);
    write_piece(mass, first, piece_.mass);
    write_piece(species, first, piece_.species);
  });
}

void H5mdWriter::create_track(const H5mdLayout& layout) {
  if (layout.tracked_species.empty()) return;
  std::vector<std::int32_t> ids = layout.tracked_ids.value_or(std::vector<std::int32_t>());
  if (!layout.tracked_ids) {
    const FrameFields identities{.position = false,
                                 .velocity = false,
                                 .image = false,
                                 .radius = true,
                                 .identity = true,
                                 .mass_and_species = true};
    piece_.for_pieces(simulation_, identities, simulation_.size(), [&](std::size_t /*first*/) {
      for (std::size_t row = 0; row < piece_.id.size(); ++row) {
        if (layout.tracked_species.contains(piece_.species[row])) ids.push_back(piece_.id[row]);
      }
    });
  }
  if (!ids.empty()) track_.emplace(file_, simulation_, std::move(ids), planned_track_, first_.track);
}

std::vector<std::pair<std::string, double>> H5mdWriter::real_observables(const Observables& now,
                                                                         const FrameAverages& averages) const {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  std::vector<std::pair<std::string, double>> values{{"temperature", now.temperature.value_or(undefined)},
                                                     {"kinetic_energy", now.kinetic_energy},
                                                     {"potential_energy", now.potential_energy},
                                                     {"total_energy", now.total_energy()}};
  if (has_steps_) values.emplace_back("pair_energy", now.pair_energy.value_or(0));
  if (has_spin_) {
    values.emplace_back("rotational_energy", now.rotational_energy);
    // The engine has no rotational temperature before the first stage with friction, when nothing turns yet.
    values.emplace_back("rotational_temperature", now.rotational_temperature.value_or(0));
  }
  for (int axis = 0; axis < simulation_.box().dimensions; ++axis) {
    values.emplace_back(std::string("momentum_") + axis_names[axis], now.momentum[axis]);
  }
  if (fields_.radius || !moving_walls_.empty()) values.emplace_back("packing_fraction", simulation_.packing_fraction());
  Bounds bounds = simulation_.bounds();
  for (const int wall : moving_walls_) values.emplace_back(wall_observable(wall), place_of_wall(wall, bounds));
  if (!has_averages_) return values;
  values.emplace_back("pressure", averages.pressure);
  for (std::size_t k = 0; k < tensor_size(simulation_.box().dimensions); ++k) {
    const auto [row, column] = tensor_components[k];
    values.emplace_back(std::string("pressure_") + axis_names[row] + axis_names[column], averages.pressure_tensor[k]);
  }
  for (std::size_t k = 0; k < off_diagonal_size(simulation_.box().dimensions) && has_spin_; ++k) {
    const auto [row, column] = tensor_components[off_diagonal[k]];
    values.emplace_back(std::string("pressure_") + axis_names[column] + axis_names[row],
                        averages.mirrored_pressures[k]);
  }
  for (int wall = 0; wall < wall_count; ++wall) {
    if (!is_walled(simulation_.box(), axis_of(wall))) continue;
    values.emplace_back(wall_observable(wall) + "_force", averages.wall_force[wall]);
    values.emplace_back(wall_observable(wall) + "_heat", averages.wall_heat[wall]);
  }
  return values;
}

std::vector<std::pair<std::string, std::int64_t>> H5mdWriter::counts(const Observables& now, std::size_t stage) const {
  std::vector<std::pair<std::string, std::int64_t>> values{{"collisions", now.collisions},
                                                           {"wall_collisions", now.wall_collisions},
                                                           {"guarded_collisions", now.guarded_collisions},
                                                           {"stage", static_cast<std::int64_t>(stage)}};
  if (has_step_events_) values.emplace_back("step_events", now.step_events);
  if (has_sleep_) values.emplace_back("sleeping", now.sleeping);
  if (!fields_.identity) return values;
  values.emplace_back("particles", static_cast<std::int64_t>(simulation_.size()));
  values.emplace_back("absorbed", now.absorbed);
  values.emplace_back("inserted", now.inserted);
  return values;
}

void H5mdWriter::create_observables() {
  const Handle observables = hdf5::create_group(file_.root(), "observables");
  for (const auto& [name, value] : real_observables({}, {})) add_element(observables, name, H5T_IEEE_F64LE, {});
  for (const auto& [name, count] : counts({}, 0)) add_element(observables, name, H5T_STD_I64LE, {});
}

void H5mdWriter::create_parameters(const H5mdLayout& layout) {
  const Handle& parameters = file_.parameters();
  hdf5::set_attribute(parameters, "dimension", simulation_.box().dimensions);
  hdf5::set_attribute(parameters, "units",
                      "those of the scenario, with Boltzmann's constant 1; unit labels are nominal",
                      Text::variable_length);
  hdf5::set_attribute(parameters, "species_names", layout.species_names);
  if (has_spin_) {
    hdf5::write(hdf5::create_dataset(parameters, "inertia", H5T_IEEE_F64LE, {layout.inertia.size()}), H5T_NATIVE_DOUBLE,
                layout.inertia.data());
  }
  file_.set_constant("input_hash", layout.input_hash);
  file_.set_constant("scenario_hash", layout.scenario_hash);
  if (first_.frames > 0) {
    file_.set_constant("first_frame", first_.frames);
    file_.set_constant("first_track", first_.track);
    file_.set_constant("first_event", first_.events);
  }
  if (layout.checkpoint_bytes > 0) {
    // Sources may have added more particles than the plan expected.
    const double bytes = std::max(layout.checkpoint_bytes, fields_.identity ? 128 * static_cast<double>(slots_) : 0);
    const double chunk = std::clamp(bytes / checkpoint_chunks, 4096.0, 0x1p31);
    hdf5::create_growing_dataset(parameters, "checkpoint", H5T_STD_U8LE, {}, {static_cast<hsize_t>(chunk)});
  }
  create_obstacles(parameters, simulation_.obstacles());
  create_flow_conditions(parameters, layout.conditions);
}

RowCounts H5mdWriter::rows() const {
  return {first_.frames + frames_, first_.track + (track_ ? track_->size() : 0),
          first_.events + (events_ ? events_->size() : 0)};
}

bool H5mdWriter::has_room_for(const RowCounts& more) const {
  return std::cmp_less_equal(frames_ + more.frames, planned_frames_) &&
         (!track_ || std::cmp_less_equal(track_->size() + more.track, planned_track_)) &&
         (!events_ || events_->has_room_for(static_cast<std::size_t>(more.events)));
}

void H5mdWriter::write_checkpoint(const CheckpointBody& body) const {
  embed_checkpoint(hdf5::open(file_.parameters(), "checkpoint"), body);
}

void H5mdWriter::copy_checkpoint(const std::filesystem::path& segment) const {
  const Handle from = hdf5::open(hdf5::open_file(segment.string()), "parameters/checkpoint");
  const Handle to = hdf5::open(file_.parameters(), "checkpoint");
  const hsize_t size = hdf5::element_count(hdf5::shape_of(from));
  hdf5::check(H5Dset_extent(to.id(), &size));
  hdf5::copy_flat(from, 0, to, 0, size);
}

void H5mdWriter::write_track() {
  if (track_) track_->write_sample();
}

void H5mdWriter::write_frame(std::size_t stage, FrameGauge& gauge) {
  begin_frame(stage, gauge);
  piece_.for_pieces(simulation_, fields_, slots_, [&](std::size_t /*first*/) { append(piece_); });
}

void H5mdWriter::begin_frame(std::size_t stage, FrameGauge& gauge) {
  series_.at("step").append_one(first_.frames + frames_);
  series_.at("time").append_one(simulation_.time());

  Box box = simulation_.box();
  if (walls_travel_) box.size = simulation_.bounds().size();
  series_.at("edges").append<double>(edges_of(box));

  const Sums sums = simulation_.sums();
  const Observables now = simulation_.observables(sums);
  const FrameAverages averages =
      has_averages_ ? gauge.read(simulation_.state(), sums, simulation_.workers()) : FrameAverages();
  for (const auto& [name, value] : real_observables(now, averages)) series_.at(name).append_one(value);
  for (const auto& [name, count] : counts(now, stage)) series_.at(name).append_one(count);
  ++frames_;
}

void H5mdWriter::append(const FrameColumns& columns) {
  if (fields_.position) series_.at("position").append<double>(columns.position);
  if (fields_.velocity) series_.at("velocity").append<double>(columns.velocity);
  if (fields_.angular_velocity) series_.at("angular_velocity").append<double>(columns.angular_velocity);
  if (fields_.radius) series_.at("radius").append<double>(columns.radius);
  if (fields_.image) series_.at("image").append<std::int32_t>(columns.image);
  if (fields_.identity) series_.at("id").append<std::int32_t>(columns.id);
  if (!fields_.mass_and_species) return;
  series_.at("mass").append<double>(columns.mass);
  series_.at("species").append<std::int32_t>(columns.species);
}

void H5mdWriter::commit_if_due() {
  if (file_.commit_is_due(frames_)) commit();
}

void H5mdWriter::commit() {
  for (auto& [name, series] : series_) series.flush();
  std::map<std::string, std::int64_t> others;
  if (track_) {
    track_->flush();
    others["track_committed"] = track_->size();
  }
  if (events_) {
    events_->flush();
    others["events_committed"] = events_->size();
  }
  file_.commit(frames_, others);
}

void H5mdWriter::finish(const std::string& summary, std::span<const AnalysisResult> analyses) {
  commit();
  file_.set_count("frames_planned", rows().frames);
  write_analyses(file_.root(), analyses);
  final_state_->write();
  file_.finish(summary);
}

}  // namespace carom
