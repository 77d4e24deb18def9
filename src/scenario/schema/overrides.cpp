#include "scenario/schema/overrides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <vector>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "scenario/schema/sweep_table.hpp"

namespace carom {
namespace {

std::optional<std::size_t> as_index(std::string_view step) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  return error == std::errc() && end == step.data() + step.size() ? std::optional(index) : std::nullopt;
}

/// Whether a `step` into this list can only be the name of one of its tables.
bool is_entry_name(Keys keys, const Key& list, std::string_view step) {
  return list.form == Key::Form::list && !as_index(step) && find_key(keys, join_path(list.path, "name")) != nullptr &&
         find_key(keys, join_path(list.path, step)) == nullptr;
}

/// If the `path` goes through a top-level list by a name, as "obstacle.plug.active" does, this returns a path by index
/// for each table of that name. Otherwise it returns none.
std::vector<std::string> paths_by_index(Value& root, Keys keys, std::string_view path, const Origin& origin) {
  const std::size_t dot = path.find('.');
  const Key* const list = dot == std::string_view::npos ? nullptr : find_key(keys, path.substr(0, dot));
  const std::size_t end = std::min(path.find('.', dot + 1), path.size());
  const std::string_view wanted = path.substr(dot + 1, end - dot - 1);
  if (list == nullptr || !is_entry_name(keys, *list, wanted)) return {};
  std::vector<std::string> paths;
  std::set<std::string> names;
  for (std::size_t index = 0; const Value& table : root.elements_of(list->path)) {
    if (const Value* const entry = table.find("name"); entry != nullptr && entry->as<std::string>() != nullptr) {
      if (*entry->as<std::string>() == wanted)
        paths.push_back(fmt::format("{}.{}{}", list->path, index, path.substr(end)));
      if (names.size() < 20) names.insert(quote(*entry->as<std::string>()) + ", ");
    }
    ++index;
  }
  if (!paths.empty()) return paths;
  throw InputError(fmt::format("{}: no {} has the name {}; use {}{}an index from 0, as in {}.0", origin.place(),
                               list->path, quote(wanted), fmt::join(names, ""), names.empty() ? "" : "or ",
                               list->path));
}

/// Removes the entries of `table` that cannot stand beside `key`.
void remove_rivals(Value& table, Keys keys, const Key& key) {
  std::erase_if(std::get<Value::Table>(table.data), [&](const Value::Entry& entry) {
    const Key* other = find_key(keys, join_path(key.parent(), entry.key));
    return other != nullptr && (key.excludes == other->name() || other->excludes == key.name());
  });
}

/// Calls `step(name, rest)` for each name in a dotted path, until it returns false. `rest` is the path from that name
/// on.
template <class Step>
void for_steps(std::string_view path, const Step& step) {
  for (std::size_t first = 0, end = 0; first <= path.size(); first = end + 1) {
    end = std::min(path.find('.', first), path.size());
    if (!step(path.substr(first, end - first), path.substr(first))) return;
  }
}

/// Follows a path into a scenario, one name at a time, and creates the tables and lists that are missing on the way. It
/// follows the keys' declarations too, to refuse unknown names and to know where a list belongs.
class Walk {
 public:
  Walk(Value& root, Keys keys, Origin origin) : at_(&root), keys_(keys), origin_(std::move(origin)) {}

  [[nodiscard]] Value& value() const { return *at_; }

  /// A number for a declared parameter replaces its value alone, and leaves its range and its help.
  void set(Value value) const {
    const bool keeps_table = may_be_declared_ && at_->find("value") != nullptr && value.as<Value::Table>() == nullptr;
    *(keeps_table ? at_->find("value") : at_) = std::move(value);
  }

  [[nodiscard]] bool is_at_sweep() const { return is_at_sweep_ && at_->as<Value::Table>() != nullptr; }

  void step(std::string_view name) {
    // A path that goes on below a number, as "radius.uniform" does, replaces the number with a distribution.
    if (may_be_drawn_ && at_->find(name) == nullptr) *at_ = {Value::Table{}, origin_};
    if (may_be_table_ && at_->as<bool>() != nullptr) *at_ = {Value::Table{}, origin_};
    if (at_->as<Value::List>() != nullptr) {
      enter_list(name);
    } else if (at_->as<Value::Table>() != nullptr) {
      enter_table(name);
    } else {
      refuse(fmt::format("{} is {} and has no part {}; set it as a whole", shown_, to_inline_toml(*at_), quote(name)));
    }
    shown_ = join_path(shown_, name);
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    throw InputError(fmt::format("{}: {}", origin_.place(), fault));
  }

