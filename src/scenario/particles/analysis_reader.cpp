#include "scenario/particles/analysis_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "scenario/particles/flow_context.hpp"
#include "scenario/particles/stage_context.hpp"
#include "scenario/schema/overrides.hpp"

namespace carom {
namespace {

Key interval_key(std::string path, std::string_view otherwise, std::string help) {
  return {.path = std::move(path),
          .lowest = 0,
          .excludes_lowest = true,
          .otherwise = otherwise,
          .follows_t_end = true,
          .help = std::move(help)};
}

Key stage_key(std::string path, std::string_view otherwise, std::string help) {
  return {.path = std::move(path),
          .type = Key::Type::integer,
          .form = Key::Form::one_or_list,
          .lowest = 0,
          .otherwise = otherwise,
          .help = std::move(help)};
}

/// One analysis in one stage, with the tables that ask for it: [analysis], or that of the stage, and the one inside it.
struct Request {
  Setting all;
  Setting own;
};

/// The tree that each stage's `set` gives its analyses. It has no entry for a stage that sets none.
std::map<std::size_t, Value> analyses_of_stages(const Setting& root, Keys keys) {
  std::map<std::size_t, Value> trees;
  for (std::size_t stage = 0; const Setting& table : root.elements_of("stage")) {
    for_stage_changes(table, [&](const std::string& path, const Value& value) {
      if (!sets_analysis(path)) return;
      apply_override(trees.try_emplace(stage, Value::Table{}, value.origin).first->second, keys, path, value);
    });
    ++stage;
  }
  for (auto& [stage, tree] : trees) conform(tree, keys);
  return trees;
}

std::vector<std::size_t> read_stage_indices(const Request& request, std::size_t stages) {
  const auto given = request.own.has("stage") ? request.own.find("stage") : request.all.find("stage");
  if (!given) return {stages - 1};
  std::vector<std::size_t> indices;
  for (const Setting& index : given->is_list() ? given->elements() : std::vector{*given}) {
    if (std::cmp_greater_equal(index.integer(), stages))
      index.refuse(fmt::format("stages count from 0, and the last is {}. Use at most that", stages - 1));
    indices.push_back(static_cast<std::size_t>(index.integer()));
  }
  if (indices.empty()) given->refuse("that names no stage. Give at least one, or leave it out for the last");
  return indices;
}

/// The stages in which an analysis is to run. What a stage sets goes before what [analysis] says of that stage.
std::map<std::size_t, Request> requests_for(const AnalysisKind& kind, const Setting& root,
                                            std::map<std::size_t, Value>& trees, std::size_t stages) {
  const auto analysis = root.find("analysis");
  std::map<std::size_t, Request> requests;
  if (analysis && analysis->has(kind.name)) {
    const Request request{*analysis, (*analysis)[kind.name]};
    for (const std::size_t stage : read_stage_indices(request, stages)) requests.emplace(stage, request);
  }
  for (auto& [stage, tree] : trees) {
    const Setting all(*tree.find("analysis"), fmt::format("stage.{}.set.analysis", stage));
    const auto own = all.find(kind.name);
    if (const auto other = own && own->has("stage") ? own->find("stage") : all.find("stage"))
      other->refuse("an analysis that a stage sets runs in that stage. Leave this out");
    if (own) requests.insert_or_assign(stage, Request{all, *own});
  }
  return requests;
}

/// Reads the interval between samples into the context.
void read_interval(const AnalysisKind& kind, const Request& request, const Setting& root, bool end_is_known,
                   AnalysisContext& context) {
  const auto shared = root.find("analysis");
  const auto given = request.all.has("interval") || !shared ? request.all.find("interval") : shared->find("interval");
  context.has_own_interval = given || request.own.has("interval");
  const Setting interval = request.own.resolve("interval", given ? given->real() : kind.usual_interval(context));
  AnalysisSubject& subject = context.subject;
  subject.times.interval = interval.real();
  const double intervals = subject.measured_time / interval.real();
  if (intervals > 1e12) interval.refuse("that makes over 1e12 samples. Use a longer interval");
  subject.samples =
      subject.times.are_even ? std::floor(intervals * (1 + 1e-14)) + 1 : std::ceil(intervals * (1 - 1e-14));
  subject.samples = std::max(std::ceil(subject.samples * (end_is_known ? 1 : 1.25)), 1.0);
}

}  // namespace

std::vector<Key> analysis_keys() {
  std::vector<Key> keys{{.path = "analysis",
                         .type = Key::Type::table,
                         .help = "An analysis runs if its table is present, even an empty one."},
                        interval_key("analysis.interval", "the measured time / 100", "Mean time between samples."),
                        stage_key("analysis.stage", "the last", "The stages in which analyses run, counted from 0.")};
  for (const AnalysisKind& kind : analysis_kinds()) {
    const std::string table = join_path("analysis", kind.name);
    keys.push_back({.path = table, .type = Key::Type::table, .help = kind.help});
    for (const Key& key : kind.keys) keys.emplace_back(key).path = join_path(table, key.path);
    if (!kind.needs.events) {
      keys.push_back(interval_key(join_path(table, "interval"), kind.usual_interval_text,
                                  "Overrides `analysis.interval` for this analysis."));
    }
    keys.push_back(stage_key(join_path(table, "stage"), "`analysis.stage`", "Overrides `analysis.stage`."));
  }
  return keys;
}

std::vector<AnalysisPlan> read_analyses(const Setting& root, Keys keys, const StartRecipe& recipe,
                                        std::span<const Stage> stages) {
  std::map<std::size_t, Value> trees = analyses_of_stages(root, keys);
  // Estimating a stage's scales takes passes over the particles, so its analyses share them.
  std::map<std::size_t, AnalysisContext> contexts;
  std::vector<AnalysisPlan> plans;
  for (const AnalysisKind& kind : analysis_kinds()) {
    const std::map<std::size_t, Request> requests = requests_for(kind, root, trees, stages.size());
    for (auto [stage, request] : requests) {
      // Defaults that come from one stage must not pass to another that shares the table.
      Value copy = request.own.value();
      if (requests.size() > 1) request.own = Setting(copy, request.own.path());
      if (!contexts.contains(stage)) {
        AnalysisContext& added = contexts.emplace(stage, context_of_stage(recipe, stages, stage)).first->second;
        add_flow(recipe, stages.first(stage + 1), added);
      }
      AnalysisContext context = contexts.at(stage);
      const Growth& growth = stages[stage].growth;
      if (!kind.needs.events) read_interval(kind, request, root, !growth.compressibility, context);
      const std::string name = stage == requests.rbegin()->first ? kind.name : name_in_stage(kind, stage);
      plans.push_back({&kind, name, stage, context.subject, kind.read(request.own, context)});
    }
  }
  return plans;
}

}  // namespace carom
