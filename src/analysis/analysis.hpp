#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "analysis/sample_times.hpp"
#include "analysis/sums_by_time.hpp"
#include "carom/particles/system.hpp"
#include "core/archive.hpp"
#include "core/binning.hpp"
#include "core/workers.hpp"

// Averages over snapshots of the particles. docs/analyses.md defines them. Threads cannot change their bits.
namespace carom {

struct RdfOptions {
  double r_max;
  std::size_t bins;
};

struct MsdOptions {
  /// In intervals.
  std::uint64_t longest_lag;
  /// The axes along which momentum is conserved, where the centre of mass's motion is subtracted.
  std::array<bool, 3> conserved{};
};

struct SpeedOptions {
  std::size_t bins;
  /// Without it, the range doubles whenever a particle is too fast.
  std::optional<double> v_max;
};

struct ProfileOptions {
  std::size_t bins;
  /// The distance from here up to `r_max` if there is a centre, else the place along `axis`.
  std::optional<Vec3> centre;
  double r_max;
  int axis;
};

struct AnalysisPlan {
  SampleTimes times;
  std::variant<RdfOptions, MsdOptions, SpeedOptions, ProfileOptions> options;
  /// Whether result() may be asked to leave out a transient.
  bool awaits_transient = false;
};

/// Its shape is the same before the first sample. What is undefined is NaN.
struct AnalysisResult {
  struct Array {
    std::string name;
    /// These come first, and the bins last.
    int species_axes;
    bool has_bins;
    std::vector<double> values;
  };

  std::string name;
  /// The name of the bins' coordinate, and its values.
  std::string axis;
  std::vector<double> coordinates;
  std::size_t species;
  std::vector<Array> arrays;
  Binning binning = Binning::averages;
  /// Why a figure is missing, if one is.
  std::string note;
};

/// The system at one instant.
struct Snapshot {
  /// Since measuring began.
  double time;
  std::span<const Particle> particles;
  Bounds bounds;
};

class Analysis {
 public:
  Analysis() = default;
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  virtual ~Analysis() = default;

  /// When it wants its next snapshot, counted from where measuring began.
  [[nodiscard]] virtual double next_time() const = 0;

  /// A long sample asks `proceed` now and then. If that returns false, so does this, and a later call with the same
  /// snapshot goes on from there.
  virtual bool sample(const Snapshot& snapshot, Workers& workers, const std::function<bool()>& proceed) = 0;

  /// Whether it would have no result without a snapshot at the run's end.
  [[nodiscard]] virtual bool needs_last_sample(double transient) const = 0;

  /// Leaves out what was sampled before the end of the `transient`.
  [[nodiscard]] virtual AnalysisResult result(double transient) const = 0;

  /// What has been gathered. It does not depend on when the run is to end.
  virtual void transfer(Archive& archive, std::uint32_t version) = 0;

  static constexpr std::uint32_t archive_version = 2;
};

struct AnalysisSubject {
  Box box;
  std::size_t species;
  SampleTimes times;
  bool awaits_transient;
};

/// An analysis that averages over single snapshots.
class SnapshotAverage : public Analysis {
 public:
  using Sums = SumsByTime::Sums;

  [[nodiscard]] double next_time() const final { return times_.time_of(samples_); }
  [[nodiscard]] bool needs_last_sample(double transient) const final { return sums_.since(transient).empty(); }

 protected:
  SnapshotAverage(const SampleTimes& times, SumsByTime sums) : times_(times), sums_(std::move(sums)) {}

  /// Counts a sample at this time, and returns the `size` sums that it is to be added to.
  Sums& begin_sample(double time, std::size_t size);
  [[nodiscard]] Sums sums_since(double transient, std::size_t size) const;

  void transfer_sums(Archive& archive) { archive(samples_, sums_); }

  /// For version 1 of a checkpoint, which had one piece of sums.
  void adopt_sums(Sums sums, double samples);

 private:
  SampleTimes times_;
  std::uint64_t samples_ = 0;
  SumsByTime sums_;
};

std::unique_ptr<Analysis> make_analysis(const RdfOptions& options, const AnalysisSubject& subject);
std::unique_ptr<Analysis> make_analysis(const MsdOptions& options, const AnalysisSubject& subject);
std::unique_ptr<Analysis> make_analysis(const SpeedOptions& options, const AnalysisSubject& subject);
std::unique_ptr<Analysis> make_analysis(const ProfileOptions& options, const AnalysisSubject& subject);
std::unique_ptr<Analysis> make_analysis(const AnalysisPlan& plan, const Box& box, std::size_t species);

/// Roughly, in bytes.
double analysis_memory(std::span<const AnalysisPlan> plans, double particles, double species);

/// Adds to `sums`, in parallel and in a fixed order. `add(begin, end, partial sums)` is called for stretches of [0,
/// size).
void sum_in_parts(std::size_t size, std::span<double> sums, Workers& workers,
                  const std::function<void(std::size_t, std::size_t, std::span<double>)>& add);

std::vector<double> bin_middles(std::size_t bins, double range);

/// Of the shell from `bin` to `bin` + 1 widths.
double shell_volume(std::size_t bin, double width, int dimensions);

}  // namespace carom
