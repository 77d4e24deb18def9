#include "scenario/stored/frame_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "formats/frame_choice.hpp"

namespace carom {
namespace {

/// Writers that know no times may store the same one in every frame.
bool can_serve_as_clock(std::span<const double> values, std::size_t frames) {
  return values.size() == frames && std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) &&
         (frames == 1 || std::ranges::adjacent_find(values, std::not_equal_to()) != values.end());
}

/// The analysis' own key, or else that of all analyses.
std::optional<Setting> key_of_analysis(const Setting& root, const AnalysisKind& kind, std::string_view key) {
  const Setting own = root["analysis"][kind.name];
  return own.has(key) ? own.find(key) : root["analysis"].find(key);
}

/// Keeps the frames of one stage, and returns the first of the stage. That is the last frame of the stage before, since
/// a run stores the instant between two stages only once.
std::size_t keep_stage(const Setting& given, const FrameIndex& index, std::vector<std::size_t>& frames) {
  if (given.is_list() && given.elements().size() != 1)
    given.refuse("stored frames are analysed one stage at a time. Give one number");
  const std::int64_t stage = (given.is_list() ? given.elements().front() : given).integer();
  if (index.stages.empty()) given.refuse("only a result of Carom has stages. Choose with --frames or measure_from");
  const auto own = std::ranges::equal_range(index.stages, stage);
  if (own.empty()) {
    given.refuse(
        fmt::format("the file has no frame of that stage. Stages count from 0, and its last frame is of stage {}",
                    index.stages.back()));
  }
  const auto first = static_cast<std::size_t>(std::max<std::ptrdiff_t>(own.begin() - index.stages.begin() - 1, 0));
  const auto end = static_cast<std::size_t>(own.end() - index.stages.begin());
  std::erase_if(frames, [&](std::size_t frame) { return frame < first || frame >= end; });
  if (frames.empty())
    given.refuse(fmt::format("that stage has the frames {} to {}, and none is chosen. Choose others", first, end - 1));
  return first;
}

void keep_measured(const Setting& from, double start, const FrameClock& clock, std::vector<std::size_t>& frames) {
  const double last = clock.at(frames.back()) - start;
  // The margin admits a time that was stored in single precision, but no whole step.
  const double earliest = start + from.real() - std::min(1e-7 * (start + from.real()), 0.5);
  std::erase_if(frames, [&](std::size_t frame) { return clock.at(frame) < earliest; });
  if (frames.empty())
    from.refuse(fmt::format("the last chosen frame is at {} {:.10g}. Use at most that", clock.unit(), last));
}

/// Keeps the first frame at or after each whole number of intervals, counted from the first frame.
void keep_one_an_interval(const Setting& interval, const FrameClock& clock, std::vector<std::size_t>& frames) {
  if (!std::ranges::is_sorted(frames, {}, [&](std::size_t frame) { return clock.at(frame); })) {
    interval.refuse(fmt::format("the file's {}s do not rise throughout. Choose with --frames START:STOP:STEP instead",
                                clock.unit()));
  }
  const double start = clock.at(frames.front());
  double latest = -1;
  std::size_t kept = 0;
  for (const std::size_t frame : frames) {
    // The margin admits times that were stored with few digits.
    const double intervals = std::floor((clock.at(frame) - start) / interval.real() + 1e-4);
    if (intervals <= latest) continue;
    latest = intervals;
    frames[kept++] = frame;
  }
  frames.resize(kept);
}

double mean_frame_spacing(std::span<const std::size_t> frames, const FrameClock& clock) {
  return (clock.at(frames.back()) - clock.at(frames.front())) / static_cast<double>(frames.size() - 1);
}

bool are_evenly_spaced(std::span<const std::size_t> frames, const FrameClock& clock) {
  const double spacing = mean_frame_spacing(frames, clock);
  for (double place = 0; const std::size_t frame : frames) {
    if (!(std::abs(clock.at(frame) - clock.at(frames.front()) - place++ * spacing) < 1e-3 * spacing)) return false;
  }
  return true;
}

/// Returns a note if it leaves out the last frame, which a run writes at its end whatever the interval.
std::string require_even_spacing(const Setting& table, const FrameClock& clock, std::vector<std::size_t>& frames) {
  if (frames.size() < 2) table.complain("compares frames, and only one is chosen; give it a trajectory with several");
  if (are_evenly_spaced(frames, clock)) return "";
  const auto gap_before = [&](std::size_t at) { return clock.at(frames[at]) - clock.at(frames[at - 1]); };
  if (frames.size() > 2 && gap_before(frames.size() - 1) < gap_before(1) &&
      are_evenly_spaced(std::span(frames).first(frames.size() - 1), clock)) {
    frames.pop_back();
    return table.path() + " leaves out the last frame, which comes sooner than the even spacing of the others";
  }
  std::size_t worst = 1;
  for (std::size_t at = 2; at < frames.size(); ++at) {
    if (std::abs(gap_before(at) - gap_before(1)) > std::abs(gap_before(worst) - gap_before(1))) worst = at;
  }
  table.complain(fmt::format(
      "needs frames at evenly rising {}s, but the frames {} and {} are {:.6g} apart, and {} and {} are {:.6g} apart; "
      "choose even ones with --frames, analysis.stage or analysis.interval",
      clock.unit(), frames[0], frames[1], gap_before(1), frames[worst - 1], frames[worst], gap_before(worst)));
}

}  // namespace

FrameClock::FrameClock(const FrameIndex& index) {
  if (can_serve_as_clock(index.times, index.frames)) {
    values_ = index.times;
    unit_ = "time";
  } else if (can_serve_as_clock(index.steps, index.frames)) {
    values_ = index.steps;
    unit_ = "step";
  }
}

std::vector<std::size_t> read_named_frames(const Setting& root, std::string_view text, std::size_t frames) {
  if (const auto single = root["start"].find("frame")) {
    if (!text.empty()) single->refuse("--frames chooses frames too. Keep one of the two");
    return {choose_frame(single->integer(), frames, root.value().origin.place())};
  }
  std::vector<std::size_t> named = choose_frames(text, frames);
  std::ranges::sort(named);
  named.erase(std::ranges::unique(named).begin(), named.end());
  return named;
}

FrameSelection select_frames(const Setting& root, const AnalysisKind& kind, const FrameIndex& index,
                             const FrameClock& clock, std::vector<std::size_t> named) {
  double start = 0;
  if (const auto stage = key_of_analysis(root, kind, "stage")) start = clock.at(keep_stage(*stage, index, named));
  if (const auto from = root.find("measure_from")) keep_measured(*from, start, clock, named);
  if (const auto interval = key_of_analysis(root, kind, "interval")) keep_one_an_interval(*interval, clock, named);

  FrameSelection selection{.is_chosen = std::vector<bool>(index.frames)};
  if (kind.needs.paths) selection.note = require_even_spacing(root["analysis"][kind.name], clock, named);
  for (const std::size_t frame : named) selection.is_chosen[frame] = true;
  selection.count = named.size();
  selection.first = named.front();
  selection.last = named.back();
  if (named.size() > 1 && mean_frame_spacing(named, clock) > 0) selection.spacing = mean_frame_spacing(named, clock);
  return selection;
}

}  // namespace carom
