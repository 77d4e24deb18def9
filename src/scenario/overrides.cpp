#include "scenario/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "scenario/toml_reader.hpp"

namespace carom {
namespace {

std::optional<std::size_t> as_index(std::string_view step) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(step.data(), step.data() + step.size(), index);
  return error == std::errc() && end == step.data() + step.size() ? std::optional(index) : std::nullopt;
}

void remove_rivals(Value& table, Keys keys, const Key& key) {
  std::erase_if(std::get<Value::Table>(table.data), [&](const Value::Member& member) {
    const Key* other = find_key(keys, join_path(key.parent(), member.key));
    return other != nullptr && (key.excludes == other->name() || other->excludes == key.name());
  });
}

/// The place in a scenario that a path has led to so far.
class Walk {
 public:
  Walk(Value& root, Keys keys, Origin origin) : at_(&root), keys_(keys), origin_(std::move(origin)) {}

  [[nodiscard]] Value& value() const { return *at_; }

  void step(std::string_view name) {
    if (at_->as<Value::List>() != nullptr) {
      enter_element(name);
    } else if (at_->as<Value::Table>() != nullptr) {
      enter_member(name);
    } else {
      refuse(fmt::format("{} is {} and has no part {}; set it as a whole", shown_, to_inline_toml(*at_), quote(name)));
    }
    shown_ = join_path(shown_, name);
  }

 private:
  [[noreturn]] void refuse(const std::string& fault) const {
    throw InputError(fmt::format("{}: {}", origin_.place(), fault));
  }

  void enter_element(std::string_view name) {
    auto& list = std::get<Value::List>(at_->data);
    const auto index = as_index(name);
    if (!index || *index > list.size()) {
      refuse(fmt::format("{} is a list of {} and has no entry {}; use an index from 0, as in {}.0", shown_, list.size(),
                         quote(name), shown_));
    }
    if (*index == list.size()) list.push_back({Value::Table{}, origin_});
    at_ = &list[*index];
  }

  void enter_member(std::string_view name) {
    const Key* key = find_key(keys_, join_path(key_path_, name));
    if (key == nullptr) refuse_unknown_key(keys_, key_path_, shown_, name, origin_);
    remove_rivals(*at_, keys_, *key);
    Value* member = at_->find(name);
    if (member == nullptr) {
      member = &at_->put(name, {Value::Table{}, origin_});
      if (key->form != Key::Form::one) member->data = Value::List{};
    } else if (key->form == Key::Form::list && member->as<Value::Table>() != nullptr) {
      *member = {Value::List{*member}, member->origin};
    }
    at_ = member;
    key_path_ = key->path;
  }

  Value* at_;
  Keys keys_;
  Origin origin_;
  std::string_view key_path_;
  std::string shown_;
};

}  // namespace

void apply_override(Value& root, Keys keys, std::string_view path, std::string_view text) {
  Value value = parse_typed_value(text, fmt::format("--set {}={}", path, text));
  Walk walk(root, keys, value.origin);
  for (std::size_t first = 0, end = 0; first <= path.size(); first = end + 1) {
    end = std::min(path.find('.', first), path.size());
    walk.step(path.substr(first, end - first));
  }
  walk.value() = std::move(value);
}

}  // namespace carom
