#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "carom/particles/simulation.hpp"
#include "core/stopwatch.hpp"
#include "io/h5md_writer.hpp"
#include "run/report.hpp"
#include "scenario/particle_scenario.hpp"

namespace carom {

/// One particle system from its start to its end, alone or as a member of an ensemble.
class ParticleCourse {
 public:
  /// Places the particles. Throws InputError.
  ParticleCourse(ParticleScenario scenario, const Execution& execution);
  ParticleCourse(const ParticleCourse&) = delete;
  ParticleCourse& operator=(const ParticleCourse&) = delete;
  ~ParticleCourse();

  [[nodiscard]] const Simulation& simulation() const { return simulation_; }

  /// Creates the result and commits its first frame. Without this, nothing is written. Throws hdf5::Error.
  void record_to(const std::filesystem::path& path);

  /// Calls `on_step` again and again, and returns the summary. Throws RunError, with the frames so far committed, or
  /// hdf5::Error.
  Json run(const std::function<void()>& on_step);

  /// When the run will end: a guess, while a stage that ends by `until` is to come.
  [[nodiscard]] double expected_end() const;

  [[nodiscard]] std::vector<AnalysisResult> analyses() const;
  [[nodiscard]] std::int64_t frames() const { return writer_ ? writer_->frames() : 0; }

  /// By the wall clock, from the last stage's `measure_from` on.
  [[nodiscard]] double collisions_per_second() const { return collisions_per_second_; }

 private:
  /// Something that is done at set times of a stage.
  struct Duty {
    std::function<double(std::uint64_t)> time_of;
    std::function<void()> act;
    std::uint64_t done = 0;
  };

  Simulation start(const Execution& execution);
  void begin_stage(const Stage& stage);
  std::vector<Duty> duties_of(const Stage& stage);
  void run_stage(const Stage& stage, const std::function<void()>& on_step);
  void start_measuring();
  void sample(Analysis& analysis);

  template <class Use>
  void with_writer(const Use& use) {
    if (!writer_) return;
    const hdf5::Lock lock;
    use(*writer_);
  }

  ParticleScenario scenario_;
  H5mdLayout layout_;
  Simulation simulation_;
  std::optional<H5mdWriter> writer_;

  std::vector<std::unique_ptr<Analysis>> analyses_;
  std::unique_ptr<Workers> analysis_workers_;
  /// The particles at `sampled_time_`, which all analyses that are due then share.
  std::vector<Particle> sampled_;
  double sampled_time_ = -1;

  std::size_t stage_ = 0;
  double stage_start_ = 0;
  Stopwatch measuring_;
  std::int64_t unmeasured_collisions_ = 0;
  double collisions_per_second_ = 0;
};

}  // namespace carom
