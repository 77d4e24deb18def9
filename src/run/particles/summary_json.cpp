#include "run/particles/summary_json.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "particles/validation/setting_faults.hpp"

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

Json walls_json(std::span<const std::optional<Estimate>> by_wall) {
  Json walls;
  for (std::size_t wall = 0; wall < by_wall.size(); ++wall) {
    if (by_wall[wall]) walls[wall_name(static_cast<int>(wall))] = to_json(by_wall[wall]);
  }
  return walls;
}

Json obstacles_json(const Averages& averages, int dimensions) {
  Json forces;
  for (const auto& force : averages.force_by_obstacle) {
    Json vector;
    for (int axis = 0; axis < dimensions; ++axis) {
      vector["mean"][axis] = force[axis].mean;
      vector["error"][axis] = to_json(force[axis].error);
    }
    forces.push_back(std::move(vector));
  }
  return forces;
}

/// JSON has no NaN, and writes null in its place.
double real_in(const Json& value) {
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

std::optional<double> optional_in(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<double>());
}

std::optional<Estimate> estimate_in(const Json& value) {
  if (value.is_null()) return std::nullopt;
  return Estimate{real_in(value.at("mean")), optional_in(value.at("error"))};
}

}  // namespace

void add_analysis_figures(const AnalysisFigures& figures, Json& json) {
  for (const auto& [figure, value] : figures)
    json[figure->key] = value && !figure->has_error ? Json(value->mean) : to_json(value);
}

Json summary_json(const ParticleSummary& summary) {
  const Observables& now = summary.now;
  const Averages& averages = summary.averages;
  const auto per_axis = [&](const Vec3& vector) {
    return std::vector(vector.begin(), vector.begin() + summary.dimensions);
  };
  Json placements;
  for (const auto& [species, method] : summary.placements) placements[species] = method;
  Json json{{"time", now.time},
            {"particles", summary.particles},
            {"dimensions", summary.dimensions},
            {"box_size", per_axis(summary.box_size)},
            {"packing_fraction", summary.packing_fraction},
            {"placement", placements},
            {"collisions", now.collisions},
            {"wall_collisions", now.wall_collisions},
            {"step_events", now.step_events},
            {"swap_acceptance", to_json(now.swap_acceptance)},
            {"guarded_collisions", now.guarded_collisions},
            {"elastic_speed", to_json(summary.elastic_speed)},
            {"collapse_time", to_json(summary.collapse_time)},
            {"temperature", to_json(now.temperature)},
            {"kinetic_energy", now.kinetic_energy},
            {"potential_energy", now.potential_energy},
            {"pair_energy", to_json(averages.pair_energy)},
            {"rotational_temperature", to_json(now.rotational_temperature)},
            {"rotational_energy", now.rotational_energy},
            {"sleeping", now.sleeping},
            {"absorbed", now.absorbed},
            {"inserted", now.inserted},
            {"absorption_rate", to_json(averages.absorption_rate)},
            {"momentum", per_axis(now.momentum)},
            {"energy_drift", to_json(now.energy_drift)},
            {"pressure", to_json(averages.pressure)},
            {"compressibility", to_json(averages.compressibility)},
            {"final_compressibility", to_json(now.final_compressibility)},
            {"pressure_tensor", tensor_json(averages, summary.dimensions)},
            {"shear_viscosity", to_json(averages.shear_viscosity)},
            {"wall_pressure", to_json(averages.wall_pressure)},
            {"pressure_by_wall", walls_json(averages.pressure_by_wall)},
            {"heat_by_wall", walls_json(averages.heat_by_wall)},
            {"force_by_obstacle", obstacles_json(averages, summary.dimensions)},
            {"mean_temperature", to_json(averages.temperature)},
            {"mean_free_time", to_json(averages.mean_free_time)}};
  add_analysis_figures(summary.analysis_figures, json);
  json["measured_from"] = summary.measured_from;
  json["error_blocks"] = averages.blocks;
  json["notes"] = summary.notes;
  json["state_hash"] = fmt::format("{:016x}", summary.state_hash);
  if (!summary.stages.empty()) json["stages"] = stages_json(summary.stages);
  return json;
}

Json stages_json(std::span<const StageSummary> stages) {
  Json list = Json::array();
  for (const StageSummary& stage : stages) {
    list.push_back({{"time", stage.time},
                    {"gravity", stage.gravity},
                    {"packing_fraction", stage.packing_fraction},
                    {"collisions", stage.collisions},
                    {"temperature", to_json(stage.temperature)},
                    {"pressure", to_json(stage.pressure)},
                    {"compressibility", to_json(stage.compressibility)}});
    if (stage.measured_from) list.back()["measured_from"] = *stage.measured_from;
  }
  return list;
}

std::vector<StageSummary> stages_from_json(const Json& list) {
  std::vector<StageSummary> stages;
  stages.reserve(list.size());
  for (const Json& stage : list) {
    stages.push_back({.time = real_in(stage.at("time")),
                      .gravity = stage.at("gravity").get<std::vector<double>>(),
                      .packing_fraction = real_in(stage.at("packing_fraction")),
                      .collisions = stage.at("collisions").get<std::int64_t>(),
                      .temperature = optional_in(stage.at("temperature")),
                      .pressure = estimate_in(stage.at("pressure")),
                      .compressibility = estimate_in(stage.at("compressibility")),
                      .measured_from = optional_in(stage.value("measured_from", Json()))});
  }
  return stages;
}

}  // namespace carom
