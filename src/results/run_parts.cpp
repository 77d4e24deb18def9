#include "results/run_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>
#include <system_error>

#include "carom/core/error.hpp"
#include "results/hdf5/hdf5.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view segment_prefix = "segment-";

/// The number in a segment's file name, or zero if the file is not a segment.
std::uint64_t segment_number(const fs::path& path) {
  const std::string stem = path.stem().string();
  if (!stem.starts_with(segment_prefix) || (path.extension() != ".h5md" && path.extension() != ".h5")) return 0;
  std::uint64_t number = 0;
  const char* const end = stem.data() + stem.size();
  return std::from_chars(stem.data() + segment_prefix.size(), end, number).ptr == end ? number : 0;
}

void count_rows(std::vector<RunPart>& parts) {
  for (const auto kind : {&RowCounts::frames, &RowCounts::track, &RowCounts::events}) {
    std::int64_t end = parts.back().contents.first_rows.*kind + parts.back().contents.rows.*kind;
    for (RunPart& part : parts | std::views::reverse) {
      const std::int64_t first = part.contents.first_rows.*kind;
      part.rows.*kind = std::max<std::int64_t>(end - first, 0);
      if (part.rows.*kind > part.contents.rows.*kind) {
        throw InputError(fmt::format("a segment of the run is missing after {}; put it back, or run again with --force",
                                     part.path.string()));
      }
      end = std::min(end, first);
    }
  }
}

}  // namespace

fs::path parts_folder(const fs::path& result) {
  // If the result is a symbolic link, the folder lies beside its target, because files can be renamed only within one
  // file system.
  std::error_code error;
  const fs::path target = fs::is_symlink(result, error) ? fs::weakly_canonical(result, error) : result;
  return (error ? result : target).string() + ".parts";
}

std::vector<fs::path> segment_files(const fs::path& result) {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(parts_folder(result), error)) {
    if (segment_number(entry.path()) > 0) files.push_back(entry.path());
  }
  std::ranges::sort(files, {}, segment_number);
  return files;
}

fs::path next_segment(const fs::path& result, const std::string& suffix) {
  const std::vector<fs::path> files = segment_files(result);
  return parts_folder(result) /
         fmt::format("{}{:04}{}", segment_prefix, files.empty() ? 1 : segment_number(files.back()) + 1, suffix);
}

std::vector<RunPart> read_run_parts(const fs::path& result) {
  std::vector<RunPart> parts{{result, read_result_contents(result)}};
  for (const fs::path& path : segment_files(result)) {
    const ResultContents& contents = parts.emplace_back(RunPart{path, read_result_contents(path)}).contents;
    if (contents.scenario_hash != parts.front().contents.scenario_hash ||
        contents.details.index() != parts.front().contents.details.index()) {
      throw InputError(
          fmt::format("{} is a segment of another run than {}; move it away", path.string(), result.string()));
    }
  }
  count_rows(parts);
  return parts;
}

bool is_particle_run(const std::vector<RunPart>& parts) {
  return std::holds_alternative<TrajectoryContents>(parts.front().contents.details);
}

const RunPart& shown_part(const std::vector<RunPart>& parts) {
  const auto newest_first = parts | std::views::reverse;
  const auto complete = std::ranges::find_if(newest_first, [](const RunPart& part) { return part.contents.complete; });
  return complete != newest_first.end() ? *complete : parts.front();
}

fs::path pending_member_folder(const fs::path& result) { return parts_folder(result) / "members"; }

ResultContents joined_contents(const std::vector<RunPart>& parts) {
  if (!is_particle_run(parts)) return shown_part(parts).contents;
  ResultContents joined = parts.back().contents;
  auto* trajectory = std::get_if<TrajectoryContents>(&joined.details);
  if (parts.size() == 1) return joined;
  joined.committed += joined.first_rows.frames;
  for (const RunPart& part : parts | std::views::reverse) {
    if (part.rows.frames == 0) continue;
    const TrajectoryContents then = read_trajectory_contents(part.path, part.rows.frames);
    trajectory->time = then.time;
    trajectory->particles = then.particles;
    break;
  }
  return joined;
}

}  // namespace carom
