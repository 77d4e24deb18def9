#include "results/analysis_settings.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

namespace carom {
namespace {

using ValuesByPath = std::map<std::string, const Value*>;

/// A stage's `set` may write a path as one dotted key or as nested tables, and this makes both look alike.
void gather_paths(const Value& value, const std::string& path, ValuesByPath& paths) {
  paths[path] = &value;
  const auto* const table = value.as<Value::Table>();
  if (table == nullptr) return;
  for (const Value::Entry& entry : *table)
    gather_paths(entry.value, path.empty() ? entry.key : path + "." + entry.key, paths);
}

/// `tree` is the scenario, or the `set` of a stage.
std::optional<AnalysisSettings> settings_in(const Value& tree, std::string_view kind, std::size_t stage) {
  ValuesByPath paths;
  gather_paths(tree, "", paths);
  const std::string table = "analysis." + std::string(kind);
  AnalysisSettings settings{stage};
  bool is_asked_for = paths.contains(table);
  for (const auto& [path, value] : paths) {
    if (!path.starts_with(table + ".")) continue;
    is_asked_for = true;
    if (const auto number = value->number()) settings.numbers[path.substr(table.size() + 1)] = *number;
  }
  return is_asked_for ? std::optional(settings) : std::nullopt;
}

std::span<const Value> one_or_list(const Value* value) {
  if (value == nullptr) return {};
  const auto* const list = value->as<Value::List>();
  return list != nullptr ? std::span(*list) : std::span(value, 1);
}

/// The last of the stages that the scenario's own [analysis] names for this kind.
std::size_t last_named_stage(const Value& scenario, std::string_view kind) {
  const Value* const all = scenario.find("analysis");
  const Value* const own = all != nullptr ? all->find(kind) : nullptr;
  if (own == nullptr) return last_stage_of(scenario);
  const Value* const given = own->find("stage") != nullptr ? own->find("stage") : all->find("stage");
  if (given == nullptr) return last_stage_of(scenario);
  std::int64_t last = 0;
  for (const Value& index : one_or_list(given)) {
    if (const auto* const whole = index.as<std::int64_t>()) last = std::max(last, *whole);
  }
  return static_cast<std::size_t>(last);
}

}  // namespace

std::optional<AnalysisSettings> settings_of_analysis(const Value& scenario, std::string_view kind) {
  std::optional<AnalysisSettings> latest = settings_in(scenario, kind, last_named_stage(scenario, kind));
  const std::span<const Value> stages = one_or_list(scenario.find("stage"));
  for (std::size_t stage = latest ? latest->stage : 0; stage < stages.size(); ++stage) {
    const Value* const changes = stages[stage].find("set");
    if (changes == nullptr) continue;
    if (const auto own = settings_in(*changes, kind, stage)) latest = own;
  }
  return latest;
}

std::size_t last_stage_of(const Value& scenario) {
  return std::max<std::size_t>(one_or_list(scenario.find("stage")).size(), 1) - 1;
}

}  // namespace carom