  void enter_list(std::string_view name) {
    auto& list = std::get<Value::List>(at_->data);
    const auto index = as_index(name);
    if (!index || *index > list.size()) {
      refuse(fmt::format("{} is a list of {} and has no entry {}; use an index from 0, as in {}.0", shown_, list.size(),
                         quote(name), shown_));
    }
    if (*index == list.size()) list.push_back({Value::Table{}, origin_});
    at_ = &list[*index];
  }

  void enter_table(std::string_view name) {
    if (is_open_) {
      at_ = at_->find(name) != nullptr ? at_->find(name) : &at_->put(name, {Value::Table{}, origin_});
      return;
    }
    const Key* key = find_key(keys_, join_path(key_path_, name));
    if (key == nullptr) refuse_unknown_key(keys_, key_path_, shown_, name, origin_);
    remove_rivals(*at_, keys_, *key);
    Value* entry = at_->find(name);
    if (entry == nullptr) {
      entry = &at_->put(name, {Value::Table{}, origin_});
      if (key->form != Key::Form::one) entry->data = Value::List{};
    } else if (key->form == Key::Form::list && entry->as<Value::Table>() != nullptr) {
      *entry = {Value::List{*entry}, entry->origin};
    }
    at_ = entry;
    key_path_ = key->path;
    is_at_sweep_ = key->type == Key::Type::sweep;
    may_be_drawn_ = key->may_be_drawn;
    may_be_table_ = key->may_be_table;
    may_be_declared_ = key->may_be_declared;
    is_open_ = key->is_open;
  }

  Value* at_;
  Keys keys_;
  Origin origin_;
  std::string_view key_path_;
  std::string shown_;
  bool is_at_sweep_ = false;
  bool may_be_drawn_ = false;
  bool may_be_table_ = false;
  bool may_be_declared_ = false;
  bool is_open_ = false;
};

}  // namespace

std::string full_path(Keys keys, std::string_view typed) {
  std::string path(typed);
  std::erase_if(path, [](char letter) { return letter == '"' || letter == '\''; });
  const bool is_bare = path.find('.') == std::string::npos && find_key(keys, path) == nullptr;
  if (!is_bare || find_key(keys, "parameters") == nullptr) return path;
  return (find_key(keys, "state." + path) != nullptr ? "state." : "parameters.") + path;
}

Key key_at(Keys keys, std::string_view path, const Origin& origin) {
  Key found{.type = Key::Type::table};
  std::string shown;
  for_steps(path, [&](std::string_view name, std::string_view rest) {
    if (found.path == "stage.set") {
      found = key_at(keys, rest, origin);
      return false;
    }
    if (found.is_open) {
      found = {.path = join_path(found.path, name), .type = Key::Type::mixed};
    } else if ((found.form != Key::Form::one && as_index(name)) || is_entry_name(keys, found, name)) {
      found.form = found.form == Key::Form::list_of_lists ? Key::Form::list : Key::Form::one;
    } else if (found.form != Key::Form::one ||
               (found.type != Key::Type::table && !found.may_be_drawn && !found.may_be_table)) {
      throw InputError(fmt::format("{}: {} is {} and has no part {}; name it whole{}", origin.place(), shown,
                                   found.expectation(), quote(name),
                                   found.form == Key::Form::one ? "" : ", or by an index from 0"));
    } else if (const Key* entry = find_key(keys, join_path(found.path, name))) {
      found = *entry;
    } else {
      refuse_unknown_key(keys, found.path, shown, name, origin);
    }
    shown = join_path(shown, name);
    return true;
  });
  return found;
}

void apply_override(Value& root, Keys keys, std::string_view path, Value value) {
  if (const auto paths = paths_by_index(root, keys, path, value.origin); !paths.empty()) {
    for (const std::string& each : paths) apply_override(root, keys, each, value);
    return;
  }
  Walk walk(root, keys, value.origin);
  std::string_view in_sweep;
  for_steps(path, [&](std::string_view name, std::string_view rest) {
    if (walk.is_at_sweep()) {
      in_sweep = rest;
    } else {
      walk.step(name);
    }
    return in_sweep.empty();
  });
  if (in_sweep.empty()) {
    walk.set(std::move(value));
  } else {
    flatten_sweep(walk.value());
    set_sweep_entry(walk.value(), in_sweep, std::move(value));
  }
}

}  // namespace carom
