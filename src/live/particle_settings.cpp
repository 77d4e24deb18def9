#include "live/particle_settings.hpp"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "scenario/model_keys.hpp"
#include "scenario/particles/stage_reader.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/setting.hpp"

namespace carom::live {
namespace {

double real_of(const Value& value) {
  const auto* whole = value.as<std::int64_t>();
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value.data);
}

Value vector_value(const Vec3& vector, int dimensions, const Origin& origin) {
  Value::List list(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) list[axis] = {vector[axis], origin};
  return {list, origin};
}

void scale_radius(Value& radius, double factor) {
  auto* const distribution = radius.as<Value::Table>();
  if (distribution == nullptr) {
    radius.data = factor * real_of(radius);
    return;
  }
  auto& [kind, numbers] = distribution->front();
  auto& pair = std::get<Value::List>(numbers.data);
  if (kind == "lognormal") {
    pair[0].data = real_of(pair[0]) + std::log(factor);
  } else {
    for (Value& number : std::span(pair).first(2)) number.data = factor * real_of(number);
  }
}

/// The keys and values that the settings come to, under the keys of a scenario or a stage that are `in_force`. A
/// restitution that falls with the speed keeps that law.
std::vector<Value::Entry> changes_for(const ParticleSettings& settings, const Value& in_force, int dimensions) {
  const Origin& origin = in_force.origin;
  std::vector<Value::Entry> changes;
  if (settings.gravity) changes.push_back({"box.gravity", vector_value(*settings.gravity, dimensions, origin)});
  const Value* const collisions = in_force.find("collisions");
  for (const auto& [prefix, restitution] : {std::pair<std::string, std::optional<double>>("", settings.restitution),
                                            {"wall_", settings.wall_restitution}}) {
    if (!restitution) continue;
    const bool falls = collisions != nullptr && collisions->find(prefix + "viscoelastic") != nullptr;
    changes.push_back(
        {"collisions." + prefix + (falls ? "viscoelastic.restitution" : "restitution"), {*restitution, origin}});
  }
  return changes;
}

}  // namespace

void write_conditions(Value& root, const ParticleSettings& settings, int dimensions) {
  const std::vector<Key> keys = keys_of_model(particle_model);
  for (const auto& [path, value] : changes_for(settings, root, dimensions)) apply_override(root, keys, path, value);
  settings.drives.write_into(root);
  Value in_force = root;
  for (Value& stage : root.elements_of("stage")) {
    Value* const changes = stage.find("set");
    if (changes == nullptr) continue;
    for_stage_changes({stage, "stage"}, [&](const std::string& path, const Value& value) {
      if (!sets_analysis(path)) apply_override(in_force, keys, path, value);
    });
    for (const auto& [path, value] : changes_for(settings, in_force, dimensions)) {
      // The last change to a key in a stage is the one that counts, so this change goes at the end.
      changes->remove({path});
      changes->put(path, value);
    }
  }
}

void scale_radii(Value& root, double factor, const Vec3& size, int dimensions) {
  if (root.find("species") == nullptr) root.put("species", {Value::Table{}, root.origin});
  for (Value& species : root.elements_of("species")) {
    Value* const radius = species.find("radius");
    scale_radius(radius != nullptr ? *radius : species.put("radius", {0.5, root.origin}), factor);
    // Growth keeps the masses, so a density must fall as the volume rises.
    if (Value* const density = species.find("density"))
      density->data = real_of(*density) / std::pow(factor, dimensions);
  }
  if (Value* const collisions = root.find("collisions")) {
    for (Value& contact : collisions->elements_of("contact")) scale_radius(contact.as<Value::List>()->back(), factor);
  }
  Value& box = *root.find("box");
  box.remove({"packing_fraction"});
  box.put("size", vector_value(size, dimensions, root.origin));
}

void begin_with_growth(Value& root, double rate, double packing_fraction, double duration) {
  const Origin origin = root.origin;
  const Value until{Value::Table{{"packing_fraction", {packing_fraction, origin}}}, origin};
  Value::List stages{{Value::Table{{"growth_rate", {rate, origin}}, {"until", until}}, origin}};
  for (const Value& stage : root.elements_of("stage")) {
    if (stage.find("growth_rate") == nullptr) stages.push_back(stage);
  }
  if (stages.size() == 1) stages.push_back({Value::Table{{"duration", {duration, origin}}}, origin});
  root.remove({"t_end"});
  root.put("stage", {stages, origin});
}

}  // namespace carom::live
