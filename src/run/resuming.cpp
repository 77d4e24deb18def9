#include "run/resuming.hpp"

#include <fmt/format.h>

#include "carom/core/error.hpp"

namespace carom {

void require_same_inputs(std::uint64_t input_hash, const RunPart& part, std::string_view key) {
  if (input_hash == part.contents.input_hash) return;
  throw InputError(fmt::format("{} holds other values than when {} was begun; put the old file back, or start afresh{}",
                               key, part.path.string(),
                               part.contents.defaults() == Defaults::of_format_1
                                   ? ". An earlier Carom began it, and may have misread the file; see CHANGELOG.md"
                                   : ""));
}

std::vector<std::string> notes_on_kept_intervals(double crowding) {
  if (crowding < 20) return {};
  return {fmt::format(
      "intervals that were left to their defaults keep the values of the first t_end, and give up to {:.0f} times as "
      "many frames and samples as in a fresh run; that may be quicker and smaller",
      crowding)};
}

Json stored_summary(const ResultContents& contents, const std::filesystem::path& result) {
  Json summary = Json::parse(contents.summary, nullptr, false);
  if (!summary.is_object()) throw InputError(fmt::format("{} is damaged: its summary cannot be read", result.string()));
  return summary;
}

Report stopped_report(Json figures, const std::filesystem::path& result, std::string_view place) {
  figures.update({{"output", result.string()}, {"complete", false}});
  return {.json = to_text(figures),
          .text = report_line("stopped", fmt::format("{}; go on with --resume -o {}", place, result.string())),
          .stopped = true};
}

}  // namespace carom
