#include "scenario/stored/frame_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "analysis/analysis_list.hpp"
#include "carom/core/error.hpp"
#include "scenario/model_keys.hpp"

namespace carom {
namespace {

void refuse_other_keys(const Setting& table, std::initializer_list<std::string_view> allowed) {
  const auto* const entries = table.value().as<Value::Table>();
  if (entries == nullptr) return;
  for (const Value::Entry& entry : *entries) {
    if (std::ranges::count(allowed, entry.key) > 0) continue;
    table[entry.key].complain(fmt::format("has no effect on stored frames; leave it out. Here, carom analyse takes {}",
                                          fmt::join(allowed, ", ")));
  }
}

bool needs_engine(const AnalysisKind& kind) { return kind.needs.fluxes || kind.needs.events; }

}  // namespace

Value conform_frame_keys(Value tree, const std::filesystem::path& file) {
  tree.origin = {std::make_shared<const std::string>(file.string())};
  const Setting root(tree, "");
  refuse_other_keys(root, {"analysis", "measure_from", "box", "species", "start", "collisions", "seed"});
  if (root.has("collisions")) refuse_other_keys(root["collisions"], {"contact"});
  if (root.has("start")) refuse_other_keys(root["start"], {"origin", "frame", "wrap"});
  conform(tree, keys_of_model(particle_model));
  for (const Setting& table : root.elements_of("species")) {
    refuse_other_keys(table, {"name", "count", "radius", "mass", "density"});
    if (const auto radius = table.find("radius"); radius && !radius->value().number())
      radius->refuse("drawn radii would not be those of the file's particles. Give one number");
  }
  if (const auto rate = root["box"].find("shear_rate"))
    rate->refuse("only a result of Carom can be sheared, and it knows its rate. Leave it out");
  if (const auto wrap = root["start"].find("wrap"); wrap && !wrap->flag())
    wrap->refuse("analyses take positions within the box, and keep count of the crossings. Leave it out");

  tree.remove({"output"});
  tree.find("collisions")->remove({"restitution", "wall_restitution"});
  root["start"].resolve("file", std::filesystem::absolute(file).lexically_normal().string());
  return tree;
}

std::vector<const AnalysisKind*> analyses_asked_of_frames(const Setting& root) {
  std::vector<const AnalysisKind*> asked;
  std::vector<std::string> possible;
  const auto tables = root.find("analysis");
  for (const AnalysisKind& kind : analysis_kinds()) {
    if (!needs_engine(kind)) possible.push_back(kind.name);
    if (!tables || !tables->has(kind.name)) continue;
    if (needs_engine(kind)) {
      (*tables)[kind.name].complain(
          fmt::format("needs every collision, which frames do not hold; measure it in a run, with carom run SCENARIO "
                      "--set analysis.{}={{}}. That run can begin from this file, as its start.file",
                      kind.name));
    }
    asked.push_back(&kind);
  }
  if (asked.empty()) {
    throw InputError(fmt::format("no analysis is asked for; add --set analysis.NAME={{}}, where NAME is one of {}",
                                 fmt::join(possible, ", ")));
  }
  return asked;
}

}  // namespace carom
