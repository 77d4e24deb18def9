#pragma once

#include <vector>

#include "scenario/schema/keys.hpp"

namespace carom {

/// The keys of [[obstacle]], apart from those of its material.
std::vector<Key> obstacle_keys();

}  // namespace carom
