#include "run/particle_course.hpp"

#include <fmt/format.h>

#include <utility>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/stopwatch.hpp"
#include "run/particle_summary.hpp"

namespace carom {
namespace {

H5mdLayout layout_of(const ParticleScenario& scenario) {
  H5mdLayout layout{.fields = scenario.fields, .planned_frames = scenario.frames.count(), .config = scenario.resolved};
  for (const SpeciesRecipe& kind : scenario.start.recipe.species) layout.species_names.push_back(kind.name);
  return layout;
}

}  // namespace

double particle_memory(const ParticleScenario& scenario) { return 3e7 + 450 * scenario.start.recipe.particle_count(); }

void require_particle_memory(const ParticleScenario& scenario, const std::string& place) {
  require_memory(particle_memory(scenario),
                 fmt::format("{}: {:.0f} particles need", place, scenario.start.recipe.particle_count()), "use fewer");
}

double particle_output_size(const ParticleScenario& scenario) {
  return h5md_size(scenario.fields, scenario.start.recipe.particle_count(),
                   static_cast<double>(scenario.frames.count()));
}

ParticleCourse::ParticleCourse(ParticleScenario scenario, const Execution& execution)
    : scenario_(std::move(scenario)),
      layout_(layout_of(scenario_)),
      simulation_(make_start(std::move(scenario_.start.recipe)), execution) {}

ParticleCourse::~ParticleCourse() {
  with_writer([&](H5mdWriter& /*writer*/) { writer_.reset(); });
}

void ParticleCourse::record_to(const std::filesystem::path& path) {
  const hdf5::Lock lock;
  writer_.emplace(path, simulation_, layout_);
  writer_->write_frame();
  writer_->commit();
}

Json ParticleCourse::run(const std::function<void()>& on_step) {
  try {
    run_frames([&] {
      with_writer([](H5mdWriter& writer) { writer.commit_if_due(); });
      on_step();
      return true;
    });
  } catch (const RunError&) {
    with_writer([](H5mdWriter& writer) { writer.commit(); });
    throw;
  }
  Json summary = summarise(simulation_);
  with_writer([&](H5mdWriter& writer) { writer.finish(to_text(summary)); });
  return summary;
}

void ParticleCourse::run_frames(const std::function<bool()>& proceed) {
  proceed();
  Stopwatch measuring;
  std::int64_t unmeasured_collisions = 0;
  const std::uint64_t frames = scenario_.frames.count();
  for (std::uint64_t frame = writer_ ? 1 : frames - 1; frame < frames && frame > 0; ++frame) {
    const double time = scenario_.frames.time_of(frame);
    if (simulation_.time() < scenario_.measure_from && scenario_.measure_from <= time) {
      simulation_.advance_to(scenario_.measure_from, proceed);
      simulation_.restart_averages();
      unmeasured_collisions = simulation_.collisions();
      measuring = {};
    }
    simulation_.advance_to(time, proceed);
    with_writer([](H5mdWriter& writer) { writer.write_frame(); });
  }
  collisions_per_second_ = static_cast<double>(simulation_.collisions() - unmeasured_collisions) / measuring.seconds();
}

}  // namespace carom
