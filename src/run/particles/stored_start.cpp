#include "run/particles/stored_start.hpp"

#include <fmt/format.h>

#include "carom/core/error.hpp"
#include "formats/start_file.hpp"
#include "results/particles/trajectory.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/resumption.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// The first frame, without the copies that `start.replicate` has made.
StartFile first_frame_of(const std::vector<RunPart>& parts, Value& stored) {
  const hdf5::Lock lock;
  const Trajectory trajectory(parts);
  StartFile start;
  start.species_labels = trajectory.species_names();
  start.has_z = trajectory.box().dimensions == 3;
  start.has_radii = start.has_masses = start.has_velocities = true;
  start.size = trajectory.box().size;
  start.tilt = trajectory.box(0).tilt;
  std::size_t count = trajectory.size(0);
  if (const auto copies = Setting(stored, "")["start"].find("replicate")) {
    for (int axis = 0; const std::int64_t along : copies->counts(trajectory.box().dimensions)) {
      (*start.size)[axis++] /= static_cast<double>(along);
      count /= static_cast<std::size_t>(along);
    }
  }
  start.particles.resize(count);
  trajectory.read(0, 0, start.particles);
  return start;
}

/// Copies into `wanted` the defaults that followed from the start file when the run began.
void take_defaults_from_file(Value& stored, Value& wanted) {
  const auto take = [](const Value* from, Value* to, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (from != nullptr && to != nullptr && from->find(key) != nullptr && to->find(key) == nullptr)
        to->put(key, *from->find(key));
    }
  };
  take(stored.find("box"), wanted.find("box"), {"dimensions", "boundary"});
  take(stored.find("start"), wanted.find("start"), {"frame", "wrap", "temperature"});
  take(stored.find("thermostat"), wanted.find("thermostat"), {"temperature"});
  const std::span<Value> tables = wanted.elements_of("species");
  for (std::size_t at = 0; at < std::min(tables.size(), stored.elements_of("species").size()); ++at)
    take(&stored.elements_of("species")[at], &tables[at], {"radius", "mass"});
  if (wanted.find("start") != nullptr && wanted.find("start")->find("file") != nullptr)
    wanted.find("start")->put("file", *stored.find("start")->find("file"));
}

}  // namespace

bool may_read_its_start_otherwise(const ResultContents& contents, const ParticleScenario& wanted) {
  const auto* const trajectory = std::get_if<TrajectoryContents>(&contents.details);
  if (trajectory != nullptr && !trajectory->has_spin && wanted.start.file && wanted.has_spin() &&
      !wanted.start.recipe.given.angular_velocities.empty())
    return true;
  if (contents.defaults() != Defaults::of_format_1) return false;
  const Value stored = parse_toml(contents.config, "the stored scenario");
  const Value* const start = stored.find("start");
  // Every format but CSV sets start.wrap.
  return start != nullptr && start->find("file") != nullptr && start->find("wrap") != nullptr;
}

std::pair<ParticleScenario, bool> resume_with_stored_start(Scenario::Document wanted,
                                                           const std::vector<RunPart>& parts) {
  const ResultContents& last = parts.back().contents;
  const std::string name = parts.front().path.string();
  const std::vector<Key> keys = keys_of_model(particle_model);
  Value stored = parse_toml(last.config, name);
  conform(stored, keys);
  StartFile start;
  try {
    start = first_frame_of(parts, stored);
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", name, error.what()));
  }
  const auto read = [&](const Value& root) {
    StartFile copy = start;
    return read_particle_scenario(root, wanted.folder(), wanted.defaults, &copy, keys);
  };
  Value filled = wanted.root;
  conform(filled, keys);
  take_defaults_from_file(stored, filled);
  const Resumption resumption = resume_scenario(wanted, read(filled).resolved(), last.config, name);

  ParticleScenario scenario = read(resumption.document.root);
  scenario.start.input_hash = last.input_hash;
  scenario.start.notes.emplace_back(
      "start.file does not read as it did when this run began, so the run goes on with the particles that it has");
  return {std::move(scenario), resumption.is_longer};
}

}  // namespace carom
