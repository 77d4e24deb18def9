#pragma once

#include <string>
#include <string_view>

#include "scenario/schema/keys.hpp"

// An override sets one key of a parsed scenario by its path, as --set, a stage and an ensemble's member do.
namespace carom {

/// Completes a path as the user typed it, and drops any quotes. If the model has parameters, a bare name that is not a
/// top-level key stands for `parameters.NAME`, or for `state.NAME` if that is a key.
std::string full_path(Keys keys, std::string_view typed);

/// Returns the declaration that applies to the value at a full path. For "box.size.0" that is the key box.size, changed
/// to take one number in place of a list. Throws InputError if the path cannot exist.
Key key_at(Keys keys, std::string_view path, const Origin& origin);

/// Sets the value at a full path such as "species.0.count". An index one past the end of a list appends to the list.
/// In place of an index, a name picks all tables that have it, as in "obstacle.plug.active".
/// Throws InputError if the path cannot exist; the value itself is checked later, by conform().
void apply_override(Value& root, Keys keys, std::string_view path, Value value);

}  // namespace carom
