#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis_kind.hpp"
#include "formats/frame_source.hpp"

// Which frames of a stored trajectory an analysis takes. The functions here throw InputError.
namespace carom {

/// Gives each frame's time if the file has times, or else its step, or else its index.
class FrameClock {
 public:
  /// The `index` must outlive the clock.
  explicit FrameClock(const FrameIndex& index);

  [[nodiscard]] double at(std::size_t frame) const {
    return values_.empty() ? static_cast<double>(frame) : values_[frame];
  }

  /// It is "time", "step" or "frame".
  [[nodiscard]] const std::string& unit() const { return unit_; }

 private:
  std::span<const double> values_;
  std::string unit_ = "frame";
};

/// The frames of one analysis.
struct FrameSelection {
  /// It has an entry for every frame of the file.
  std::vector<bool> is_chosen;
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t last = 0;
  /// The mean time from one chosen frame to the next. They are evenly spaced if the analysis needs paths.
  double spacing = 1;
  /// Tells the user of a frame that had to be left out. It is usually empty.
  std::string note;
};

/// Returns the frames that the text of --frames or the key start.frame names, in rising order and each once.
std::vector<std::size_t> read_named_frames(const Setting& root, std::string_view text, std::size_t frames);

/// Narrows the `named` frames down by the analysis' `stage`, then by `measure_from`, and then by its `interval`.
FrameSelection select_frames(const Setting& root, const AnalysisKind& kind, const FrameIndex& index,
                             const FrameClock& clock, std::vector<std::size_t> named);

}  // namespace carom
