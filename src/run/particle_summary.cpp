#include "run/particle_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "particles/setting_faults.hpp"

namespace carom {
namespace {

Json to_json(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json to_json(const std::optional<Estimate>& estimate) {
  return estimate ? Json{{"mean", estimate->mean}, {"error", to_json(estimate->error)}} : Json();
}

Json tensor_json(const Averages& averages, int dimensions) {
  if (!averages.pressure_tensor) return {};
  Json tensor{{"mean", Json::array()}, {"error", Json::array()}};
  for (int row = 0; row < dimensions; ++row) {
    for (int column = 0; column < dimensions; ++column) {
      const Estimate& entry = (*averages.pressure_tensor)[row][column];
      tensor["mean"][row][column] = entry.mean;
      tensor["error"][row][column] = to_json(entry.error);
    }
  }
  return tensor;
}

Json walls_json(const Averages& averages) {
  Json walls;
  for (std::size_t wall = 0; wall < averages.pressure_by_wall.size(); ++wall) {
    if (averages.pressure_by_wall[wall])
      walls[wall_name(static_cast<int>(wall))] = to_json(averages.pressure_by_wall[wall]);
  }
  return walls;
}

std::string estimate_text(const Json& estimate) {
  const auto mean = estimate.at("mean").get<double>();
  if (estimate.at("error").is_null()) return fmt::format("{:.6g} (too short a run for an error bar)", mean);
  return with_error(mean, estimate.at("error").get<double>());
}

Json diffusion_json(std::span<const AnalysisResult> analyses) {
  for (const AnalysisResult& result : analyses) {
    for (const AnalysisResult::Array& array : result.arrays) {
      if (array.name == "diffusion" && std::isfinite(array.values.front())) return array.values.front();
    }
  }
  return {};
}

}  // namespace

Json summarise_stage(const Simulation& simulation) {
  const Box& box = simulation.box();
  const Observables now = simulation.observables();
  const Averages averages = simulation.averages();
  return {{"time", now.time},
          {"gravity", std::vector(box.gravity.begin(), box.gravity.begin() + box.dimensions)},
          {"packing_fraction", simulation.packing_fraction()},
          {"collisions", now.collisions},
          {"temperature", to_json(now.temperature)},
          {"pressure", to_json(averages.pressure)},
          {"compressibility", to_json(averages.compressibility)}};
}

Json summarise(const Simulation& simulation, std::span<const AnalysisResult> analyses) {
  const Collisions& rules = simulation.conditions().collisions;
  const bool is_inelastic = rules.restitution < 1 || rules.wall_restitution < 1;
  const bool guards_by_time = rules.collapse_time || simulation.collapse_time() > 0;
  const Box& box = simulation.box();
  const Observables now = simulation.observables();
  const Averages averages = simulation.averages();
  const auto per_axis = [&](const Vec3& vector) {
    return std::vector(vector.begin(), vector.begin() + box.dimensions);
  };
  return {{"time", now.time},
          {"particles", simulation.size()},
          {"dimensions", box.dimensions},
          {"box_size", per_axis(box.size)},
          {"packing_fraction", simulation.packing_fraction()},
          {"collisions", now.collisions},
          {"wall_collisions", now.wall_collisions},
          {"guarded_collisions", now.guarded_collisions},
          {"elastic_speed", is_inelastic && !guards_by_time ? Json(simulation.elastic_speed()) : Json()},
          {"collapse_time", is_inelastic && guards_by_time ? Json(simulation.collapse_time()) : Json()},
          {"temperature", to_json(now.temperature)},
          {"kinetic_energy", now.kinetic_energy},
          {"potential_energy", now.potential_energy},
          {"momentum", per_axis(now.momentum)},
          {"energy_drift", to_json(now.energy_drift)},
          {"pressure", to_json(averages.pressure)},
          {"compressibility", to_json(averages.compressibility)},
          {"final_compressibility", to_json(now.final_compressibility)},
          {"pressure_tensor", tensor_json(averages, box.dimensions)},
          {"wall_pressure", to_json(averages.wall_pressure)},
          {"pressure_by_wall", walls_json(averages)},
          {"mean_temperature", to_json(averages.temperature)},
          {"mean_free_time", to_json(averages.mean_free_time)},
          {"diffusion", diffusion_json(analyses)},
          {"measured_from", averages.start + averages.transient},
          {"error_blocks", averages.blocks},
          {"state_hash", fmt::format("{:016x}", simulation.state_hash())}};
}

std::string particles_text(std::int64_t count, std::int64_t dimensions) {
  return counted(static_cast<std::uint64_t>(count), dimensions == 2 ? "disk" : "sphere");
}

std::string summary_text(const Json& summary) {
  const auto real = [&](const char* key) { return summary.at(key).get<double>(); };
  const auto integer = [&](const char* key) { return summary.at(key).get<std::int64_t>(); };

  std::string text = report_line(
      "particles", fmt::format("{}, packing fraction {:.6g}",
                               particles_text(integer("particles"), integer("dimensions")), real("packing_fraction")));
  text += report_line("time", fmt::format("{:.10g}", real("time")));
  text += report_line("collisions",
                      fmt::format("{} of pairs, {} with walls", integer("collisions"), integer("wall_collisions")));
  if (!summary.at("collapse_time").is_null() || integer("guarded_collisions") > 0) {
    text += report_line("collapse guard", fmt::format("made {} of them elastic", integer("guarded_collisions")));
  }
  if (!summary.at("temperature").is_null())
    text += report_line("temperature", fmt::format("{:.6g}", real("temperature")));
  text += report_line("kinetic energy", fmt::format("{:.8g}", real("kinetic_energy")));
  if (!summary.at("energy_drift").is_null())
    text += report_line("energy drift", fmt::format("{:.2g}", real("energy_drift")));
  for (const char* key : {"pressure", "compressibility", "wall_pressure", "mean_free_time"}) {
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    if (!summary.at(key).is_null()) text += report_line(label, estimate_text(summary.at(key)));
  }
  if (!summary.at("diffusion").is_null()) text += report_line("diffusion", fmt::format("{:.4g}", real("diffusion")));
  return text + report_line("state hash", summary.at("state_hash").get<std::string>());
}

}  // namespace carom
