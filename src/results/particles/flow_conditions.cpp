#include "results/particles/flow_conditions.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>

#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/source_mass.hpp"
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
  /// The mass of each new ball, or NaN if they differ or are recycled.
  double mass = 0;
};

/// One ObstacleRole in one stage, without its species.
struct RoleRow {
  std::int32_t stage = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;
  bool active = true;
  bool absorbs = false;
  double temperature = 0;
};

template <class Use>
void for_role_columns(const Use& use) {
  use("stage", &RoleRow::stage);
  use("first", &RoleRow::first);
  use("count", &RoleRow::count);
  use("active", &RoleRow::active);
  use("absorbs", &RoleRow::absorbs);
  use("temperature", &RoleRow::temperature);
}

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
  return conditions.shear_rate != 0 || !conditions.sources.empty() || !conditions.obstacles.empty() ||
         std::ranges::any_of(conditions.walls, [](const Wall& wall) { return is_driven(wall) || wall.absorbs; });
}

double mass_of_new_balls(const ParticleSource& source, int dimensions) {
  if (!source.density && !source.recycles) return source.mass;
  if (source.recycles || source.radii.empty() ||
      std::ranges::adjacent_find(source.radii, std::not_equal_to()) != source.radii.end())
    return std::numeric_limits<double>::quiet_NaN();
  return mass_from(source, source.radii.front(), dimensions);
}

void write_wall_table(const hdf5::Handle& flow, std::span<const Conditions> stages) {
  std::vector<Wall> walls;
  for (const Conditions& conditions : stages)
    walls.insert(walls.end(), conditions.walls.begin(), conditions.walls.end());
  const hdf5::Handle group = hdf5::create_group(flow, "walls");
  for_wall_columns([&](const char* name, auto field) {
    hdf5::write_column(group, name, {stages.size(), wall_count}, walls, field);
  });
}

void read_wall_table(const hdf5::Handle& group, std::span<Conditions> stages) {
  std::vector<Wall> walls;
  for_wall_columns(
      [&](const char* name, auto field) { hdf5::read_column(group, name, {stages.size(), wall_count}, walls, field); });
  for (std::size_t row = 0; row < walls.size(); ++row) stages[row / wall_count].walls[row % wall_count] = walls[row];
}

Conditions& stage_of_row(std::int32_t stage, std::span<Conditions> stages) {
  if (stage < 0 || stage >= std::ssize(stages)) throw hdf5::Error("a source or an obstacle belongs to no stage");
  return stages[stage];
}

void write_source_table(const hdf5::Handle& flow, std::span<const Conditions> stages, int dimensions) {
  std::vector<SourceRow> rows;
  for (std::int32_t stage = 0; stage < std::ssize(stages); ++stage) {
    for (const ParticleSource& source : stages[stage].sources) {
      rows.push_back({stage, source.species, source.from, source.to, source.is_round, source.rate, source.recycles,
                      mass_of_new_balls(source, dimensions)});
    }
  }
  if (rows.empty()) return;
  const hdf5::Handle group = hdf5::create_group(flow, "sources");
  for_source_columns(
      [&](const char* name, auto field) { hdf5::write_column(group, name, {rows.size()}, rows, field); });
}

void read_source_table(const hdf5::Handle& group, std::span<Conditions> stages) {
  std::vector<SourceRow> rows;
  const hsize_t count = hdf5::length_of(group, "stage");
  for_source_columns([&](const char* name, auto field) { hdf5::read_column(group, name, {count}, rows, field); });
  for (const SourceRow& row : rows) {
    stage_of_row(row.stage, stages)
        .sources.push_back({row.species, row.from, row.to, row.is_round, row.rate, row.recycles});
  }
}

void write_role_table(const hdf5::Handle& flow, std::span<const Conditions> stages, std::size_t species_count) {
  std::vector<RoleRow> rows;
  std::vector<std::uint8_t> acts;
  for (std::int32_t stage = 0; stage < std::ssize(stages); ++stage) {
    for (const ObstacleRole& role : stages[stage].obstacles) {
      rows.push_back({stage, static_cast<std::int32_t>(role.first), static_cast<std::int32_t>(role.count), role.active,
                      role.absorbs, role.temperature});
      for (std::int32_t species = 0; std::cmp_less(species, species_count); ++species)
        acts.push_back(role.species.empty() || std::ranges::count(role.species, species) > 0 ? 1 : 0);
    }
  }
  if (rows.empty()) return;
  const hdf5::Handle group = hdf5::create_group(flow, "roles");
  for_role_columns([&](const char* name, auto field) { hdf5::write_column(group, name, {rows.size()}, rows, field); });
  hdf5::write_cells(group, "acts_on", H5T_NATIVE_UINT8, {rows.size(), species_count}, acts);
}

void read_role_table(const hdf5::Handle& group, std::span<Conditions> stages, std::size_t species_count) {
  std::vector<RoleRow> rows;
  const hsize_t count = hdf5::length_of(group, "stage");
  for_role_columns([&](const char* name, auto field) { hdf5::read_column(group, name, {count}, rows, field); });
  const auto acts = hdf5::read_cells<std::uint8_t>(group, "acts_on", H5T_NATIVE_UINT8, {count, species_count});
  const hsize_t obstacles = hdf5::length_of(group, "/parameters/obstacles/shape");
  for (std::size_t cell = 0; const RoleRow& row : rows) {
    ObstacleRole role{static_cast<std::size_t>(row.first), static_cast<std::size_t>(row.count), row.active, row.absorbs,
                      row.temperature};
    if (role.first > obstacles || role.count > obstacles - role.first) throw hdf5::Error("a role has no obstacle");
    for (std::int32_t species = 0; std::cmp_less(species, species_count); ++species) {
      if (acts[cell++] != 0) role.species.push_back(species);
    }
    if (role.species.size() == species_count) role.species.clear();
    stage_of_row(row.stage, stages).obstacles.push_back(std::move(role));
  }
}

}  // namespace

void create_flow_conditions(const hdf5::Handle& parameters, std::span<const Conditions> stages) {
  if (std::ranges::none_of(stages, makes_matter_flow)) return;
  const hdf5::Handle flow = hdf5::create_group(parameters, "flow");
  std::vector<double> shear_rates(stages.size());
  std::ranges::transform(stages, shear_rates.begin(), &Conditions::shear_rate);
  hdf5::write_cells(flow, "shear_rate", H5T_NATIVE_DOUBLE, {stages.size()}, shear_rates);
  write_wall_table(flow, stages);
  write_source_table(flow, stages, hdf5::integer_attribute(parameters, "dimension") == 2 ? 2 : 3);
  write_role_table(flow, stages, hdf5::texts_attribute(parameters, "species_names").size());
}

std::vector<Conditions> read_flow_conditions(const hdf5::Handle& parameters) {
  if (!hdf5::exists(parameters, "flow")) return {};
  const hdf5::Handle flow = hdf5::open(parameters, "flow");
  std::vector<Conditions> stages;
  hdf5::read_column(flow, "shear_rate", {hdf5::length_of(flow, "shear_rate")}, stages, &Conditions::shear_rate);
  read_wall_table(hdf5::open(flow, "walls"), stages);
  if (hdf5::exists(flow, "sources")) read_source_table(hdf5::open(flow, "sources"), stages);
  if (hdf5::exists(flow, "roles"))
    read_role_table(hdf5::open(flow, "roles"), stages, hdf5::texts_attribute(parameters, "species_names").size());
  return stages;
}

}  // namespace carom
