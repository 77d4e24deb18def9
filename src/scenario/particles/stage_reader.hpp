#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/particles/h5md_layout.hpp"
#include "scenario/frame_plan.hpp"
#include "scenario/particles/start_reader.hpp"
#include "scenario/schema/keys.hpp"

namespace carom {

/// A part of a particle run, with its own conditions and output. It holds all its settings, and not only the changes
/// from the stage before, so a run can resume in any stage. Its times count from its own start.
struct Stage {
  /// It is `never` if the stage lasts until its growth ends.
  double duration = 0;
  /// The duration, or else a guess at it.
  double expected_duration = 0;
  /// Closer guesses, for the analyses' defaults: the packing fraction at which its growth ends, and the duration of one
  /// that may end at a compressibility.
  double likely_fraction = 0;
  std::optional<double> likely_duration;
  /// Its rate is zero if the radii stay as they are.
  Growth growth;
  Vec3 gravity{};
  Conditions conditions;
  /// If it is empty, measuring begins where the transient ends.
  std::optional<double> measure_from;

  FramePlan frames;
  FrameFields fields;
  bool logs_events = false;
  /// It is empty if nothing is tracked.
  std::vector<std::int32_t> tracked_species;
  FramePlan track_times;
  /// The time between checkpoints, by the wall clock. With zero, one is made only at a stop.
  double checkpoint_seconds = 0;
};

/// Calls `visit(path, value)` for each key that a stage's `set` names. A table there changes only the keys that it
/// names, except that `wall`, `pair` and `source` are replaced as a whole.
void for_stage_changes(const Setting& stage, const std::function<void(const std::string&, const Value&)>& visit);

/// Makes one of those changes to the `settings` that last from stage to stage. Throws InputError if no stage may.
void apply_stage_change(Value& settings, Keys keys, const std::string& path, const Value& value);

/// Such a key is for read_analyses(). Unlike the others, it holds in its own stage alone.
inline bool sets_analysis(std::string_view path) { return path.substr(0, path.find('.')) == "analysis"; }

/// Reads [[stage]], or makes one stage of `t_end`. Throws InputError.
std::vector<Stage> read_stages(const Setting& root, Keys keys, const StartRecipe& recipe);

}  // namespace carom
