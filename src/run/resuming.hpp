#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "results/run_parts.hpp"
#include "run/report.hpp"
#include "scenario/resumption.hpp"

// What stopping and resuming share, for any kind of run.
namespace carom {

/// Throws InputError if the file that `key` names no longer gives what the run began with.
void require_same_inputs(std::uint64_t input_hash, const RunPart& part, std::string_view key);

/// Says that an extended run keeps intervals which are `crowding` times too short for its length, if that is much.
std::vector<std::string> notes_on_kept_intervals(double crowding);

/// Parses the summary of a complete result. Throws InputError if it is damaged.
Json stored_summary(const ResultContents& contents, const std::filesystem::path& result);

/// The report of a run that has stopped early. `place` says how far it has got, as in "at t = 3".
Report stopped_report(Json figures, const std::filesystem::path& result, std::string_view place);

}  // namespace carom
