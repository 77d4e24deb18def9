#include "scenario/hybrid/hybrid_keys.hpp"

#include <fmt/format.h>

#include "equations/reading/typed_keys.hpp"
#include "hybrid/integrator.hpp"
#include "models/registry.hpp"

namespace carom {
namespace {

Key parameter_key(const hybrid::ParameterDefinition& parameter) {
  using enum Key::Type;
  const hybrid::Range& range = parameter.range;
  Key key{.path = "parameters." + parameter.name, .help = parameter.help};
  if (parameter.labels.empty()) {
    key.type = range.whole ? integer : real;
    key.lowest = range.lowest;
    key.highest = range.highest;
    key.excludes_lowest = range.excludes_lowest;
    key.excludes_highest = range.excludes_highest;
    key.preset = range.whole ? fmt::format("{:.0f}", parameter.preset) : to_inline_toml({parameter.preset});
  } else {
    key.type = text;
    key.choices = parameter.labels;
    key.preset = to_inline_toml({parameter.labels.front()});
  }
  return key;
}

std::vector<Key> parameter_keys(const hybrid::CompiledModel& model) {
  std::vector<Key> keys{{.path = "parameters",
                         .type = Key::Type::table,
                         .preset = "{}",
                         .help = "The model's parameters. `--set` and ensembles may leave out the prefix."}};
  for (const hybrid::ParameterDefinition& parameter : model.definition.parameters)
    keys.push_back(parameter_key(parameter));
  return keys;
}

}  // namespace

// clang-format off
std::vector<Key> hybrid_keys(std::string_view model, const Value& root) {
  using enum Key::Type;
  const hybrid::Integration usual;
  std::vector<Key> keys{
      {.path = "tolerance", .lowest = 1e-18, .highest = 1e-2, .preset = fmt::to_string(usual.tolerance),
       .help = "The error allowed in each step."},
      {.path = "max_events", .type = integer, .lowest = 0, .preset = fmt::to_string(usual.max_events),
       .help = "A member with more events fails."},
      {.path = "max_steps", .type = integer, .lowest = 1, .highest = 1e15, .preset = fmt::to_string(usual.max_steps),
       .help = "A member that needs more steps fails."}};
  const hybrid::CompiledModel* const registered = hybrid::find_model(model);
  const std::vector<Key> own = registered != nullptr ? parameter_keys(*registered) : equations::typed_keys(root);
  keys.insert(keys.end(), own.begin(), own.end());
  keys.insert(keys.end(), {
      {.path = "output", .type = table, .preset = "{}",
       .help = "What is kept beside the final values."},
      {.path = "output.frame_interval", .lowest = 0, .otherwise = "`t_end` / 1000 for one member, else no frames",
       .follows_t_end = true, .excludes = "frame_times",
       .help = "Time between frames; 0 gives the first and last only."},
      {.path = "output.frame_times", .form = Key::Form::list, .lowest = 0,
       .help = "The times of the frames, instead of an interval."},
      {.path = "output.events", .type = flag, .otherwise = "`true` for one member",
       .help = "Stores the time and kind of every event."}});
  return keys;
}
// clang-format on

}  // namespace carom
