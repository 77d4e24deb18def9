#include "cli/commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <new>
#include <optional>
#include <string>
#include <vector>

#include "carom/core/error.hpp"
#include "carom/core/version.hpp"
#include "carom/run/run.hpp"
#include "carom/scenario/scenario.hpp"
#include "cli/progress_meter.hpp"
#include "cli/sharing.hpp"
#include "cli/stop_signals.hpp"
#include "core/text.hpp"
#include "core/workers.hpp"
#include "live/live.hpp"
#include "run/kinds_of_run.hpp"
#include "run/stored/export.hpp"
#include "scenario/model_keys.hpp"
#include "viewer/view.hpp"

namespace carom {
namespace {

constexpr int exit_failed = 1;
constexpr int exit_bad_input = 2;

/// The options of all subcommands, which CLI11 fills in. Each subcommand uses only some of them.
struct Arguments {
  /// The arguments after the program's name, exactly as they were given.
  std::vector<std::string> words;
  /// A scenario, a built-in name or a result, as the command needs.
  std::string subject;
  std::vector<std::string> overrides;
  std::string output;
  std::vector<std::string> files;
  bool force = false;
  bool resume = false;
  double max_seconds = RunOptions().max_seconds;
  std::string shard;
  bool mpi = false;
  bool no_mpi = false;
  int threads = 0;
  std::string engine = "tiled";
  ExportChoice choice;
  int port = 0;
  bool json = false;
  bool quiet = false;

  /// The exit status, unless the command throws.
  int status = 0;
};

void tell(const std::string& message) { std::fputs(("carom: " + message + "\n").c_str(), stderr); }

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw RunError("cannot write to standard output");
}

void print(const Report& report, const Arguments& arguments) {
  print(arguments.json ? report.json + "\n" : report.text);
}

Scenario with_overrides(Scenario scenario, const Arguments& arguments) {
  for (const std::string_view assignment : arguments.overrides) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(fmt::format("--set {}: there is no value; write KEY=VALUE, as in --set t_end=100", assignment));
    }
    scenario = scenario.with(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
  }
  return scenario;
}

Scenario load_scenario(const Arguments& arguments) {
  return with_overrides(Scenario::load(arguments.subject), arguments);
}

