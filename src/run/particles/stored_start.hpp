#pragma once

#include <utility>
#include <vector>

#include "results/run_parts.hpp"
#include "scenario/document.hpp"
#include "scenario/particles/particle_scenario.hpp"

// Earlier releases read some start files otherwise: the one that wrote results of format 1 misread a LAMMPS file's
// masses, for example, and those without spin ignored a file's spins. Their runs still resume, as the system that they
// began as: their checkpoints hold the particles, so the file is not needed.
namespace carom {

/// Whether this run began under format 1 from a start file in another program's format, or began without the spins that
/// its start file gives to the `wanted` scenario.
bool may_read_its_start_otherwise(const ResultContents& contents, const ParticleScenario& wanted);

/// Returns the scenario under which the run goes on, and whether the `wanted` one is longer than the stored one. The
/// two are compared in everything but the start file. Throws InputError.
std::pair<ParticleScenario, bool> resume_with_stored_start(Scenario::Document wanted,
                                                           const std::vector<RunPart>& parts);

}  // namespace carom
