#include "run/export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "export/formats.hpp"
#include "export/frame_choice.hpp"
#include "run/derived_file.hpp"
#include "run/report.hpp"

namespace carom {
namespace {

using FrameFormat = void (*)(const ChosenFrames&, Sink&);

/// Null for CSV.
FrameFormat format_of(const std::filesystem::path& output) {
  const std::map<std::string, FrameFormat> formats{{".xyz", write_xyz},
                                                   {".extxyz", write_xyz},
                                                   {".dump", write_lammps_dump},
                                                   {".lammpstrj", write_lammps_dump},
                                                   {".lammpsdump", write_lammps_dump},
                                                   {".gsd", write_gsd},
                                                   {".xdmf", write_xdmf},
                                                   {".xmf", write_xdmf},
                                                   {".csv", nullptr}};
  const auto format = formats.find(to_lower(output.extension().string()));
  if (format != formats.end()) return format->second;
  throw InputError(fmt::format("cannot tell a format from the name {}; end it in .xyz, .dump, .gsd, .xdmf or .csv",
                               output.string()));
}

std::uint64_t export_table(const std::vector<RunPart>& parts, const ExportChoice& choice, Sink& sink) {
  const std::vector<std::string> names = table_names(parts);
  const std::string name = choice.table.empty() ? names.front() : choice.table;
  if (std::ranges::count(names, name) == 0) {
    throw InputError(fmt::format("--table is {}, and {} has no such table; it has {}", quote(name),
                                 parts.front().path.string(), fmt::join(names, ", ")));
  }
  ResultTable table(parts, name);
  if (table.frames() > 0) return write_csv(table, choose_frames(choice.frames, table.frames()), sink);
  if (!choice.frames.empty()) throw InputError(fmt::format("the table {} has no frames; leave out --frames", name));
  return write_csv(table, {}, sink);
}

std::uint64_t export_frames(const std::vector<RunPart>& parts, const ExportChoice& choice, FrameFormat format,
                            const std::filesystem::path& output, Sink& sink) {
  const std::string name = parts.front().path.string();
  if (!choice.table.empty()) throw InputError("--table chooses what a CSV file holds; export to .csv, or leave it out");
  if (!is_particle_run(parts)) {
    throw InputError(
        fmt::format("{} is of a hybrid model or an ensemble, and has no frames of particles; export to .csv, or name a "
                    "member's file",
                    name));
  }
  const Trajectory trajectory(parts);
  const std::vector<std::size_t> numbers = choose_frames(choice.frames, trajectory.frames());
  const ChosenFrames frames{trajectory, numbers, std::filesystem::absolute(output).parent_path()};
  if (!frames.have("position")) {
    throw InputError(
        fmt::format("{} has no positions in its frames; keep them in output.fields, or export a complete run's final "
                    "state with --frames -1",
                    name));
  }
  format(frames, sink);
  return numbers.size();
}

}  // namespace

Report export_result(const std::filesystem::path& result, const ExportChoice& choice, const RunOptions& options) {
  const FrameFormat format = format_of(options.output);
  const std::vector<RunPart> parts = read_run_parts(result);
  std::uint64_t count = 0;
  write_derived_file(parts, options, [&](Sink& sink) {
    count = format == nullptr ? export_table(parts, choice, sink)
                              : export_frames(parts, choice, format, options.output, sink);
  });
  if (!parts.back().contents.complete && options.on_note)
    options.on_note(fmt::format("{} is incomplete; this is what it has committed so far", result.string()));
  const std::string unit = format == nullptr ? "row" : "frame";
  return {to_text({{"output", options.output.string()}, {unit + "s", count}}),
          report_line("output", fmt::format("{}, {}", options.output.string(), counted(count, unit)))};
}

}  // namespace carom
