#include "scenario/resumption.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "carom/core/error.hpp"
#include "core/hash.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/schema/keys.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// These keys may change when a run is resumed. Input files may have moved, and their contents are compared by hash.
/// The interval between checkpoints does not affect the result.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> free_keys{
    {{"start", "file"}, {"ensemble", "table"}, {"output", "checkpoint_seconds"}}};

bool is_free(const std::string& path) {
  return path.ends_with("checkpoint_seconds") || (path.starts_with("obstacle.") && path.ends_with(".file")) ||
         std::ranges::any_of(free_keys, [&](const auto& key) { return path == join_path(key.first, key.second); });
}

std::optional<double> number_in(const Value* value) { return value != nullptr ? value->number() : std::nullopt; }

std::string difference_at(const std::string& path, const Value* here, const Value* there);

std::string table_difference(const std::string& path, const Value& here, const Value& there) {
  for (const Value* side : {&here, &there}) {
    for (const auto& [key, value] : *side->as<Value::Table>()) {
      if (std::string found = difference_at(join_path(path, key), here.find(key), there.find(key)); !found.empty())
        return found;
    }
  }
  const bool is_reordered =
      path == "ensemble.grid" && !std::ranges::equal(*here.as<Value::Table>(), *there.as<Value::Table>(), {},
                                                     &Value::Entry::key, &Value::Entry::key);
  return is_reordered ? "ensemble.grid has its keys in another order" : "";
}

std::string list_difference(const std::string& path, const Value::List& here, const Value::List& there) {
  std::string found;
  for (std::size_t at = 0; at < here.size() && found.empty(); ++at)
    found = difference_at(join_path(path, std::to_string(at)), &here[at], &there[at]);
  return found;
}

std::string difference_at(const std::string& path, const Value* here, const Value* there) {
  if (here != nullptr && there != nullptr) {
    if (is_free(path)) return "";
    if (here->as<Value::Table>() != nullptr && there->as<Value::Table>() != nullptr)
      return table_difference(path, *here, *there);
    const auto* list = here->as<Value::List>();
    if (const auto* other = there->as<Value::List>();
        list != nullptr && other != nullptr && list->size() == other->size()) {
      return list_difference(path, *list, *other);
    }
    const bool is_same_number =
        here->data.index() != there->data.index() && number_in(here) && number_in(here) == number_in(there);
    if (is_same_number || to_inline_toml(*here) == to_inline_toml(*there)) return "";
  }
  // If only one side has a table, naming its first entry tells the user more than showing the whole table.
  const Value empty{Value::Table{}};
  if (const Value* only = here != nullptr ? here : there; (here == nullptr || there == nullptr) &&
                                                          only->as<Value::Table>() != nullptr &&
                                                          !only->as<Value::Table>()->empty()) {
    return table_difference(path, here != nullptr ? *here : empty, there != nullptr ? *there : empty);
  }
  const auto shown = [](const Value* value) {
    return value != nullptr ? to_inline_toml(*value).substr(0, 80) : "absent";
  };
  return fmt::format("{} is {} here, and {} there", path, shown(here), shown(there));
}

void add_to_hash(Hasher& hasher, const std::string& path, const Value& value) {
  if (is_free(path) || path == "t_end") return;
  if (const auto* table = value.as<Value::Table>()) {
    std::vector<const Value::Entry*> entries;
    for (const Value::Entry& entry : *table) entries.push_back(&entry);
    std::ranges::sort(entries, {}, &Value::Entry::key);
    for (const Value::Entry* entry : entries) add_to_hash(hasher, join_path(path, entry->key), entry->value);
  } else if (const auto* list = value.as<Value::List>()) {
    for (const Value& element : *list) add_to_hash(hasher, path, element);
  } else {
    hasher.add_text(path);
    hasher.add_text(to_inline_toml(value));
  }
}

template <class Tree>
Tree* find_path(Tree& root, std::string_view path) {
  const std::size_t dot = path.find('.');
  Tree* const entry = root.find(path.substr(0, dot));
  return entry == nullptr || dot == std::string_view::npos ? entry : find_path(*entry, path.substr(dot + 1));
}