Shard parse_shard(const std::string& text) {
  Shard shard;
  if (text.empty()) return shard;
  const char* const end = text.data() + text.size();
  const auto [slash, error] = std::from_chars(text.data(), end, shard.index);
  if (error == std::errc() && slash != end && *slash == '/') {
    const auto rest = std::from_chars(slash + 1, end, shard.count);
    if (rest.ec == std::errc() && rest.ptr == end && shard.index < shard.count && shard.count <= 1'000'000'000)
      return shard;
  }
  throw InputError(fmt::format("--shard is {}; write I/N with I from 0 to N - 1, as in --shard 0/4", quote(text)));
}

RunOptions run_options(const Arguments& arguments) {
  RunOptions options{.output = arguments.output,
                     .force = arguments.force,
                     .execution = {arguments.engine == "tiled" ? Engine::tiled : Engine::reference, arguments.threads},
                     .resume = arguments.resume,
                     .shard = parse_shard(arguments.shard),
                     .max_seconds = arguments.max_seconds,
                     .should_stop = stop_is_asked};
  if (!arguments.quiet) options.on_note = tell;
  return options;
}

Report run_with_progress(const Arguments& arguments, const Sharing& sharing) {
  WorkerRanks worker_ranks(sharing.communicator());
  RunOptions options = run_options(arguments);
  std::optional<ProgressMeter> meter;
  options.on_progress = [](const Progress& /*progress*/) { mark_set_up_done(); };
  if (!arguments.quiet) meter.emplace().attach(options);
  const Scenario scenario = load_scenario(arguments);
  sharing.check_running_alone(scenario.document().root.find("ensemble") != nullptr, options);
  if (!is_one_particle_system(scenario.document().root)) return run_members(scenario.document(), options, worker_ranks);
  if (sharing.communicator() != nullptr && options.on_note)
    options.on_note("MPI shares out ensembles; this one system runs on rank 0 alone");
  worker_ranks.dismiss();
  return run(scenario, options);
}

Report check_with_progress(const Arguments& arguments) {
  RunOptions options = run_options(arguments);
  std::optional<ProgressMeter> meter;
  if (!arguments.quiet) meter.emplace().attach(options);
  return check(load_scenario(arguments), options);
}

Report analyse_with_progress(const Arguments& arguments) {
  RunOptions options = run_options(arguments);
  // Until the frames have been counted, nothing polls for a stop, so a signal must end the process by itself.
  options.on_progress = [](const Progress& progress) {
    if (progress.members_done > 0) return;
    mark_set_up_done();
    catch_stop_signals();
  };
  std::optional<ProgressMeter> meter;
  if (!arguments.quiet) meter.emplace().attach(options);
  return analyse(arguments.subject, with_overrides(Scenario::parse(""), arguments), arguments.choice.frames, options);
}

void conclude(const Report& report, Arguments& arguments) {
  print(report, arguments);
  if (report.stopped) arguments.status = exit_stopped;
  if (report.failed_members == 0) return;
  throw RunError(fmt::format("{} failed; the summary and the result's group \"failures\" say why",
                             counted(report.failed_members, "member")));
}

/// Describes the job by everything that decides the result and its path. Ranks that share a run must agree in this, and
/// may differ in other options, such as their threads.
std::string job_of(const Arguments& arguments) {
  std::error_code ignored;
  return fmt::format("{}\n{}\n{}\n{}", std::filesystem::current_path(ignored).string(), arguments.subject,
                     arguments.output, fmt::join(arguments.overrides, "\n"));
}

void run_command(Arguments& arguments) {
  catch_stop_signals();
  Sharing::Choice choice = arguments.mpi ? Sharing::Choice::join : Sharing::Choice::automatic;
  // Shards are independent, however they were launched.
  if (arguments.no_mpi || !arguments.shard.empty()) choice = Sharing::Choice::alone;
  const Sharing sharing(choice, arguments.words, job_of(arguments));
  if (sharing.communicator() != nullptr && sharing.communicator()->rank() > 0) {
    mark_set_up_done();
    work_for_first_rank(*sharing.communicator(), run_options(arguments));
  } else {
    conclude(run_with_progress(arguments, sharing), arguments);
  }
}

/// Adds the options of a command that makes a file from results. Returns the option `-o`.
CLI::Option* add_output_options(CLI::App* command, const std::string& output, Arguments& arguments) {
  CLI::Option* option = command->add_option("-o,--output", arguments.output, output)->type_name("FILE");
  command->add_flag("--force", arguments.force, "Replace an existing file");
  command->add_flag("--json", arguments.json, "Print one JSON object");
  command->add_flag("-q,--quiet", arguments.quiet, "Show no notes");
  return option;
}

void add_merge_command(CLI::App& app, Arguments& arguments) {
  CLI::App* command = app.add_subcommand("merge", "Join an ensemble's shards, or a run's segments, into one file");
  command->add_option("FILES", arguments.files, "Every shard, or one result")->required();
  add_output_options(command, "The joined result", arguments);
  command->callback([&] {
    const std::vector<std::filesystem::path> files(arguments.files.begin(), arguments.files.end());
    conclude(merge(files, run_options(arguments)), arguments);
  });
}

void add_export_command(CLI::App& app, Arguments& arguments) {
  CLI::App* command = app.add_subcommand("export", "Convert a result for another program");
  command->add_option("FILE", arguments.subject, "A result of `carom run`")->required();
  add_output_options(command, "Its suffix is the format: .xyz, .dump, .data, .gsd, .sph, .xyzd, .xdmf or .csv",
                     arguments)
      ->required();
  command
      ->add_option("--frames", arguments.choice.frames,
                   "As in 0,-1 or 10:20 or ::5 (default: all, or the last if one fits)")
      ->type_name("LIST");
  command
      ->add_option("--table", arguments.choice.table,
                   "For CSV: start (a frame as a start file), observables, members, trajectory, events, statistics, "
                   "rdf and so on")
      ->type_name("NAME");
  command->callback([&] {
    catch_stop_signals();
    mark_set_up_done();
    print(export_result(arguments.subject, arguments.choice, run_options(arguments)), arguments);
  });
}

void add_view_command(CLI::App& app, Arguments& arguments) {
  CLI::App* command = app.add_subcommand("view", "Write a result as one page for a browser, to play and explore");
  command->add_option("FILE", arguments.subject, "A result of `carom run`")->required();
  add_output_options(command, "The page (default: the result's name, with .html)", arguments);
  command->callback([&] { print(viewer::view_result(arguments.subject, run_options(arguments)), arguments); });
}

void list_scenarios() {
  for (const BuiltInScenario& scenario : built_in_scenarios())
    print(fmt::format("{:<16}{}\n", scenario.name, scenario.description));
}

void add_keys_and_threads(CLI::App* command, const std::string& example, Arguments& arguments) {
  command->add_option("--set", arguments.overrides, "Change a key, as in --set " + example + "; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command->add_option("--threads", arguments.threads, "How many threads (default: the cores this process may use)")
      ->check(CLI::Range(1, max_threads));
}

void add_scenario_options(CLI::App* command, Arguments& arguments) {
  command->add_option("SCENARIO", arguments.subject, "A TOML file, or a name from `carom list`")->required();
  add_keys_and_threads(command, "species.0.count=500", arguments);
}

void add_analyse_command(CLI::App& app, Arguments& arguments) {
  CLI::App* command = app.add_subcommand("analyse", "Run analyses on stored frames, Carom's or another program's");
  command->add_option("FILE", arguments.subject, "A result of `carom run`, or any file that start.file can name")
      ->required();
  add_keys_and_threads(command, "analysis.rdf={}", arguments);
  command->add_option("--frames", arguments.choice.frames, "As in 10:20 or ::5 or 0,-1 (default: all)")
      ->type_name("LIST");
  add_output_options(command, "The result (default: a free name, after the file)", arguments);
  command->get_option("--quiet")->description("Show no progress and no notes");
  command->callback([&] { print(analyse_with_progress(arguments), arguments); });
}

void add_live_command(CLI::App& app, Arguments& arguments) {
  CLI::App* command = app.add_subcommand("live", "Run a scenario in a browser, with sliders, until Ctrl-C");
  add_scenario_options(command, arguments);
  command->add_option("--port", arguments.port, "On 127.0.0.1 (default: a free one)")->check(CLI::Range(0, 65535));
  command->callback([&] {
    const auto on_ready = [](const std::string& address) {
      catch_stop_signals();
      mark_set_up_done();
      tell("open this address in a browser; Ctrl-C stops");
      print(address + "\n");
    };
    live::serve(load_scenario(arguments), {arguments.port, {.threads = arguments.threads}, on_ready, stop_is_asked});
  });
}

CLI::App* add_scenario_command(CLI::App& app, const std::string& name, const std::string& description,
                               Arguments& arguments) {
  CLI::App* command = app.add_subcommand(name, description);
  add_scenario_options(command, arguments);
  command->add_option("-o,--output", arguments.output, "The result (default: a free name, after the scenario)")
      ->type_name("FILE");
  command->add_flag("--force", arguments.force, "Replace an existing result");
  command->add_flag("--resume", arguments.resume, "Go on with the result, or extend it; start if there is none");
  command->add_option("--max-seconds", arguments.max_seconds, "Stop after so long, resumably, with status 75")
      ->type_name("S")
      ->check(CLI::NonNegativeNumber.description(""));
  command->add_option("--shard", arguments.shard, "Run only the members whose number is I modulo N")->type_name("I/N");
  command->add_flag("--no-mpi", arguments.no_mpi, "Run alone, whatever launcher started this");
  command->add_flag("--mpi", arguments.mpi, "Share the run with the other ranks, although a script started it")
      ->excludes("--no-mpi", "--shard");
  command->add_option("--engine", arguments.engine, "The scheduler; both give the same bits (default: tiled)")
      ->check(CLI::IsMember({"tiled", "reference"}));
  command->add_flag("--json", arguments.json, "Print one JSON object");
  command->add_flag("-q,--quiet", arguments.quiet, "Show no progress and no notes");
  return command;
}

void add_commands(CLI::App& app, Arguments& arguments) {
  add_scenario_command(app, "run", "Run a scenario and write its result", arguments)->callback([&] {
    run_command(arguments);
  });
  add_scenario_command(app, "check", "Validate a scenario, and estimate memory and output size", arguments)
      ->callback([&] { print(check_with_progress(arguments), arguments); });
  app.add_subcommand("list", "List the built-in scenarios")->callback(list_scenarios);

  CLI::App* start_from = app.add_subcommand("new", "Print a built-in scenario, commented, to start from");
  start_from->add_option("NAME", arguments.subject, "A name from `carom list`")->required();
  start_from->callback([&] { print(built_in_scenario(arguments.subject).text); });

  CLI::App* keys = app.add_subcommand("keys", "Describe every scenario key");
  keys->add_option("MODEL", arguments.subject,
                   "particles (the default), equations, pendulum, bouncing_ball, stairs or price; or a scenario");
  keys->callback([&] { print(scenario_key_reference(arguments.subject.empty() ? "particles" : arguments.subject)); });

  CLI::App* describe = app.add_subcommand("info", "Say what a result holds, and whether it is complete");
  describe->add_option("FILE", arguments.subject, "A result of `carom run`")->required();
  describe->add_flag("--json", arguments.json, "Print one JSON object");
  describe->callback([&] { print(info(arguments.subject), arguments); });
  add_analyse_command(app, arguments);
  add_merge_command(app, arguments);
  add_export_command(app, arguments);
  add_view_command(app, arguments);
  add_live_command(app, arguments);
}

int execute(int argc, char** argv) {
  CLI::App app("Carom: exact, parallel event-driven simulation of hard disks, spheres and hybrid systems", "carom");
  app.set_version_flag("--version", fmt::format("carom {}", version()));
  app.footer(
      "Start with: carom run billiards\nExit status: 0 done, 1 the run failed, 2 bad input, 75 stopped and resumable");
  app.require_subcommand(0, 1);
  Arguments arguments{.words = {argv + std::min(argc, 1), argv + argc}};
  add_commands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    throw InputError(fmt::format("{}; see carom {}--help", error.what(), command));
  }
  if (!app.get_subcommands().empty()) return arguments.status;
  std::fputs(app.help().c_str(), stderr);
  return exit_bad_input;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  // Reaching a limit on file size should make the write fail, as a full disk does, instead of killing the process
  // without a message.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return execute(argc, argv);
  } catch (const InputError& error) {
    tell(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    tell("out of memory; use fewer particles, frames or events, or a machine with more");
  } catch (const std::exception& error) {
    tell(error.what());
  }
  return exit_failed;
}

}  // namespace carom
