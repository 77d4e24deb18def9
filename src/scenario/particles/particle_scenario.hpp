#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "analysis/analysis_plan.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/particles/stage_reader.hpp"
#include "scenario/particles/start_reader.hpp"

namespace carom {

/// A particle scenario that has been checked, as far as that is possible without placing the particles. Placing can
/// take long, so a run can be sized and refused from this alone.
struct ParticleScenario {
  /// Its recipe has the gravity and the conditions of the first stage.
  Start start;
  /// There is at least one. A scenario with `t_end` has exactly one.
  std::vector<Stage> stages;
  /// Whether it was written with [[stage]] tables. Otherwise it has a `t_end`, which a resumed run may raise.
  bool has_stages = false;
  std::vector<AnalysisPlan> analyses;
  /// The scenario with the overrides and the defaults filled in. Its seed is out of date if the recipe's has been
  /// changed.
  std::shared_ptr<const Value> tree;

  /// Whether balls turn or may sleep in any stage.
  [[nodiscard]] bool has_spin() const;
  [[nodiscard]] bool has_sleep() const;

  /// The scenario as TOML. Running that gives the same result.
  [[nodiscard]] std::string resolved() const;
  /// A hash that is the same for every scenario that can use this one's checkpoints.
  [[nodiscard]] std::uint64_t fingerprint() const;
};

/// File paths in the `tree` are relative to `folder`. `arrays` is as for read_start(). Listing the model's `keys` takes
/// as long as the rest, so a caller that reads many scenarios keeps them. Throws InputError.
ParticleScenario read_particle_scenario(Value tree, const std::filesystem::path& folder, Defaults defaults,
                                        StartFile* arrays = nullptr, Keys keys = keys_of_model(particle_model));

/// Reads the stages and the analyses anew, from a resolved `tree` that is known to describe the same start. A resumed
/// run thus takes over the stored times of frames and samples without reading a start file twice. Throws InputError.
void reread_with_same_start(Value tree, ParticleScenario& scenario);

/// Refuses copies of a system that would all move alike, because the start gives the velocities and nothing is drawn
/// later. `copies` is the key that asks for them, which the InputError names.
void refuse_identical_copies(const ParticleScenario& scenario, const Setting& copies);

}  // namespace carom
