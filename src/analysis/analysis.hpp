#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "carom/particles/system.hpp"
#include "core/archive.hpp"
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
  /// Between samples.
  double interval;
  std::variant<RdfOptions, MsdOptions, SpeedOptions, ProfileOptions> options;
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
};

class Analysis {
 public:
  Analysis() = default;
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  virtual ~Analysis() = default;

  virtual void sample(std::span<const Particle> particles, Workers& workers) = 0;
  [[nodiscard]] virtual AnalysisResult result() const = 0;

  /// What has been gathered. It does not depend on when the run is to end.
  virtual void transfer(Archive& archive) = 0;
};

struct AnalysisSubject {
  Box box;
  std::size_t species;
  double interval;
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
