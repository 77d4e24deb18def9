#include "run/particles/summary_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "analysis/analysis_list.hpp"
#include "core/text.hpp"
#include "run/stored/analysis_summary.hpp"

namespace carom {
namespace {

std::string estimate_text(const Json& estimate) {
  const auto mean = estimate.at("mean").get<double>();
  if (estimate.at("error").is_null()) return fmt::format("{:.6g} (no error bar)", mean);
  return with_error(mean, estimate.at("error").get<double>());
}

/// A summary that an earlier release has stored may lack the key altogether.
bool is_known(const Json& summary, const char* key) { return summary.contains(key) && !summary[key].is_null(); }

std::string placement_text(const Json& methods) {
  std::vector<std::string> texts;
  for (const Json& method : methods) {
    if (std::ranges::count(texts, method.get<std::string>()) == 0) texts.push_back(method.get<std::string>());
  }
  return fmt::to_string(fmt::join(texts, ", "));
}

std::string guard_text(const Json& summary) {
  const auto guarded = summary.at("guarded_collisions").get<double>();
  const double all = summary.at("collisions").get<double>() + summary.at("wall_collisions").get<double>();
  std::string text = fmt::format("acted in {:.0f} of them, or {:.3g} %", guarded, all > 0 ? 100 * guarded / all : 0);
  for (const char* key : {"elastic_speed", "collapse_time"}) {
    if (is_known(summary, key)) text += fmt::format("; {} {:.3g}", key, summary[key].get<double>());
  }
  return text;
}

std::string averages_text(const Json& summary) {
  std::string text;
  // Elastic balls keep their temperature, unless they share their energy with gravity, wells or their spins.
  const bool temperature_varies = !is_known(summary, "energy_drift") || summary.at("potential_energy") != 0 ||
                                  is_known(summary, "pair_energy") || is_known(summary, "rotational_temperature");
  for (std::string key : {"mean_temperature", "pair_energy", "pressure", "compressibility", "shear_viscosity",
                          "wall_pressure", "mean_free_time", "absorption_rate"}) {
    if (!is_known(summary, key.c_str()) || (key == "mean_temperature" && !temperature_varies)) continue;
    const std::string value = estimate_text(summary[key]);
    std::ranges::replace(key, '_', ' ');
    text += report_line(key, value);
  }
  if (text.empty() || !is_known(summary, "measured_from")) return text;
  return report_line("measured from", fmt::format("{:.10g}", summary["measured_from"].get<double>())) + text;
}

std::string boundaries_text(const Json& summary) {
  std::string text;
  const Json walls = summary.value("heat_by_wall", Json());
  for (const auto& [side, heat] : walls.items()) {
    // Elastic walls under gravity exchange nothing but rounding.
    if (heat.at("mean") != 0 && !is_known(summary, "energy_drift"))
      text += report_line("heat from " + side, estimate_text(heat));
  }
  return text;
}

std::string obstacles_text(const Json& summary) {
  if (!is_known(summary, "force_by_obstacle")) return "";
  const Json& forces = summary["force_by_obstacle"];
  if (forces.size() > 8) return report_line("obstacles", "--json gives the force on each, as force_by_obstacle");
  std::string text;
  for (std::size_t obstacle = 0; obstacle < forces.size(); ++obstacle) {
    const Json& force = forces[obstacle];
    std::vector<std::string> components(force.at("mean").size());
    for (std::size_t axis = 0; axis < components.size(); ++axis)
      components[axis] = estimate_text({{"mean", force["mean"][axis]}, {"error", force.at("error").at(axis)}});
    text += report_line(fmt::format("obstacle {}", obstacle), fmt::format("bears [{}]", fmt::join(components, ", ")));
  }
  return text;
}

std::string analysis_figures_text(const Json& summary) {
  std::string text;
  for (const AnalysisKind& kind : analysis_kinds()) {
    for (const AnalysisFigure& figure : kind.figures) {
      if (!is_known(summary, figure.key.c_str())) continue;
      std::string label = figure.key;
      std::ranges::replace(label, '_', ' ');
      const Json& value = summary[figure.key];
      text += report_line(label, figure.has_error ? estimate_text(value) : fmt::format("{:.4g}", value.get<double>()));
    }
  }
  return text;
}

}  // namespace

std::string particles_text(std::int64_t count, std::int64_t dimensions) {
  return counted(static_cast<std::uint64_t>(count), dimensions == 2 ? "disk" : "sphere");
}

std::string summary_text(const Json& summary) {
  if (is_analysis_summary(summary)) return analysed_frames_text(summary) + analysis_figures_text(summary);
  const auto real = [&](const char* key) { return summary.at(key).get<double>(); };
  const auto integer = [&](const char* key) { return summary.at(key).get<std::int64_t>(); };

  std::string text = report_line(
      "particles", fmt::format("{}, packing fraction {:.6g}",
                               particles_text(integer("particles"), integer("dimensions")), real("packing_fraction")));
  if (is_known(summary, "placement")) text += report_line("placement", placement_text(summary["placement"]));
  text += report_line("time", fmt::format("{:.10g}", real("time")));
  text += report_line("collisions",
                      fmt::format("{} of pairs, {} with walls", integer("collisions"), integer("wall_collisions")));
  if (is_known(summary, "step_events") && integer("step_events") > 0)
    text += report_line("step events", std::to_string(integer("step_events")));
  if (is_known(summary, "swap_acceptance"))
    text += report_line("swaps", fmt::format("{:.3g} % accepted", 100 * real("swap_acceptance")));
  if (is_known(summary, "elastic_speed") || is_known(summary, "collapse_time") || integer("guarded_collisions") > 0)
    text += report_line("collapse guard", guard_text(summary));
  if (!summary.at("temperature").is_null())
    text += report_line("temperature", fmt::format("{:.6g}", real("temperature")));
  text += report_line("kinetic energy", fmt::format("{:.8g}", real("kinetic_energy")));
  if (is_known(summary, "rotational_temperature")) {
    text += report_line("rotation", fmt::format("temperature {:.6g}, energy {:.8g}", real("rotational_temperature"),
                                                real("rotational_energy")));
  }
  if (is_known(summary, "sleeping") && integer("sleeping") > 0)
    text += report_line("sleeping", fmt::format("{} of {}", integer("sleeping"), integer("particles")));
  for (const char* key : {"absorbed", "inserted"}) {
    if (is_known(summary, key) && integer(key) > 0) text += report_line(key, std::to_string(integer(key)));
  }
  if (!summary.at("energy_drift").is_null())
    text += report_line("energy drift", fmt::format("{:.2g}", real("energy_drift")));
  if (is_known(summary, "final_compressibility")) {
    text += report_line("final Z",
                        fmt::format("{:.3g}, the compressibility as growth ended", real("final_compressibility")));
  }
  text += averages_text(summary) + boundaries_text(summary) + obstacles_text(summary) + analysis_figures_text(summary);
  return text + report_line("state hash", summary.at("state_hash").get<std::string>());
}

}  // namespace carom
