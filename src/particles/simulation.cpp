#include "carom/particles/simulation.hpp"

#include <utility>

#include "carom/core/error.hpp"
#include "particles/particle_engine.hpp"

// The public class keeps the engine's types out of users' headers, and passes every call on.
namespace carom {

struct Simulation::Snapshot::Contents : ParticleEngine::Snapshot {};

struct Simulation::Parts {
  ParticleEngine engine;
};

Simulation::Simulation(ParticleSystem system, const Execution& execution)
    : parts_(std::make_unique<Parts>(Parts{{std::move(system), execution}})) {}

Simulation::Simulation(const Snapshot& snapshot, const Execution& execution) {
  if (!snapshot.contents_) throw InputError("the snapshot is empty; use one that Simulation::save() returned");
  parts_ = std::make_unique<Parts>(Parts{{*snapshot.contents_, execution}});
}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

Simulation::Snapshot Simulation::save() const {
  Snapshot snapshot;
  snapshot.contents_ = std::make_shared<const Snapshot::Contents>(Snapshot::Contents{parts_->engine.snapshot()});
  return snapshot;
}

bool Simulation::advance_to(double time, const std::function<bool()>& proceed) {
  return parts_->engine.advance_to(time, proceed);
}

double Simulation::time() const { return parts_->engine.time(); }
const Box& Simulation::box() const { return parts_->engine.box(); }
Bounds Simulation::bounds() const { return parts_->engine.bounds(); }
const Conditions& Simulation::conditions() const { return parts_->engine.conditions(); }
std::span<const Bond> Simulation::bonds() const { return parts_->engine.bonds(); }
std::size_t Simulation::size() const { return parts_->engine.size(); }
int Simulation::threads() const { return parts_->engine.threads(); }
double Simulation::packing_fraction() const { return parts_->engine.packing_fraction(); }
double Simulation::collapse_time() const { return parts_->engine.collapse_time(); }
double Simulation::elastic_speed() const { return parts_->engine.elastic_speed(); }
std::int64_t Simulation::collisions() const { return parts_->engine.collisions(); }
bool Simulation::is_growing() const { return parts_->engine.is_growing(); }
std::vector<Particle> Simulation::particles() const { return parts_->engine.particles(); }
void Simulation::read(std::size_t first, std::span<Particle> into) const { parts_->engine.read(first, into); }
std::vector<std::int32_t> Simulation::ids() const { return parts_->engine.labels(); }
std::vector<Vec3> Simulation::angular_velocities() const { return parts_->engine.angular_velocities(); }
std::vector<bool> Simulation::asleep() const { return parts_->engine.asleep(); }
Observables Simulation::observables() const { return parts_->engine.observables(); }
Averages Simulation::averages() const { return parts_->engine.averages(); }
std::uint64_t Simulation::state_hash() const { return parts_->engine.state_hash(); }

void Simulation::restart_averages() { parts_->engine.restart_averages(); }
void Simulation::restart_averages_after_transient() { parts_->engine.restart_averages_after_transient(); }
void Simulation::set_gravity(const Vec3& gravity) { parts_->engine.set_gravity(gravity); }
void Simulation::set_velocities(std::span<const Vec3> velocities) { parts_->engine.set_velocities(velocities); }
void Simulation::set_angular_velocities(std::span<const Vec3> angular_velocities) {
  parts_->engine.set_angular_velocities(angular_velocities);
}
void Simulation::set_conditions(const Conditions& conditions) { parts_->engine.set_conditions(conditions); }
void Simulation::grow(const Growth& growth) { parts_->engine.grow(growth); }

void Simulation::on_events(std::function<void(std::span<const Event>)> listener) {
  parts_->engine.on_events(std::move(listener));
}

}  // namespace carom
