#include "scenario/particle_scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scenario/model_keys.hpp"

namespace carom {
namespace {

FrameFields read_fields(const Setting& output) {
  const std::vector<Setting> listed = output["fields"].elements();
  const auto has = [&](std::string_view name) { return std::ranges::count(listed, name, &Setting::text) > 0; };
  if (has("image") && !has("position")) output["fields"].refuse(R"(images mean nothing alone. Add "position")");
  return {.position = has("position"),
          .velocity = has("velocity"),
          .image = has("image"),
          .single_precision = output["precision"].text() == "single"};
}

double default_interval(double t_end, double frame_bytes) {
  const double intervals = std::min(std::floor(1e9 / frame_bytes) - 1, 100.0);
  return intervals > 1 ? t_end / intervals : 0;
}

}  // namespace

ParticleScenario read_particle_scenario(Value tree, const std::filesystem::path& folder) {
  conform(tree, keys_of_model(particle_model));
  const Setting root(tree, "");

  const double t_end = root["t_end"].real();
  const double measure_from = root["measure_from"].real();
  if (measure_from > t_end) root["measure_from"].refuse(fmt::format("use a time from 0 to t_end, which is {}", t_end));

  Start start = read_start(root, folder);
  const FrameFields fields = read_fields(root["output"]);
  FramePlan frames(root["output"], t_end, default_interval(t_end, fields.frame_bytes(start.recipe.particle_count())));
  return {t_end, measure_from, std::move(start), fields, std::move(frames), to_toml(tree)};
}

}  // namespace carom
