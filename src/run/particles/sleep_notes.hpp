#pragma once

#include <string>
#include <vector>

#include "particles/particle_engine.hpp"
#include "scenario/particles/particle_scenario.hpp"

// The notes about sleep, which single runs and ensembles share. They hold no figures, so a note that is told during a
// run has the same text in the summary, and is not told twice.
namespace carom {

inline constexpr const char* note_on_resting_contacts =
    "most collisions are those of balls at rest; collisions.sleep = true lets such balls stand still, which is much "
    "faster, but leaves pressures and forces undefined";

inline constexpr const char* note_on_sleepers =
    "pressures and forces are left out where a ball has slept in the measured time, because sleepers pass no force on; "
    "to measure them, use a last stage with collisions.sleep = false";

inline constexpr const char* note_on_idle_sleep =
    "collisions.sleep has no effect: balls sleep only under gravity, and not while a thermostat or a growth acts";

/// Whether most of `all` collisions were resting contacts, which are those that the collapse guard has changed. It is
/// false if they were too few to cost any time.
bool is_mostly_at_rest(double guarded, double all);

/// Whether sleep is off although it could act. It cannot on a floor that vibrates or is thermal.
bool forgoes_sleep(const Vec3& gravity, const Conditions& conditions, bool grows);

/// Whether the run so far is mostly at rest, forgoes sleep now, and has not had it turned off for a measurement.
bool would_gain_from_sleep(const ParticleEngine& engine);

/// The same, once that has cost about a second. A run may begin at rest and then get going, so a note during the run
/// needs more evidence than one at its end. This is quick enough to call after every step.
bool is_slow_without_sleep(const ParticleEngine& engine);

/// Whether a ball may fall asleep in any stage.
bool sleep_can_act(const ParticleScenario& scenario);

/// The notes that are known before any particle is placed: those from reading, and that on sleep which cannot act.
std::vector<std::string> notes_before_run(const ParticleScenario& scenario);

}  // namespace carom
