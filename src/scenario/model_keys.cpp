#include "scenario/model_keys.hpp"

#include <fmt/format.h>

#include "carom/core/error.hpp"
#include "equations/typed_model.hpp"
#include "models/registry.hpp"
#include "scenario/ensemble/ensemble_keys.hpp"
#include "scenario/hybrid/hybrid_keys.hpp"
#include "scenario/particles/particle_keys.hpp"

namespace carom {
namespace {

Key model_key() {
  Key key{
      .path = "model", .type = Key::Type::text, .choices = {std::string(particle_model)}, .preset = R"("particles")"};
  for (const hybrid::CompiledModel* model : hybrid::all_models()) key.choices.push_back(model->definition.name);
  key.choices.emplace_back(equations::typed_model_name);
  key.help = "What is simulated.";
  return key;
}

}  // namespace

std::string model_of(const Value& root) {
  const Value* const written = root.find("model");
  if (written == nullptr && root.find("state") != nullptr) {
    throw InputError(fmt::format(R"({}: [state] belongs to a typed model; add model = "{}" at the top)",
                                 root.find("state")->origin.place(), equations::typed_model_name));
  }
  if (written == nullptr) return std::string(particle_model);
  Value name = *written;
  conform_value(name, {}, model_key(), "model");
  return std::get<std::string>(name.data);
}

std::vector<Key> keys_of_model(std::string_view model, const Value& root) {
  std::vector<Key> keys{
      model_key(),
      {.path = "t_end", .lowest = 0, .required = true, .help = "The run goes from time 0 to this."},
      {.path = "seed", .type = Key::Type::integer, .lowest = 0, .preset = "1", .help = "Fixes every random draw."}};
  const auto append = [&](Keys more) { keys.insert(keys.end(), more.begin(), more.end()); };
  if (model != particle_model) {
    append(hybrid_keys(model, root));
  } else {
    Key& t_end = keys[1];
    t_end.required = false;
    t_end.otherwise = "required, unless there are stages";
    t_end.excludes = "stage";
    append(particle_keys());
  }
  append(ensemble_keys());
  return keys;
}

}  // namespace carom
