#include "scenario/schema/setting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "carom/core/error.hpp"
#include "scenario/schema/keys.hpp"

namespace carom {

std::optional<Setting> Setting::find(std::string_view key) const {
  Value* entry = value_->find(key);
  return entry == nullptr ? std::nullopt : std::optional(Setting(*entry, join_path(path_, key)));
}

Setting Setting::resolve(std::string_view key, decltype(Value::data) fallback) const {
  if (!has(key)) value_->put(key, {std::move(fallback), value_->origin});
  return (*this)[key];
}

double Setting::number(std::span<const std::string> choices) const {
  if (const auto* label = value_->as<std::string>())
    return static_cast<double>(std::ranges::find(choices, *label) - choices.begin());
  return value_->number().value();
}

std::filesystem::path Setting::resolve_file(const std::filesystem::path& folder) const {
  std::filesystem::path path = (folder / text()).lexically_normal();
  if (std::error_code error; !std::filesystem::exists(path, error)) {
    refuse(fmt::format("there is no file {}. Give a path relative to the scenario", path.string()));
  }
  replace(std::filesystem::absolute(path).lexically_normal().string());
  return path;
}

std::vector<Setting> Setting::elements() const {
  std::vector<Setting> all;
  for (Value& element : std::get<Value::List>(value_->data))
    all.emplace_back(element, join_path(path_, std::to_string(all.size())));
  return all;
}

std::vector<Setting> Setting::entries() const {
  std::vector<Setting> all;
  for (Value::Entry& entry : std::get<Value::Table>(value_->data))
    all.emplace_back(entry.value, join_path(path_, entry.key));
  return all;
}

std::vector<Setting> Setting::per_axis(int dimensions) const {
  std::vector<Setting> all = elements();
  if (std::cmp_not_equal(all.size(), dimensions)) {
    refuse(fmt::format("give one entry for each of the box's {} dimensions", dimensions));
  }
  return all;
}

Vec3 Setting::vector(int dimensions) const {
  Vec3 vector{};
  const std::vector<Setting> components = per_axis(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) vector[axis] = components[axis].real();
  return vector;
}

std::array<std::int64_t, 3> Setting::counts(int dimensions) const {
  std::array<std::int64_t, 3> counts{1, 1, 1};
  const std::vector<Setting> entries = per_axis(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) counts[axis] = entries[axis].integer();
  return counts;
}

std::string Setting::place() const { return fmt::format("{}: {}", value_->origin.place(), path_); }

void Setting::refuse(std::string_view advice) const {
  constexpr std::size_t longest_shown = 80;
  const std::string shown = to_inline_toml(*value_);
  complain(
      fmt::format("is {}; {}", shown.size() > longest_shown ? shown.substr(0, longest_shown) + "..." : shown, advice));
}

void Setting::complain(std::string_view fault) const { throw InputError(fmt::format("{} {}", place(), fault)); }

}  // namespace carom