/// Unless the user wrote them, the keys whose defaults depend on t_end keep the values that the first t_end gave.
/// Returns the Resumption's `crowding`.
double keep_first_defaults(const Value& written, const Value& stored, Value& resolved) {
  double crowding = 1;
  for (const Key& key : keys_of(resolved)) {
    if (!key.follows_t_end) continue;
    const std::string& path = key.path;
    const bool is_shared = path.starts_with("analysis") && path.ends_with("interval");
    const bool is_given =
        find_path(written, path) != nullptr || (is_shared && find_path(written, "analysis.interval") != nullptr);
    if (is_given || find_path(resolved, path) == nullptr) continue;
    if (const Value* const first = find_path(stored, path)) {
      if (const double kept = first->number().value_or(0); kept > 0 && path.ends_with("interval"))
        crowding = std::max(crowding, find_path(resolved, path)->number().value_or(0) / kept);
      *find_path(resolved, path) = *first;
    } else if (path.starts_with("analysis")) {
      // The run began with lags of whole intervals, and keeps them.
      find_path(resolved, key.parent())->remove({key.name()});
    }
  }
  return crowding;
}

/// Format 1 wrote these defaults into every stored scenario. They are added to `resolved`, so that they do not count as
/// differences.
void keep_presets_of_format_1(const Value& stored, Value& resolved) {
  const auto keep = [](const Value* from, Value* to, std::string_view key, double preset) {
    if (from != nullptr && to != nullptr && to->find(key) == nullptr && number_in(from->find(key)) == preset)
      to->put(key, *from->find(key));
  };
  keep(&stored, &resolved, "measure_from", 0);
  keep(stored.find("thermostat"), resolved.find("thermostat"), "rate", 1);
  // The release that wrote format 1 did not read a LAMMPS file's Masses, and gave every species the default mass.
  const Value* const tables = stored.find("species");
  const auto* const list = tables != nullptr ? tables->as<Value::List>() : nullptr;
  const std::span<Value> wanted = resolved.elements_of("species");
  for (std::size_t at = 0; list != nullptr && at < std::min(list->size(), wanted.size()); ++at) {
    if (wanted[at].find("density") == nullptr) keep(&(*list)[at], &wanted[at], "mass", 1);
  }
}

/// Copies `key` from the table `wanted` to the table `stored` if the wanted number is larger, and returns whether it
/// did. `otherwise` stands for the stored number if the key is absent there.
bool raise_to(std::string_view key, const Value* wanted, Value* stored, std::optional<double> otherwise) {
  if (wanted == nullptr || stored == nullptr) return false;
  const std::optional<double> old = stored->find(key) != nullptr ? number_in(stored->find(key)) : otherwise;
  if (!old || !(number_in(wanted->find(key)) > old)) return false;
  stored->put(key, *wanted->find(key));
  return true;
}

}  // namespace

std::string first_difference(const Value& here, const Value& there) {
  // These two keys decide which others there are, so a difference in them is reported first.
  for (const char* key : {"model", "ensemble"}) {
    if (here.find(key) == nullptr && there.find(key) == nullptr) continue;
    if (std::string found = difference_at(key, here.find(key), there.find(key)); !found.empty()) return found;
  }
  return difference_at("", &here, &there);
}

std::uint64_t fingerprint_of(const Value& resolved) {
  Hasher hasher;
  add_to_hash(hasher, "", resolved);
  return hasher.value();
}

Resumption resume_scenario(const Scenario::Document& wanted, const std::string& wanted_config,
                           const std::string& config, const std::string& result) {
  Value resolved = parse_toml(wanted_config, wanted.name);
  Resumption resumption{{wanted.name, wanted.file, parse_toml(config, result), {}, wanted.defaults}};
  Value& stored = resumption.document.root;

  resumption.crowding = keep_first_defaults(wanted.root, stored, resolved);
  if (wanted.defaults == Defaults::of_format_1) keep_presets_of_format_1(stored, resolved);
  resumption.is_longer = raise_to("t_end", &resolved, &stored, std::nullopt);
  resumption.has_more_replicas = raise_to("replicas", resolved.find("ensemble"), stored.find("ensemble"), 1);
  if (const std::string difference = first_difference(resolved, stored); !difference.empty()) {
    throw InputError(
        fmt::format("cannot resume {}: {}; only t_end and an ensemble's replicas, grid values and table rows may grow. "
                    "Undo the change, or choose another name with -o",
                    result, difference));
  }

  for (const auto& [table, key] : free_keys) {
    const Value* const given = resolved.find(table) != nullptr ? resolved.find(table)->find(key) : nullptr;
    if (given != nullptr && stored.find(table) != nullptr) stored.find(table)->put(key, *given);
  }
  // Both have the same obstacles, or a difference would have been found.
  for (std::size_t at = 0; const Value& obstacle : resolved.elements_of("obstacle")) {
    if (const Value* const file = obstacle.find("file")) stored.elements_of("obstacle")[at].put("file", *file);
    ++at;
  }
  return resumption;
}

}  // namespace carom
