#include "models/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "carom/core/error.hpp"
#include "models/built_in.hpp"

namespace carom::hybrid {
namespace {

struct Registry {
  Registry() {
    for (const auto make : {pendulum, bouncing_ball, stairs, price}) models.emplace_back(make());
  }

  std::mutex mutex;
  std::deque<CompiledModel> models;
};

Registry& registry() {
  static Registry the_one;
  return the_one;
}

}  // namespace

void register_model(const Model& model) {
  const std::string& name = model.definition().name;
  const std::scoped_lock lock(registry().mutex);
  const auto has_name = [&](const CompiledModel& other) { return other.definition.name == name; };
  if (name == "particles" || name == "equations" || std::ranges::any_of(registry().models, has_name)) {
    throw InputError(fmt::format("there is a model named {} already; choose another name", name));
  }
  registry().models.emplace_back(model);
}

std::vector<const CompiledModel*> all_models() {
  const std::scoped_lock lock(registry().mutex);
  std::vector<const CompiledModel*> all;
  for (const CompiledModel& model : registry().models) all.push_back(&model);
  return all;
}

const CompiledModel* find_model(std::string_view name) {
  for (const CompiledModel* model : all_models()) {
    if (model->definition.name == name) return model;
  }
  return nullptr;
}

}  // namespace carom::hybrid
