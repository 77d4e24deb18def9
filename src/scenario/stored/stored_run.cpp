#include "scenario/stored/stored_run.hpp"

#include <algorithm>

#include "scenario/model_keys.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/stage_reader.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// Whether a wall or an obstacle can push a particle along a periodic axis.
bool surfaces_take_momentum(const Setting& root) {
  const Setting collisions = root["collisions"];
  const auto is_rough = [&](const Setting& surface) {
    const bool has_friction = surface.has("friction") || collisions.has("wall_friction");
    const double friction = surface.real_or("friction", collisions.real_or("wall_friction", 1));
    const double usual = collisions.real_or("wall_tangential_restitution", has_friction ? 0 : -1);
    return friction > 0 && surface.real_or("tangential_restitution", usual) > -1;
  };
  const auto wall_pushes = [&](const Setting& wall) { return wall.real_or("temperature", 0) > 0 || is_rough(wall); };
  const auto scatters = [&](const Setting& shape) { return shape["shape"].text() != "plane" || is_rough(shape); };
  // The scenario's root has no material keys, so it stands for the walls that have no table.
  return is_rough(root) || std::ranges::any_of(root.elements_of("wall"), wall_pushes) ||
         std::ranges::any_of(root.elements_of("obstacle"), scatters);
}

/// Whether random kicks or sleep change the momentum of particles that touch no surface. Drag slows the centre of
/// mass just as it slows each ball, so that motion is still left out.
bool bulk_takes_momentum(const Setting& root) {
  const std::string thermostat = root.has("thermostat") ? root["thermostat"]["kind"].text() : "none";
  const Value* const sleep = root["collisions"].value().find("sleep");
  const bool sleeps = sleep != nullptr && (sleep->as<bool>() == nullptr || *sleep->as<bool>());
  return thermostat == "andersen" || thermostat == "langevin" || (sleeps && root["box"].has("gravity"));
}

}  // namespace

StoredRun::StoredRun(FrameSource& source, const std::string& name) : index_(source.index()) {
  const std::vector<Key> keys = keys_of_model(particle_model);
  Value tree = parse_toml(index_.config, name);
  conform(tree, keys);
  const Setting root(tree, "");
  seed_ = static_cast<std::uint64_t>(root["seed"].integer());
  // Contact distances grow with the radii, and the scenario gives those of the start.
  const StartFile start = source.read(0);
  contacts_ = read_contact_table(root, start.species_labels, start.particles);

  const int dimensions = start.dimensions.value_or(3);
  Value lasting = tree;
  for (const Setting& stage : root.elements_of("stage")) {
    for_stage_changes(stage, [&](const std::string& path, const Value& value) {
      if (!sets_analysis(path)) apply_override(lasting, keys, path, value);
    });
    conform(lasting, keys);
    stages_.push_back(forces_in({lasting, ""}, dimensions));
  }
  if (stages_.empty()) stages_.push_back(forces_in(root, dimensions));
}

StoredRun::StageForces StoredRun::forces_in(const Setting& root, int dimensions) {
  return {.gravity = root["box"].has("gravity") ? root["box"]["gravity"].vector(dimensions) : Vec3{},
          .conserves_momentum = !surfaces_take_momentum(root) && !bulk_takes_momentum(root)};
}

const StoredRun::StageForces& StoredRun::stage_of(std::size_t frame) const {
  return stages_[std::min(static_cast<std::size_t>(index_.stages[frame]), stages_.size() - 1)];
}

bool StoredRun::conserves_momentum(std::size_t first, std::size_t last) const {
  // A frame has the stage that led up to it, so that of the first frame does not count.
  for (std::size_t frame = first + 1; frame <= last; ++frame) {
    if (!stage_of(frame).conserves_momentum) return false;
  }
  return true;
}

ContactTable read_contact_table(const Setting& root, const std::vector<std::string>& species_names,
                                const std::vector<Particle>& particles) {
  std::vector<SpeciesRecipe> species;
  species.reserve(species_names.size());
  for (const std::string& name : species_names) species.push_back({.name = name});
  ParticleSystem system{.contacts = read_contacts(root["collisions"], species)};
  if (!system.contacts.empty()) system.particles = particles;
  return ContactTable(system);
}

}  // namespace carom
