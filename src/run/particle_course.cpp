#include "run/particle_course.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "carom/core/error.hpp"
#include "core/vector_math.hpp"
#include "run/particle_footprint.hpp"
#include "run/particle_summary.hpp"

namespace carom {

ParticleCourse::ParticleCourse(ParticleScenario scenario, const Execution& execution)
    : scenario_(std::move(scenario)), layout_(layout_of(scenario_)), simulation_(start(execution)) {
  for (const AnalysisPlan& plan : scenario_.analyses) {
    analyses_.push_back(make_analysis(plan, simulation_.box(), layout_.species_names.size()));
  }
  if (!analyses_.empty()) analysis_workers_ = make_workers(simulation_.threads());
}

Simulation ParticleCourse::start(const Execution& execution) {
  scenario_.start.recipe.threads = execution.threads;
  ParticleSystem system = make_start(std::move(scenario_.start.recipe));
  layout_.obstacles = system.obstacles;
  return Simulation(std::move(system), execution);
}

ParticleCourse::~ParticleCourse() {
  with_writer([&](H5mdWriter& /*writer*/) { writer_.reset(); });
}

void ParticleCourse::record_to(const std::filesystem::path& path) {
  const hdf5::Lock lock;
  writer_.emplace(path, simulation_, layout_, analyses());
  writer_->write_frame(0);
  writer_->commit();
}

double ParticleCourse::expected_end() const {
  if (stage_ == scenario_.stages.size()) return simulation_.time();
  const Stage& current = scenario_.stages[stage_];
  double end = stage_start_ + current.expected_duration;
  if (current.duration == never) end = std::max(end, stage_start_ + 1.01 * (simulation_.time() - stage_start_));
  for (const Stage& later : std::span(scenario_.stages).subspan(stage_ + 1)) end += later.expected_duration;
  return end;
}

std::vector<AnalysisResult> ParticleCourse::analyses() const {
  std::vector<AnalysisResult> results;
  results.reserve(analyses_.size());
  for (const auto& analysis : analyses_) results.push_back(analysis->result());
  return results;
}

Json ParticleCourse::run(const std::function<void()>& on_step) {
  Json stages = Json::array();
  try {
    on_step();
    for (; stage_ < scenario_.stages.size(); ++stage_) {
      run_stage(scenario_.stages[stage_], on_step);
      stages.push_back(summarise_stage(simulation_));
    }
  } catch (const RunError& error) {
    with_writer([&](H5mdWriter& writer) { writer.commit(); });
    if (scenario_.stages.size() == 1) throw;
    throw RunError(fmt::format("stage.{}: {}", stage_, error.what()));
  }
  collisions_per_second_ =
      static_cast<double>(simulation_.collisions() - unmeasured_collisions_) / measuring_.seconds();
  if (scenario_.stages.back().duration == never) on_step();

  const std::vector<AnalysisResult> results = analyses();
  Json summary = summarise(simulation_, results);
  summary["stages"] = std::move(stages);
  with_writer([&](H5mdWriter& writer) { writer.finish(to_text(summary), results); });
  return summary;
}

void ParticleCourse::begin_stage(const Stage& stage) {
  stage_start_ = simulation_.time();
  simulation_.on_events({});
  if (stage.logs_events && writer_) {
    simulation_.on_events([this](std::span<const Event> events) {
      with_writer([&](H5mdWriter& writer) { writer.write_events(events); });
    });
  }
  // A change begins an epoch, so a stage that makes none keeps the bits of an unbroken run.
  try {
    if (stage.gravity != simulation_.box().gravity) simulation_.set_gravity(stage.gravity);
    if (stage.conditions != simulation_.conditions()) simulation_.set_conditions(stage.conditions);
    if (stage.growth.rate != 0 || simulation_.is_growing()) simulation_.grow(stage.growth);
  } catch (const InputError& error) {
    throw RunError(error.what());  // It depends on how earlier stages went.
  }
  start_measuring();
}

void ParticleCourse::start_measuring() {
  simulation_.restart_averages();
  unmeasured_collisions_ = simulation_.collisions();
  measuring_ = {};
}

void ParticleCourse::sample(Analysis& analysis) {
  if (std::exchange(sampled_time_, simulation_.time()) != simulation_.time()) {
    sampled_.resize(simulation_.size());
    simulation_.read(0, sampled_);
  }
  analysis.sample(sampled_, *analysis_workers_);
}

std::vector<ParticleCourse::Duty> ParticleCourse::duties_of(const Stage& stage) {
  std::vector<Duty> duties;
  if (stage.measure_from > 0) {
    duties.push_back(
        {[&](std::uint64_t done) { return done == 0 ? stage.measure_from : never; }, [this] { start_measuring(); }});
  }
  if (writer_) {
    duties.push_back({[&](std::uint64_t frame) { return stage.frames.time_of(frame); },
                      [this] { with_writer([&](H5mdWriter& writer) { writer.write_frame(stage_); }); }});
  }
  if (writer_ && !stage.tracked_species.empty()) {
    duties.push_back({[&](std::uint64_t sample) { return stage.track_times.time_of(sample); },
                      [this] { with_writer([](H5mdWriter& writer) { writer.write_track(); }); }});
  }
  for (std::size_t index = 0; index < analyses_.size() && &stage == &scenario_.stages.back(); ++index) {
    const auto time_of = [&, interval = scenario_.analyses[index].interval](std::uint64_t done) {
      const double time = stage.measure_from + static_cast<double>(done) * interval;
      return time > stage.duration && time * (1 - 1e-14) <= stage.duration ? stage.duration : time;
    };
    duties.push_back({time_of, [this, index] { sample(*analyses_[index]); }});
  }
  return duties;
}

void ParticleCourse::run_stage(const Stage& stage, const std::function<void()>& on_step) {
  begin_stage(stage);
  const auto goes_on = [&] { return stage.growth.rate == 0 || simulation_.is_growing(); };
  const auto proceed = [&] {
    with_writer([](H5mdWriter& writer) { writer.commit_if_due(); });
    on_step();
    return goes_on();
  };

  std::vector<Duty> duties = duties_of(stage);
  for (double next = -1; next < stage.duration && goes_on();) {
    next = stage.duration;
    for (const Duty& duty : duties) next = std::min(next, duty.time_of(duty.done));
    if (!simulation_.advance_to(std::min(stage_start_ + next, 1e300), proceed)) break;
    for (Duty& duty : duties) {
      for (; duty.time_of(duty.done) <= next; ++duty.done) duty.act();
    }
  }
  with_writer([&](H5mdWriter& writer) {
    writer.write_frame(stage_);
    if (!stage.tracked_species.empty()) writer.write_track();
  });
}

}  // namespace carom
