#include "carom/scenario/scenario.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/text/text_file.hpp"
#include "scenario/document.hpp"
#include "scenario/embedded.hpp"
#include "scenario/hybrid/hybrid_scenario.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/particles/particle_scenario.hpp"
#include "scenario/schema/key_reference.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

const EmbeddedFile* embedded_named(std::string_view name) {
  const auto plain = [](char letter) { return letter == '-' ? '_' : letter; };
  for (const EmbeddedFile& file : embedded_scenarios()) {
    if (std::ranges::equal(file.name, name, {}, plain, plain)) return &file;
  }
  return nullptr;
}

const EmbeddedFile& find_embedded(std::string_view name, std::string_view sought) {
  if (const EmbeddedFile* const file = embedded_named(name)) return *file;
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_scenarios()) names.emplace_back(file.name);
  const auto nearest = nearest_word(name, names);
  throw InputError(fmt::format("there is no {} named \"{}\"; {}", sought, name,
                               nearest ? fmt::format("did you mean {}?", *nearest)
                                       : fmt::format("the built-in ones are {}", fmt::join(names, ", "))));
}

/// The first line of a built-in scenario is a comment that describes it.
BuiltInScenario describe(const EmbeddedFile& file) {
  const std::string name(file.name);
  const Value root = parse_toml(file.text, name);
  return {.name = name,
          .description = std::string(trim(file.text.substr(1, file.text.find('\n') - 1))),
          .text = fmt::format("{}\n{}", file.text, unused_keys_comment(keys_of(root), root))};
}

}  // namespace

Scenario::Scenario(Document document) : document_(std::make_shared<const Document>(std::move(document))) {}

Scenario Scenario::load(const std::string& path_or_name) {
  const std::filesystem::path path = path_or_name;
  // A folder of results may well share a built-in scenario's name.
  if (std::error_code error; std::filesystem::exists(path, error) && !std::filesystem::is_directory(path, error)) {
    return Scenario({path.stem().string(), path, parse_toml(read_text_file(path, max_scenario_bytes), path_or_name)});
  }
  const EmbeddedFile& file = find_embedded(path_or_name, "scenario file or built-in scenario");
  return Scenario({path_or_name, std::nullopt, parse_toml(file.text, path_or_name)});
}

Scenario Scenario::parse(std::string_view toml) {
  return Scenario({"scenario", std::nullopt, parse_toml(toml, "scenario")});
}

Scenario Scenario::with(std::string_view key, std::string_view value) const {
  Document changed = *document_;
  // keys_of() would refuse an unknown model, and it must be possible to correct one.
  const std::vector<Key> keys = key == "model" ? keys_of_model(particle_model) : keys_of(changed.root);
  Value typed = parse_typed_value(value, fmt::format("--set {}={}", key, value));
  const Document::Override& added =
      changed.overrides.emplace_back(Document::Override{full_path(keys, key), typed.origin});
  apply_override(changed.root, keys, added.path, std::move(typed));
  return Scenario(std::move(changed));
}

ParticleSystem Scenario::particle_system() const {
  if (!is_one_particle_system(document_->root)) {
    throw InputError(
        fmt::format("{} is not one system of particles; give it to run()", document_->root.origin.place()));
  }
  return make_start(read_particle_scenario(document_->root, document_->folder(), document_->defaults).start.recipe);
}

std::vector<BuiltInScenario> built_in_scenarios() {
  std::vector<BuiltInScenario> all;
  std::ranges::transform(embedded_scenarios(), std::back_inserter(all), describe);
  return all;
}

BuiltInScenario built_in_scenario(std::string_view name) { return describe(find_embedded(name, "built-in scenario")); }

std::string scenario_key_reference(std::string_view model) {
  const bool is_model = model == particle_model || is_known_hybrid_model(model);
  if (std::error_code error; !is_model && (std::filesystem::exists(model, error) || embedded_named(model) != nullptr))
    return key_reference(keys_of(Scenario::load(std::string(model)).document().root));
  Value root{Value::Table{}};
  root.put("model", {std::string(model), {std::make_shared<const std::string>("keys")}});
  return key_reference(keys_of(root));
}

}  // namespace carom
