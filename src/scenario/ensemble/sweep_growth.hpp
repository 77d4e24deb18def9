#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenario/ensemble/ensemble_plan.hpp"
#include "scenario/resumption.hpp"

namespace carom {

/// A stored ensemble, as far as is needed to find its points among those of another.
struct StoredSweep {
  /// The resolved scenario, as TOML.
  std::string config;
  SweepHistory history;
  /// hash_of_row() for each row of its table, where that is known. If even the number of rows is unknown, this is
  /// empty, and the table cannot grow.
  std::vector<std::optional<std::uint64_t>> row_hashes;
};

/// The ensemble with which a stored one goes on.
struct GrownSweep {
  /// Its document has the wanted grid or table. Grid values that differ from the stored ones only by rounding keep the
  /// stored bits, since members have been run with those.
  Resumption resumption;
  SweepHistory history;
  std::uint64_t stored_points = 1;
  bool has_more_points = false;
  /// The bits in which the new rows of a table change the hash of the ensemble's input.
  std::uint64_t input_hash_change = 0;

  [[nodiscard]] bool is_larger() const {
    return has_more_points || resumption.has_more_replicas || resumption.is_longer;
  }
};

/// Does for an ensemble what resume_scenario() does, but also lets grids gain values and tables gain rows, anywhere
/// between the old ones. `plan` is that of the `wanted` document. Throws InputError, which names the key, if a stored
/// point is missing, changed or out of order, or if anything else differs.
GrownSweep grow_sweep(const Scenario::Document& wanted, const EnsemblePlan& plan, const std::string& wanted_config,
                      const StoredSweep& stored, const std::string& result);

}  // namespace carom
