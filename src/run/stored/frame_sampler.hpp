#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis_plan.hpp"
#include "collide/box_geometry.hpp"
#include "formats/frame_source.hpp"
#include "run/stored/path_follower.hpp"
#include "scenario/stored/frame_fitter.hpp"
#include "scenario/stored/frame_selection.hpp"
#include "scenario/stored/stored_run.hpp"

namespace carom {

/// Holds the analyses of a stored trajectory, and shows each the frames that are chosen for it, as AnalysisSampler does
/// in a run. A frame is read once for all of them. Every function throws InputError.
class FrameSampler {
 public:
  /// `root` holds the conformed keys, `frames` is the text of --frames, and `name` is that of the source's file.
  FrameSampler(const Setting& root, const std::vector<const AnalysisKind*>& kinds, FrameSource& source,
               std::string_view frames, const std::string& name);

  /// Whether any analysis takes this frame.
  [[nodiscard]] bool takes(std::size_t frame) const;

  /// Call it for each frame that is taken, in rising order. Returns false if `proceed` has interrupted an analysis.
  bool sample(std::size_t frame, Workers& workers, const std::function<bool()>& proceed);

  [[nodiscard]] const FrameClock& clock() const { return clock_; }
  [[nodiscard]] const FittedFrame& latest_frame() const { return frame_; }
  /// The box of that frame, with the obstacles that were there.
  [[nodiscard]] const BoxGeometry& geometry() const { return geometry_; }
  [[nodiscard]] const std::vector<std::string>& species_names() const { return fitter_.species_names(); }

  /// What the user should know about the file and the frames so far.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Call it after the last frame.
  [[nodiscard]] std::vector<AnalysisResult> results() const;

 private:
  /// An analysis is made at its first frame, since its defaults depend on that.
  struct Entry {
    const AnalysisKind* kind;
    FrameSelection selection;
    AnalysisPlan plan{};
    std::unique_ptr<Analysis> analysis;
    /// How many of its frames have come so far.
    std::size_t frames_seen = 0;
  };

  void read_frame(std::size_t frame);
  void read_contacts();
  void place_obstacles();
  [[nodiscard]] double shear_rate_in(std::size_t frame) const;
  void begin_at_fullest_frame(Entry& entry);
  void begin(Entry& entry);
  void require_what_it_needs(const Entry& entry) const;
  void follow_paths();

  Setting root_;
  FrameSource& source_;
  std::string name_;
  FrameClock clock_;
  std::optional<StoredRun> run_;
  FrameFitter fitter_;
  PathFollower paths_;
  std::vector<Entry> entries_;
  BoxGeometry geometry_;
  FittedFrame frame_;
  std::optional<Box> first_box_;
  /// The last frame whose particles were unwrapped.
  std::optional<std::size_t> unwrapped_frame_;
  bool box_changes_ = false;
  bool lacks_velocities_ = false;
};

}  // namespace carom
