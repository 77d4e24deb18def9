#include "scenario/stored/frame_plan_reader.hpp"

#include <algorithm>
#include <vector>

namespace carom {
namespace {

void add_frame_scales(const FittedFrame& frame, AnalysisContext& context) {
  std::vector<double> counts(context.subject.species);
  double diameters = 0;
  for (const Particle& particle : frame.particles) {
    ++counts[particle.species];
    diameters += 2 * particle.radius;
  }
  std::erase(counts, 0);
  context.rarest_species = std::ranges::min(counts);
  context.diameter = diameters / static_cast<double>(frame.particles.size());
}

}  // namespace

AnalysisPlan read_analysis_of_frames(const Setting& root, const AnalysisKind& kind, const FrameSelection& selection,
                                     const FittedFrame& first, std::size_t species, const StoredRun* run,
                                     bool obstacles_take_room) {
  const auto samples = static_cast<double>(selection.count);
  const auto seed = run != nullptr ? run->seed() : static_cast<std::uint64_t>(root["seed"].integer());
  AnalysisContext context{.subject = {.box = first.box,
                                      .particles = first.particles.size(),
                                      .species = species,
                                      .times = {.interval = selection.spacing, .are_even = true, .seed = seed},
                                      .measured_time = (samples - 1) * selection.spacing,
                                      .samples = samples,
                                      .awaits_transient = false},
                          .has_own_interval = true,
                          .has_stored_frames = true,
                          .has_radii = first.has_radii,
                          .obstacles_take_room = obstacles_take_room};
  if (first.changes_number) context.subject.most_particles = first.particles.size();
  // Another program's file does not say whether a thermostat acts, so the motion of its centre of mass is left in.
  if (run != nullptr) run->describe(selection.first, selection.last, context);
  if (root["box"].has("gravity")) context.gravity = first.box.gravity;
  context.flow.add_stage(first.box, context.gravity, context.conditions);
  context.spacing = [&first, has_gravity = context.gravity != Vec3{}] { return spacing_in(first, has_gravity); };
  add_frame_scales(first, context);
  return {&kind, kind.name, 0, context.subject, kind.read(root["analysis"][kind.name], context)};
}

}  // namespace carom
