#include "viewer/view.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "results/result_table.hpp"
#include "run/stored/derived_file.hpp"
#include "run/stored/info.hpp"
#include "scenario/schema/toml_reader.hpp"
#include "viewer/page.hpp"
#include "viewer/result_data.hpp"

namespace carom::viewer {
namespace {

/// The forces on more than a few obstacles would fill the heading, and could fill the page, so they are summed.
void sum_many_forces(Json& summary) {
  const Json forces = summary.value("force_by_obstacle", Json());
  if (forces.size() <= 4) return;
  summary.erase("force_by_obstacle");
  std::vector<double> total;
  for (const Json& force : forces) {
    if (!force.contains("mean")) continue;
    total.resize(std::max(total.size(), force["mean"].size()));
    for (std::size_t axis = 0; const Json& part : force["mean"])
      total[axis++] += part.is_number() ? part.get<double>() : NAN;
  }
  summary["force_on_obstacles"] = {{"mean", total}};
}

Json data_of(const std::filesystem::path& result, const std::vector<RunPart>& parts) {
  Json summary = Json::parse(info_of(parts).json);
  for (const char* long_entry : {"config", "events", "stages", "entries"}) summary.erase(long_entry);
  sum_many_forces(summary);
  const std::string& config = parts.back().contents.config;
  Json data{{"title", result.filename().string()},
            {"model", summary["model"]},
            {"summary", summary},
            {"config", shortened(config, 50'000)},
            {"notes", Json::array()}};
  if (summary["complete"] != true) data["notes"].push_back("The run is incomplete; this is what it has committed.");
  if (summary.contains("shard"))
    data["notes"].push_back("This is one shard, whose members lie in a row; after carom merge, the page has the grid.");
  const Value tree = parse_toml(config, result.string());
  if (is_particle_run(parts)) {
    add_particle_run(parts, tree, data);
    return data;
  }
  const bool is_single_run = table_names(parts).front() == "trajectory" && shown_part(parts).contents.committed > 0;
  (is_single_run ? add_hybrid_run : add_ensemble)(parts, tree, data);
  return data;
}

}  // namespace

Report view_result(const std::filesystem::path& result, RunOptions options) {
  const std::vector<RunPart> parts = read_run_parts(result);
  if (options.output.empty()) options.output = result.filename().replace_extension(".html");
  if (const std::string suffix = to_lower(options.output.extension().string()); suffix != ".html" && suffix != ".htm")
    throw InputError(fmt::format("a browser would not open {}; end the name in .html", options.output.string()));

  Json report{{"output", options.output.string()}};
  write_derived_file(parts, options, [&](Sink& sink) {
    const Json data = data_of(result, parts);
    sink.write(page_with(data));
    report.update({{"bytes", sink.size()}, {"notes", data["notes"]}});
    sink.close();
  });
  std::string text = report_line(
      "output", fmt::format("{}, {}", options.output.string(), format_bytes(report["bytes"].get<double>())));
  for (const Json& note : report["notes"]) text += report_line("note", note.get<std::string>());
  return {to_text(report), text};
}

}  // namespace carom::viewer
