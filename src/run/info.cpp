#include <fmt/format.h>

#include "carom/core/error.hpp"
#include "carom/run/run.hpp"
#include "io/h5md_contents.hpp"
#include "run/particle_summary.hpp"

namespace carom {

Report info(const std::filesystem::path& result) {
  const H5mdContents contents = read_h5md_contents(result);
  Json json{{"model", "particles"},
            {"file", result.string()},
            {"version", contents.creator_version},
            {"format_version", contents.format_version},
            {"complete", contents.complete},
            {"frames", contents.frames_committed},
            {"frames_planned", contents.frames_planned},
            {"fields", contents.fields},
            {"time", contents.time ? Json(*contents.time) : Json()},
            {"particles", contents.particles},
            {"dimensions", contents.dimensions}};

  std::string text =
      report_line("file", fmt::format("{}, written by Carom {}", result.string(), contents.creator_version));
  text += report_line("status", contents.complete ? "complete" : "incomplete: still running, or stopped early");
  text += report_line(
      "frames",
      fmt::format("{} of {}, with {}", contents.frames_committed, contents.frames_planned,
                  contents.fields.empty() ? "observables only" : fmt::to_string(fmt::join(contents.fields, ", "))));
  if (contents.complete) {
    try {
      const Json summary = Json::parse(contents.summary);
      json.update(summary);
      text += summary_text(summary);
    } catch (const Json::exception& error) {
      throw InputError(fmt::format("{} is damaged: its summary cannot be read ({})", result.string(), error.what()));
    }
  } else {
    text += report_line("particles", particles_text(contents.particles, contents.dimensions));
    if (contents.time) text += report_line("time", fmt::format("{:.10g}", *contents.time));
  }
  json["config"] = contents.config;
  return {to_text(json), text};
}

}  // namespace carom
