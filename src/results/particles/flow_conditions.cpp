#include "results/particles/flow_conditions.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"
#include "results/hdf5/columns.hpp"

namespace carom {
namespace {

/// One source in one stage.
struct SourceRow {
  std::int32_t stage = 0;
  std::int32_t species = 0;
  Vec3 from{};
  Vec3 to{};
  bool is_round = false;
  double rate = 0;
  bool recycles = false;
  /// The mass of each new ball, or NaN if they differ.
  double mass = 0;
};

template <class Use>
void for_wall_columns(const Use& use) {
  use("velocity", &Wall::velocity);
  use("pressure", &Wall::pressure);
  use("temperature", &Wall::temperature);
  use("absorbs", &Wall::absorbs);
}

template <class Use>
void for_source_columns(const Use& use) {
  use("stage", &SourceRow::stage);
  use("species", &SourceRow::species);
  use("low", &SourceRow::from);
  use("high", &SourceRow::to);
  use("is_round", &SourceRow::is_round);
  use("rate", &SourceRow::rate);
  use("recycles", &SourceRow::recycles);
  use("mass", &SourceRow::mass);
}

bool makes_matter_flow(const Conditions& conditions) {
  return conditions.shear_rate != 0 || !conditions.sources.empty() ||
         std::ranges::any_of(conditions.walls, [](const Wall& wall) {
           return wall.velocity != Vec3{} || wall.pressure > 0 || wall.absorbs;
         });
}

double mass_of_new_balls(const ParticleSource& source, int dimensions) {
  if (!source.density) return source.mass;
  if (source.radii.empty() || std::ranges::adjacent_find(source.radii, std::not_equal_to()) != source.radii.end())
    return std::numeric_limits<double>::quiet_NaN();
  return *source.density * ball_volume(source.radii.front(), dimensions);
}

}  // namespace

void create_flow_conditions(const hdf5::Handle& parameters, std::span<const Conditions> stages) {
  if (std::ranges::none_of(stages, makes_matter_flow)) return;
  const int dimensions = hdf5::integer_attribute(parameters, "dimension") == 2 ? 2 : 3;
  std::vector<double> shear_rates;
  std::vector<Wall> walls;
  std::vector<SourceRow> sources;
  for (const Conditions& conditions : stages) {
    for (const ParticleSource& source : conditions.sources) {
      sources.push_back({static_cast<std::int32_t>(shear_rates.size()), source.species, source.from, source.to,
                         source.is_round, source.rate, source.recycles, mass_of_new_balls(source, dimensions)});
    }
    shear_rates.push_back(conditions.shear_rate);
    walls.insert(walls.end(), conditions.walls.begin(), conditions.walls.end());
  }
  const hdf5::Handle group = hdf5::create_group(parameters, "flow");
  hdf5::write_cells(group, "shear_rate", H5T_NATIVE_DOUBLE, {stages.size()}, shear_rates);
  const hdf5::Handle wall_group = hdf5::create_group(group, "walls");
  for_wall_columns([&](const char* name, auto field) {
    hdf5::write_column(wall_group, name, {stages.size(), wall_count}, walls, field);
  });
  if (sources.empty()) return;
  const hdf5::Handle source_group = hdf5::create_group(group, "sources");
  for_source_columns(
      [&](const char* name, auto field) { hdf5::write_column(source_group, name, {sources.size()}, sources, field); });
}

std::vector<Conditions> read_flow_conditions(const hdf5::Handle& parameters) {
  if (!hdf5::exists(parameters, "flow")) return {};
  const hdf5::Handle group = hdf5::open(parameters, "flow");
  const hsize_t count = hdf5::length_of(group, "shear_rate");
  std::vector<Conditions> stages;
  hdf5::read_column(group, "shear_rate", {count}, stages, &Conditions::shear_rate);

  std::vector<Wall> walls;
  for_wall_columns([&](const char* name, auto field) {
    hdf5::read_column(hdf5::open(group, "walls"), name, {count, wall_count}, walls, field);
  });
  for (std::size_t row = 0; row < walls.size(); ++row) stages[row / wall_count].walls[row % wall_count] = walls[row];

  if (!hdf5::exists(group, "sources")) return stages;
  std::vector<SourceRow> sources;
  const hsize_t rows = hdf5::length_of(group, "sources/stage");
  for_source_columns([&](const char* name, auto field) {
    hdf5::read_column(hdf5::open(group, "sources"), name, {rows}, sources, field);
  });
  for (const SourceRow& row : sources) {
    if (row.stage < 0 || std::cmp_greater_equal(row.stage, count)) throw hdf5::Error("a source belongs to no stage");
    stages[row.stage].sources.push_back({row.species, row.from, row.to, row.is_round, row.rate, row.recycles});
  }
  return stages;
}

}  // namespace carom
