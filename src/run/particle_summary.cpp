#include "run/particle_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/vector_math.hpp"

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
    const std::string side{axis_names[wall / 2], wall % 2 == 0 ? '-' : '+'};
    if (averages.pressure_by_wall[wall]) walls[side] = to_json(averages.pressure_by_wall[wall]);
  }
  return walls;
}

std::string estimate_text(const Json& estimate) {
  const auto mean = estimate.at("mean").get<double>();
  if (estimate.at("error").is_null()) return fmt::format("{:.6g} (too short a run for an error bar)", mean);
  return with_error(mean, estimate.at("error").get<double>());
}

}  // namespace

Json summarise(const Simulation& simulation) {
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
          {"temperature", to_json(now.temperature)},
          {"kinetic_energy", now.kinetic_energy},
          {"potential_energy", now.potential_energy},
          {"momentum", per_axis(now.momentum)},
          {"energy_drift", now.energy_drift},
          {"pressure", to_json(averages.pressure)},
          {"compressibility", to_json(averages.compressibility)},
          {"pressure_tensor", tensor_json(averages, box.dimensions)},
          {"wall_pressure", to_json(averages.wall_pressure)},
          {"pressure_by_wall", walls_json(averages)},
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
  if (!summary.at("temperature").is_null())
    text += report_line("temperature", fmt::format("{:.6g}", real("temperature")));
  text += report_line("kinetic energy", fmt::format("{:.8g}", real("kinetic_energy")));
  text += report_line("energy drift", fmt::format("{:.2g}", real("energy_drift")));
  for (const char* key : {"pressure", "compressibility", "wall_pressure"}) {
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    if (!summary.at(key).is_null()) text += report_line(label, estimate_text(summary.at(key)));
  }
  return text + report_line("state hash", summary.at("state_hash").get<std::string>());
}

}  // namespace carom
