// libFuzzer's entry for every parser of users' files. PARSER names the one to try; tools/fuzz runs them all.
// Any input must be read, or refused with an InputError.
#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "carom/core/error.hpp"
#include "fuzz/stored_files.hpp"
#include "scenario/document.hpp"
#include "scenario/ensemble/ensemble_plan.hpp"
#include "scenario/ensemble/member_table.hpp"
#include "scenario/hybrid/hybrid_scenario.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/particles/particle_scenario.hpp"
#include "scenario/resumption.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom::test {
namespace {

void read_scenario(const std::string& text) {
  // The first line that begins with ! starts an override, as KEY=VALUE.
  const std::size_t end = text.find("\n!");
  Scenario scenario = Scenario::parse(text.substr(0, end));
  if (const std::size_t equals = text.find('=', end); equals != std::string::npos) {
    scenario = scenario.with(text.substr(end + 2, equals - end - 2), text.substr(equals + 1));
  }
  const Value& root = scenario.document().root;
  // A scenario must not make the fuzzer read other files.
  const std::string written = to_toml(root);
  if (written.find("file") != std::string::npos || written.find("table") != std::string::npos) return;
  if (!is_one_particle_system(root)) {
    const EnsemblePlan plan(scenario.document());
    static_cast<void>(plan.tree_of(plan.members() - 1));
    return;
  }
  // What has been resolved must resolve to itself, or a run could not be resumed.
  const std::string resolved = read_particle_scenario(root, "", Defaults::current).resolved();
  try {
    const Value again = parse_toml(resolved, "resolved");
    if (!first_difference(parse_toml(read_particle_scenario(again, "", Defaults::current).resolved(), "again"), again)
             .empty())
      std::abort();
  } catch (const InputError&) {
    std::abort();
  }
}

/// Reads a typed model, and runs it for a few steps. A text without a line break is put into a model as a formula.
void run_equations(const std::string& text) {
  const std::string formula = to_inline_toml({text});
  const std::string around = fmt::format(
      "parameters.a = 2\nstate = {{ x = 1, y = 0 }}\nformulas.f = {}\nflow = {{ x = 'y', "
      "y = 'f' }}\ntransition = [{{ when = 'f > 2', do = {{ x = '-x' }} }}]",
      formula);
  Value root = parse_toml(text.find('\n') == std::string::npos ? around : text, "scenario");
  root.put("model", {std::string(equations::typed_model_name), root.origin});
  root.put("t_end", {5.0, root.origin});
  conform(root, keys_of(root));
  equations::Drawing drawing;
  const HybridScenario scenario = read_hybrid_scenario({root, ""}, &drawing);
  const std::array times{0.0, 1.0, 5.0};
  const hybrid::Results results =
      hybrid::integrate(*scenario.model, {.tolerance = 1e-6, .max_events = 50, .max_steps = 100, .frame_times = times},
                        {std::span(times).last(1), scenario.parameters});
  if (results.status.front() == MemberStatus::not_run) std::abort();
}

void read_members(const std::string& text) {
  std::vector<std::string> notes;
  read_member_table(fuzz_folder().write("members.csv", text),
                    keys_of_model(text.size() % 2 == 0 ? "pendulum" : "particles"), notes);
}

/// Reads the file, and fits it to one of several scenarios.
void start_from(const std::string& path, std::size_t choice) {
  constexpr std::array settings{"", "species = [{}, {}]", R"(species = [{ name = "A" }, { name = "b", radius = 1 }])",
                                "box = { size = [9, 9], boundary = 'walls' }\nstart.frame = 0",
                                "box.packing_fraction = 0.1"};
  const std::string text = fmt::format("t_end = 0\nstart.file = '{}'\n{}", path, settings[choice % settings.size()]);
  read_particle_scenario(parse_toml(text, "scenario"), "", Defaults::current);
}

void read_mesh_file(const std::string& bytes) {
  constexpr std::array settings{"", "inside = true", "scale = 3\nrepeat = { count = [2, 1, 1], step = [4, 0, 0] }"};
  const std::string text =
      fmt::format("t_end = 0\nbox.size = [9, 9, 9]\nspecies.count = 2\n[[obstacle]]\nshape = 'mesh'\nfile = '{}'\n{}",
                  fuzz_folder().write("mesh.stl", bytes), settings[bytes.size() % settings.size()]);
  read_particle_scenario(parse_toml(text, "scenario"), "", Defaults::current);
}

void read_list_file(const std::string& bytes) {
  constexpr std::array settings{
      "species.radius.file = '{}'",
      "species.positions = [[1, 1], [2, 1], [3, 1]]\nbond = {{ file = '{}', length = [0.5, 2] }}"};
  const std::string list =
      fmt::format(fmt::runtime(settings[bytes.size() % 2]), fuzz_folder().write("list.csv", bytes));
  read_particle_scenario(parse_toml("t_end = 0\nbox.size = [9, 9]\n" + list, "scenario"), "", Defaults::current);
}

using Parser = std::function<void(const std::string&)>;

Parser start_file_named(const char* name) {
  return [name](const std::string& bytes) { start_from(fuzz_folder().write(name, bytes), bytes.size()); };
}

/// The bytes before the first empty line become the .nfo file, and those after it become the packing.
void start_from_packing(const std::string& bytes) {
  const std::size_t end = std::min(bytes.find("\n\n"), bytes.size());
  for (const char* name : {"start.nfo", "generation.conf"}) fuzz_folder().write(name, bytes.substr(0, end));
  start_from(fuzz_folder().write("start.xyzd", bytes.substr(std::min(end + 2, bytes.size()))), end);
}

const Parser& chosen_parser() {
  static const std::map<std::string, Parser> parsers{
      {"scenario", read_scenario},
      {"equations", run_equations},
      {"members", read_members},
      {"csv", start_file_named("start.csv")},
      {"list", read_list_file},
      {"xyz", start_file_named("start.xyz")},
      {"dump", start_file_named("start.dump")},
      {"data", start_file_named("start.data")},
      {"gsd", start_file_named("start.gsd")},
      {"sph", start_file_named("start.sph")},
      {"dynamo", start_file_named("start.xml")},
      {"stl", read_mesh_file},
      {"xyzd", start_from_packing},
      {"h5md", [](const std::string& edits) { start_from(edited_trajectory(edits), edits.size()); }},
      {"result", read_edited_result},
      {"checkpoint", load_edited_checkpoint}};
  const char* const name = std::getenv("PARSER");
  return parsers.at(name != nullptr ? name : "scenario");
}

}  // namespace
}  // namespace carom::test

// HDF5 1.10 loses a few bytes of its own when some calls fail.
// NOLINTNEXTLINE: the sanitizer looks for this name.
extern "C" __attribute__((visibility("default"))) const char* __lsan_default_suppressions() { return "leak:libhdf5"; }

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    carom::test::chosen_parser()({data, data + size});
  } catch (const carom::InputError&) {
    return 0;
  }
  return 0;
}
