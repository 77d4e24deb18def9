#include "run/particles/analysis_sampler.hpp"

#include <algorithm>
#include <utility>

namespace carom {

AnalysisSampler::AnalysisSampler(std::span<const AnalysisPlan> plans) {
  for (const AnalysisPlan& plan : plans) entries_.push_back({plan, plan.make()});
}

double AnalysisSampler::Entry::next_time(const StagedRun& run) const {
  if (!is_active(run)) return never;
  const Stage& stage = run.stage();
  const double time = stage.measure_from.value_or(0) + analysis->next_time();
  // A sample that only rounding has pushed beyond the end is taken at the end.
  return time > stage.duration && time * (1 - 1e-14) <= stage.duration ? stage.duration : time;
}

void AnalysisSampler::begin_stage(StagedRun& /*run*/) { copied_at_.reset(); }

Fluxes AnalysisSampler::wanted_fluxes(const StagedRun& run) const {
  const auto needs = [&](const Entry& entry) { return entry.is_active(run) && entry.plan.kind->needs.fluxes; };
  return std::ranges::any_of(entries_, needs) ? Fluxes::momentum_and_energy : Fluxes::none;
}

bool AnalysisSampler::wants_events(const StagedRun& run) const {
  return std::ranges::any_of(entries_,
                             [&](const Entry& entry) { return entry.is_active(run) && entry.plan.kind->needs.events; });
}

void AnalysisSampler::on_events(std::span<const Event> events, const StagedRun& run) {
  for (const Entry& entry : entries_) {
    if (entry.is_active(run)) entry.analysis->on_events(events);
  }
}

double AnalysisSampler::next_pause(const StagedRun& run) const {
  double next = never;
  for (const Entry& entry : entries_) next = std::min(next, entry.next_time(run));
  return next;
}

bool AnalysisSampler::sample(Analysis& analysis, double time, StagedRun& run) {
  const ParticleEngine& engine = run.engine();
  const auto particles = [&] {
    if (std::exchange(copied_at_, run.time()) != run.time()) {
      particles_.resize(engine.size());
      engine.read(0, particles_);
    }
    return std::span<const Particle>(particles_);
  };
  const State& state = engine.state();
  const BoxGeometry geometry = geometry_now(state);
  Snapshot snapshot{time,
                    engine.time(),
                    geometry,
                    engine.bounds(),
                    &state,
                    particles,
                    engine.workers(),
                    [&] { return run.may_go_on(); },
                    state.conditions.shear_rate,
                    run.position().stage};
  snapshot.bonds = engine.bonds();
  if (snapshot.shear_rate != 0)
    snapshot.carried = [&](std::size_t row) { return carried_by_flow(state, engine.id_in_row(row)); };
  return analysis.sample(snapshot);
}

bool AnalysisSampler::on_pause(StagedRun& run) {
  for (const Entry& entry : entries_) {
    while (run.has_reached(entry.next_time(run))) {
      if (!sample(*entry.analysis, entry.analysis->next_time(), run)) return false;
    }
  }
  return true;
}

bool AnalysisSampler::end_stage(StagedRun& run) {
  const double measured = run.time() - (run.position().stage_start + run.stage().measure_from.value_or(0));
  for (Entry& entry : entries_) {
    if (!entry.is_active(run)) continue;
    const double transient = run.engine().averages().transient;
    // A growth may end before `measure_from`, and then nothing is measured.
    if (measured >= 0 && entry.analysis->needs_last_sample(transient) && !sample(*entry.analysis, measured, run))
      return false;
    if (!run.is_in_last_stage()) entry.transient = transient;
  }
  return true;
}

std::vector<AnalysisResult> AnalysisSampler::results(const ParticleEngine& engine) const {
  std::vector<AnalysisResult> results;
  results.reserve(entries_.size());
  for (const Entry& entry : entries_)
    results.push_back(entry.plan.result_of(*entry.analysis, entry.transient.value_or(engine.averages().transient)));
  return results;
}

void AnalysisSampler::transfer(Archive& archive, const StagedRun& run) {
  for (Entry& entry : entries_) {
    archive.section("analysis", entry.plan.kind->archive_version, [&](std::uint32_t version) {
      entry.analysis->transfer(archive, version);
      if (entry.plan.stage + 1 < run.stage_count()) archive(entry.transient);
    });
  }
}

}  // namespace carom
