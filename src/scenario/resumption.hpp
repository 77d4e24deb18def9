#pragma once

#include <cstdint>
#include <string>

#include "scenario/document.hpp"

namespace carom {

struct Resumption {
  /// The stored scenario, with its defaults as they were first resolved, and the wanted end and replicas.
  Scenario::Document document;
  bool is_longer = false;
  bool has_more_replicas = false;
};

/// Throws InputError, naming the key, if `wanted` differs in anything else from the `config` that `result` holds.
/// `wanted_config` is `wanted` with its defaults.
Resumption resume_scenario(const Scenario::Document& wanted, const std::string& wanted_config,
                           const std::string& config, const std::string& result);

/// The first key in which two resolved scenarios differ, and both its values; empty if there is none.
std::string first_difference(const Value& here, const Value& there);

/// Of a resolved scenario, less its `t_end` and the keys that have no bearing on the result.
std::uint64_t fingerprint_of(const Value& resolved);

}  // namespace carom
