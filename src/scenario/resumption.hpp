#pragma once

#include <cstdint>
#include <string>

#include "scenario/document.hpp"

namespace carom {

/// The scenario with which a stored run goes on. It is built from the stored scenario, not from the one given now, so
/// that defaults which depended on the first `t_end` keep their values. The flags say what the user has extended.
struct Resumption {
  /// The stored scenario, with the newly wanted `t_end`, replicas, file paths and checkpoint interval.
  Scenario::Document document;
  bool is_longer = false;
  bool has_more_replicas = false;
  /// The largest ratio of a default interval in the wanted scenario to the one that is kept in its place.
  double crowding = 1;
};

/// Compares the `wanted` scenario with `config`, the resolved scenario that is stored in the file called `result`.
/// `wanted_config` is the wanted scenario with its defaults filled in. Throws InputError, which names the key, if the
/// two differ in more than a resumed run may change.
Resumption resume_scenario(const Scenario::Document& wanted, const std::string& wanted_config,
                           const std::string& config, const std::string& result);

/// Describes the first key in which two resolved scenarios differ, with both values. Returns "" if there is none.
std::string first_difference(const Value& here, const Value& there);

/// Hashes a resolved scenario, leaving out `t_end` and the keys that have no bearing on the result.
std::uint64_t fingerprint_of(const Value& resolved);

}  // namespace carom
