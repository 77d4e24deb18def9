#include "viewer/rerun.hpp"

#include "viewer/page.hpp"

namespace carom::viewer {

hybrid::Results::Columns outputs_at(std::span<const double> times, const hybrid::CompiledModel& model,
                                    hybrid::Integration integration, const hybrid::Members& member) {
  if (times.empty()) return hybrid::Results::Columns(model.definition.outputs.size());
  integration.frame_times = times;
  integration.keep_events = false;
  return hybrid::integrate(model, integration, member).frames;
}

Json drawing_json(const equations::Drawing& drawing) {
  Json json{
      {"variables", drawing.variables}, {"modes", drawing.modes}, {"arrows", Json::array()}, {"shapes", Json::array()}};
  for (const auto& [name, trigger, from, to, stops] : drawing.arrows) {
    json["arrows"].push_back({{"name", name},
                              {"trigger", shortened(trigger, 200)},
                              {"from", from},
                              {"to", to ? Json(*to) : Json()},
                              {"stops", stops}});
  }
  for (const auto& [kind, colour, has_trail, outputs] : drawing.shapes) {
    json["shapes"].push_back({{"kind", kind}, {"colour", colour}, {"hasTrail", has_trail}, {"outputs", outputs}});
  }
  return json;
}

}  // namespace carom::viewer
