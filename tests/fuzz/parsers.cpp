// libFuzzer's entry for every parser of users' files. PARSER names the one to try; tools/fuzz runs them all.
// Any input must be read, or refused with an InputError.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <sstream>
#include <string>

#include "carom/core/error.hpp"
#include "import/start_file.hpp"
#include "io/text_file.hpp"
#include "scenario/document.hpp"
#include "scenario/ensemble_plan.hpp"
#include "scenario/member_table.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/particle_scenario.hpp"
#include "scenario/resumption.hpp"
#include "scenario/toml_reader.hpp"

namespace carom {
namespace {

std::string as_file(const std::string& bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

void read_scenario(const std::string& text) {
  // Lines that begin with ! are overrides.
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
  const std::string resolved = read_particle_scenario(root, "", Defaults::current).resolved;
  try {
    const Value again = parse_toml(resolved, "resolved");
    if (!first_difference(parse_toml(read_particle_scenario(again, "", Defaults::current).resolved, "again"), again)
             .empty())
      std::abort();
  } catch (const InputError&) {
    std::abort();
  }
}

void read_members(const std::string& text) {
  std::vector<std::string> notes;
  read_member_table(as_file(text), keys_of_model(text.size() % 2 == 0 ? "pendulum" : "particles"), notes);
}

void read_gsd(const std::string& bytes) {
  std::istringstream stream(bytes);
  read_start_gsd(stream, "input", -1);
}

const std::function<void(const std::string&)>& chosen_parser() {
  static const std::map<std::string, std::function<void(const std::string&)>> parsers{
      {"scenario", read_scenario},
      {"members", read_members},
      {"csv", [](const std::string& text) { read_start_csv(as_file(text)); }},
      {"xyz", [](const std::string& text) { read_start_xyz(text, "input", -1); }},
      {"dump", [](const std::string& text) { read_lammps_dump(text, "input", -1); }},
      {"data", [](const std::string& text) { read_lammps_data(text, "input"); }},
      {"gsd", read_gsd}};
  const char* const name = std::getenv("PARSER");
  return parsers.at(name != nullptr ? name : "scenario");
}

}  // namespace
}  // namespace carom

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    carom::chosen_parser()({data, data + size});
  } catch (const carom::InputError&) {
    return 0;
  }
  return 0;
}
