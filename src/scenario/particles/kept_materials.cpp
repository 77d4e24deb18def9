#include "scenario/particles/kept_materials.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace carom {
namespace {

/// The side of a wall, or the two species of a pair in a fixed order.
std::vector<std::string> subject_of(const Value& table, std::string_view key) {
  const Value& subject = *table.find(key);
  std::vector<std::string> names;
  for (const Value& name : subject.as<Value::List>() != nullptr ? *subject.as<Value::List>() : Value::List{subject})
    names.push_back(*name.as<std::string>());
  std::ranges::sort(names);
  return names;
}

bool overrides(const Value& table, std::string_view key) {
  for (const auto& [one, other] : {std::pair("restitution", "viscoelastic"), {"well", "steps"}}) {
    if ((key == one && table.find(other) != nullptr) || (key == other && table.find(one) != nullptr)) return true;
  }
  return table.find(key) != nullptr || table.find("temperature") != nullptr;
}

}  // namespace

Value with_kept_materials(std::string_view name, const Value& earlier, Value later) {
  constexpr std::array coefficients{"restitution", "viscoelastic", "friction", "tangential_restitution",
                                    "extra_speed", "well",         "steps"};
  const std::string subject_key = name == "wall" ? "side" : "species";
  Value::List& tables = *later.as<Value::List>();
  if (tables.empty()) return later;
  for (const Value& old : *earlier.as<Value::List>()) {
    for (const char* key : coefficients) {
      if (old.find(key) == nullptr) continue;
      auto table = std::ranges::find(tables, subject_of(old, subject_key),
                                     [&](const Value& own) { return subject_of(own, subject_key); });
      if (table == tables.end()) {
        table = tables.insert(table, {Value::Table{}, old.origin});
        table->put(subject_key, *old.find(subject_key));
      }
      if (!overrides(*table, key)) table->put(key, *old.find(key));
    }
  }
  return later;
}

}  // namespace carom
