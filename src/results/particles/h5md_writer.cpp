#include "results/particles/h5md_writer.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "particles/state/geometry.hpp"
#include "results/particles/analysis_writer.hpp"
#include "results/particles/flow_conditions.hpp"
#include "results/particles/h5md_header.hpp"
#include "results/particles/obstacle_rows.hpp"
#include "results/particles/wall_places.hpp"

namespace carom {
namespace {

using hdf5::Handle;
using hdf5::Shape;
using hdf5::Text;

constexpr std::size_t piece_size = 16384;

template <class Number>
BigVector<Number> column_of(std::span<const Particle> particles, Number Particle::* field) {
  BigVector<Number> values(particles.size());
  std::ranges::transform(particles, values.begin(), field);
  return values;
}

/// Writes consecutive rows of a dataset whose shape is fixed.
template <class Number>
void write_rows(const Handle& dataset, std::size_t first, const BigVector<Number>& values) {
  Shape count = hdf5::shape_of(dataset);
  count.front() = values.size() / (count.size() > 1 ? count[1] : 1);
  Shape start(count.size());
  start.front() = first;
  hdf5::write(dataset, hdf5::type_of(values.data()), values.data(), start, count);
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

template <class Use>
void H5mdWriter::for_pieces(const Use& use) {
  std::vector<Particle> particles;
  for (std::size_t first = 0; first < simulation_.size(); first += piece_size) {
    particles.resize(std::min(piece_size, simulation_.size() - first));
    simulation_.read(first, particles);
    use(first, std::span<const Particle>(particles));
  }
}

template <class Use>
void H5mdWriter::for_column_pieces(const FrameFields& fields, const Use& use) {
  for (std::size_t first = 0; first < simulation_.size(); first += piece_size) {
    piece_.read(simulation_, fields, first, std::min(piece_size, simulation_.size() - first));
    use(first, piece_);
  }
}

H5mdWriter::H5mdWriter(const std::filesystem::path& path, const ParticleEngine& simulation, const H5mdLayout& layout,
                       std::span<const AnalysisResult> analyses)
    : simulation_(simulation),
      fields_(layout.fields),
      moving_walls_(layout.moving_walls),
      has_averages_(layout.has_frame_averages),
      has_spin_(layout.has_spin()),
      has_sleep_(layout.has_sleep),
      first_(layout.first_rows),
      planned_frames_(rows_to_plan(layout.planned_frames, first_.frames)),
      planned_track_(rows_to_plan(layout.planned_track_samples, first_.track)),
      file_(path, most_chunks(simulation.size(), layout), "frames", layout.planned_frames, layout.config,
            layout.defaults, 1024 * layout.stages + layout.text_bytes) {
  create_h5md_header(file_.root());
  create_trajectory(layout);
  create_observables();
  create_parameters(layout);
  create_final_state();
  create_track(layout);
  create_analyses(file_.root(), analyses);
  if (layout.expected_events) {
    const auto first_burst = static_cast<double>(std::min(simulation.size(), piece_size));
    events_.emplace(file_, layout,
                    std::max(*layout.expected_events, 4 * (static_cast<double>(first_.events) + first_burst)));
  }
}

void H5mdWriter::add_element(const Handle& parent, const std::string& name, hid_t type, const Shape& row_shape,
                             const std::string& unit) {
  const Handle group = hdf5::create_group(parent, name);
  const auto add_series = [&](const std::string& key, const std::string& dataset, hid_t series_type,
                              const Shape& shape) -> auto& {
    return series_.try_emplace(key, group, dataset, series_type, shape, planned_frames_).first->second.dataset();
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

  const hsize_t count = simulation_.size();
  const FrameFields& fields = layout.fields;
  const hid_t real = fields.single_precision ? H5T_IEEE_F32LE : H5T_IEEE_F64LE;
  if (fields.position) add_element(trajectory, "position", real, {count, 3}, length_unit);
  if (fields.velocity) add_element(trajectory, "velocity", real, {count, 3}, speed_unit);
  if (fields.angular_velocity) add_element(trajectory, "angular_velocity", real, {count, 3}, spin_unit);
  if (fields.image) add_element(trajectory, "image", H5T_STD_I32LE, {count, 3});

  if (fields.radius) add_element(trajectory, "radius", H5T_IEEE_F64LE, {count}, length_unit);

  const Handle radius = fields.radius ? Handle() : hdf5::create_dataset(trajectory, "radius", H5T_IEEE_F64LE, {count});
  const Handle mass = hdf5::create_dataset(trajectory, "mass", H5T_IEEE_F64LE, {count});
  const Handle species = hdf5::create_dataset(trajectory, "species", H5T_STD_I32LE, {count});
  for_pieces([&](std::size_t first, std::span<const Particle> particles) {
    if (!fields.radius) write_rows(radius, first, column_of(particles, &Particle::radius));
    write_rows(mass, first, column_of(particles, &Particle::mass));
    write_rows(species, first, column_of(particles, &Particle::species));
  });
}

void H5mdWriter::create_track(const H5mdLayout& layout) {
  if (layout.tracked_species.empty()) return;
  std::vector<std::int32_t> ids;
  for_pieces([&](std::size_t first, std::span<const Particle> particles) {
    for (std::size_t k = 0; k < particles.size(); ++k) {
      if (layout.tracked_species.contains(particles[k].species)) ids.push_back(static_cast<std::int32_t>(first + k));
    }
  });
  if (!ids.empty()) track_.emplace(file_, simulation_, std::move(ids), planned_track_, first_.track);
}

std::vector<std::pair<std::string, double>> H5mdWriter::real_observables(const Observables& now,
                                                                         const FrameAverages& averages) const {
  constexpr double undefined = std::numeric_limits<double>::quiet_NaN();
  const double total_energy = now.kinetic_energy + now.potential_energy + now.rotational_energy;
  std::vector<std::pair<std::string, double>> values{{"temperature", now.temperature.value_or(undefined)},
                                                     {"kinetic_energy", now.kinetic_energy},
                                                     {"potential_energy", now.potential_energy},
                                                     {"total_energy", total_energy}};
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

void H5mdWriter::create_observables() {
  const Handle observables = hdf5::create_group(file_.root(), "observables");
  for (const auto& [name, value] : real_observables({}, {})) add_element(observables, name, H5T_IEEE_F64LE, {});
  for (const char* name : {"collisions", "wall_collisions", "guarded_collisions", "stage"})
    add_element(observables, name, H5T_STD_I64LE, {});
  if (has_sleep_) add_element(observables, "sleeping", H5T_STD_I64LE, {});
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
    const double chunk = std::clamp(layout.checkpoint_bytes / checkpoint_chunks, 4096.0, 0x1p31);
    hdf5::create_growing_dataset(parameters, "checkpoint", H5T_STD_U8LE, {}, {static_cast<hsize_t>(chunk)});
  }
  create_obstacles(parameters, simulation_.obstacles(), layout.conditions);
  create_flow_conditions(parameters, layout.conditions);
}

void H5mdWriter::create_final_state() {
  const Handle group = hdf5::create_group(file_.root(), "final_state");
  const Shape shape{simulation_.size(), 3};
  hdf5::create_dataset(group, "time", H5T_IEEE_F64LE, {});
  hdf5::create_dataset(group, "position", H5T_IEEE_F64LE, shape);
  hdf5::create_dataset(group, "velocity", H5T_IEEE_F64LE, shape);
  if (has_spin_) hdf5::create_dataset(group, "angular_velocity", H5T_IEEE_F64LE, shape);
  hdf5::create_dataset(group, "image", H5T_STD_I32LE, shape);
  hdf5::create_dataset(group, "radius", H5T_IEEE_F64LE, {simulation_.size()});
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

void H5mdWriter::write_track() {
  if (track_) track_->write_sample();
}

void H5mdWriter::write_frame(std::size_t stage, FrameGauge& gauge) {
  begin_frame(stage, gauge);
  for_column_pieces(fields_, [&](std::size_t /*first*/, const FrameColumns& piece) { append(piece); });
}

void H5mdWriter::begin_frame(std::size_t stage, FrameGauge& gauge) {
  series_.at("step").append_one(first_.frames + frames_);
  series_.at("time").append_one(simulation_.time());

  // A zero edge would make readers drop the box.
  const Box& box = simulation_.box();
  const std::array<double, 9> edges{box.size[0], 0, 0, 0, box.size[1], 0, 0, 0, box.dimensions == 2 ? 1 : box.size[2]};
  series_.at("edges").append<double>(edges);

  const Sums sums = simulation_.sums();
  const Observables now = simulation_.observables(sums);
  const FrameAverages averages =
      has_averages_ ? gauge.read(simulation_.state(), sums, simulation_.workers()) : FrameAverages();
  for (const auto& [name, value] : real_observables(now, averages)) series_.at(name).append_one(value);
  series_.at("collisions").append_one(now.collisions);
  series_.at("wall_collisions").append_one(now.wall_collisions);
  series_.at("guarded_collisions").append_one(now.guarded_collisions);
  if (has_sleep_) series_.at("sleeping").append_one(now.sleeping);
  series_.at("stage").append_one(static_cast<std::int64_t>(stage));
  ++frames_;
}

void H5mdWriter::append(const FrameColumns& columns) {
  if (fields_.position) series_.at("position").append<double>(columns.position);
  if (fields_.velocity) series_.at("velocity").append<double>(columns.velocity);
  if (fields_.angular_velocity) series_.at("angular_velocity").append<double>(columns.angular_velocity);
  if (fields_.radius) series_.at("radius").append<double>(columns.radius);
  if (fields_.image) series_.at("image").append<std::int32_t>(columns.image);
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
  const Handle radius = hdf5::open(file_.root(), "final_state/radius");
  const Handle position = hdf5::open(file_.root(), "final_state/position");
  const Handle velocity = hdf5::open(file_.root(), "final_state/velocity");
  const Handle image = hdf5::open(file_.root(), "final_state/image");
  const Handle spin = has_spin_ ? hdf5::open(file_.root(), "final_state/angular_velocity") : Handle();
  for_column_pieces({.radius = true, .angular_velocity = has_spin_}, [&](std::size_t first, const FrameColumns& piece) {
    write_rows(position, first, piece.position);
    write_rows(velocity, first, piece.velocity);
    if (has_spin_) write_rows(spin, first, piece.angular_velocity);
    write_rows(radius, first, piece.radius);
    write_rows(image, first, piece.image);
  });
  const double time = simulation_.time();
  hdf5::write(hdf5::open(file_.root(), "final_state/time"), hdf5::type_of(&time), &time);
  file_.finish(summary);
}

}  // namespace carom
