#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "carom/particles/system.hpp"

namespace carom {

/// Bonds as files hold them: each joins two particles, and has a type. Other programs keep a type's lengths in their
/// input, so only a file that Carom has written gives them.
struct FileBonds {
  struct Type {
    std::string name;
    std::optional<std::array<double, 2>> lengths;
  };
  struct Row {
    std::int32_t first;
    std::int32_t second;
    std::int32_t type;
  };

  std::vector<Type> types;
  std::vector<Row> rows;
};

/// Makes a type of each pair of lengths, and names it after them, as "0.9..1.1".
FileBonds typed_bonds(std::span<const Bond> bonds);

/// The type that has this name. It has lengths if typed_bonds() could have given the name.
FileBonds::Type bond_type_named(std::string_view name);

}  // namespace carom
