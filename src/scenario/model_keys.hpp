#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/schema/keys.hpp"

namespace carom {

inline constexpr std::string_view particle_model = "particles";

/// Returns the name of a scenario's model. Throws InputError if there is no such model.
std::string model_of(const Value& root);

/// Whether the scenario is a single run of particles, and so neither a hybrid model nor an ensemble.
inline bool is_one_particle_system(const Value& root) {
  return model_of(root) == particle_model && root.find("ensemble") == nullptr;
}

/// Returns every key that a scenario of this model may have, in the order of the key reference. A typed model has
/// a key for each parameter and variable that the scenario `root` declares.
std::vector<Key> keys_of_model(std::string_view model, const Value& root = {});

inline std::vector<Key> keys_of(const Value& root) { return keys_of_model(model_of(root), root); }

}  // namespace carom
