#include "formats/file_bonds.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/text/words.hpp"

namespace carom {

FileBonds typed_bonds(std::span<const Bond> bonds) {
  FileBonds typed;
  std::map<std::array<double, 2>, std::int32_t> types;
  for (const auto& [first, second, shortest, longest] : bonds) {
    const auto [type, is_new] = types.try_emplace({shortest, longest}, static_cast<std::int32_t>(types.size()));
    if (is_new) typed.types.push_back({fmt::format("{}..{}", shortest, longest), type->first});
    typed.rows.push_back({first, second, type->second});
  }
  return typed;
}

FileBonds::Type bond_type_named(std::string_view name) {
  FileBonds::Type type{std::string(name)};
  const std::size_t dots = name.find("..");
  if (dots == std::string_view::npos) return type;
  const std::optional<double> shortest = real_in(name.substr(0, dots));
  const std::optional<double> longest = real_in(name.substr(dots + 2));
  if (shortest && longest) type.lengths = {*shortest, *longest};
  return type;
}

}  // namespace carom
