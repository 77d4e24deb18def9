#pragma once

#include <string>

#include "results/particles/h5md_layout.hpp"
#include "scenario/particles/particle_scenario.hpp"

// What a particle run will need, before its particles are placed.
namespace carom {

/// A rough upper bound on the memory, in bytes.
double particle_memory(const ParticleScenario& scenario);

/// Throws InputError if that much memory is not available. The message begins with `place`.
void require_particle_memory(const ParticleScenario& scenario, const std::string& place);

/// Plans the result. It holds every field and tracked species that any stage asks for, in the highest precision that
/// any stage asks for. The `config` and the `scenario_hash` are left empty, since only a writer needs them.
H5mdLayout layout_of(const ParticleScenario& scenario);

/// The size of the result, in bytes. If events are stored, their number is a rough guess.
double particle_output_size(const ParticleScenario& scenario);

}  // namespace carom
