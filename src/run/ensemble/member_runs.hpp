#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "run/ensemble/member_source.hpp"
#include "run/particles/particle_summary.hpp"
#include "scenario/particles/particle_scenario.hpp"

namespace carom {

/// How a member of a particle ensemble has ended. It has a summary if it is done, and otherwise a reason.
struct MemberOutcome {
  MemberStatus status = MemberStatus::done;
  std::optional<ParticleSummary> summary;
  std::vector<AnalysisResult> analyses;
  std::string reason;
};

/// What run_particle_members() needs to know about an ensemble of particles.
struct MemberRecipe {
  const EnsemblePlan& plan;
  /// Reads one member's scenario. Throws InputError.
  std::function<ParticleScenario(std::uint64_t member)> read;
  /// Throws RunError if the result has no room for a member's analyses.
  std::function<void(std::span<const AnalysisResult>)> check_room;
  /// The scheduler and the threads that each member gets.
  Execution execution;
  bool has_files = false;
};

/// Runs each of the requested members as a ParticleRun of its own. Small ones run side by side in vector lanes, where
/// the next takes the place of each that ends.
///
/// `take` gets each outcome with the member's index in the request, in any order. If the run is stopped, the members
/// that are under way leave checkpoints, and have no outcome.
void run_particle_members(const MemberRecipe& recipe, const BlockRequest& request,
                          const std::function<void(std::uint64_t index, const MemberOutcome&)>& take);

}  // namespace carom
