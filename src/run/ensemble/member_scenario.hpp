#pragma once

#include <cstdint>
#include <filesystem>

#include "scenario/ensemble/ensemble_plan.hpp"
#include "scenario/particles/particle_scenario.hpp"

namespace carom {

/// Reads the scenario of one particle member. In a sweep whose members have gone on from an earlier end, it is the
/// scenario that extending that member alone gives: the defaults are those of the first `t_end`. That holds for members
/// that were added later too, so that all replicas of a point are sampled alike. Throws InputError.
ParticleScenario read_member_scenario(const EnsemblePlan& plan, std::uint64_t member,
                                      const std::filesystem::path& folder);

}  // namespace carom
