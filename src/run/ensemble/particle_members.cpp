#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <exception>
#include <limits>
#include <system_error>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "particles/schedule/lanes/lane_kernel.hpp"
#include "particles/validation/validation.hpp"
#include "results/particles/analysis_writer.hpp"
#include "run/ensemble/analysis_columns.hpp"
#include "run/ensemble/member_folder.hpp"
#include "run/ensemble/member_runs.hpp"
#include "run/ensemble/member_scenario.hpp"
#include "run/ensemble/member_source.hpp"
#include "run/ensemble/summary_columns.hpp"
#include "run/particles/particle_footprint.hpp"
#include "run/particles/sleep_notes.hpp"
#include "scenario/particles/headcount.hpp"

namespace carom {
namespace {

/// Fills in the keys that all members share, and that the stored scenario therefore has. Returns the start file.
std::optional<std::filesystem::path> resolve_shared_keys(const Setting& root, const std::filesystem::path& folder) {
  root["ensemble"].resolve("member_files", false);
  const auto file = root["start"].find("file");
  return file ? std::optional(file->resolve_file(folder)) : std::nullopt;
}

/// What the surveyed members do about sleep, from which follow the notes that their ensemble may need.
class SleepSurvey {
 public:
  void add(const ParticleScenario& scenario) {
    const Stage& last = scenario.stages.back();
    is_on_ = is_on_ || scenario.has_sleep();
    can_act_ = can_act_ || sleep_can_act(scenario);
    is_forgone_ =
        is_forgone_ || (!scenario.has_sleep() && forgoes_sleep(last.gravity, last.conditions, last.growth.rate != 0));
  }

  /// Stored members have only their columns to go by. Of those, the potential energy tells that there is gravity.
  void add_notes_to(MemberSource& source) const {
    using Values = std::span<const double>;
    if (is_on_ && !can_act_) source.notes.emplace_back(note_on_idle_sleep);
    if (is_forgone_) {
      source.caveats.push_back({note_on_resting_contacts,
                                {"potential_energy", "guarded_collisions", "collisions", "wall_collisions"},
                                [](Values of) { return of[0] != 0 && is_mostly_at_rest(of[1], of[2] + of[3]); }});
    }
    if (can_act_) {
      source.caveats.push_back({note_on_sleepers,
                                {"potential_energy", "wall_pressure", "mean_temperature"},
                                [](Values of) { return of[0] != 0 && std::isnan(of[1]) && !std::isnan(of[2]); }});
    }
  }

 private:
  bool is_on_ = false;
  bool can_act_ = false;
  /// Whether a member never has it on, although it could act in the last stage.
  bool is_forgone_ = false;
};

/// Turns the members of a particle ensemble into columns. Those must be fixed before the first member runs, so a sample
/// of the members is read beforehand to find their sizes.
class ParticleMembers final : public MemberSource {
 public:
  ParticleMembers(const EnsemblePlan& plan, std::filesystem::path folder, const Execution& execution)
      : plan_(plan), folder_(std::move(folder)), execution_(execution) {
    Value tree = plan.tree();
    const Setting root(tree, "");
    if (const auto file = resolve_shared_keys(root, folder_)) workload.inputs.push_back(*file);
    has_files_ = root["ensemble"]["member_files"].flag();
    const std::vector<SummaryColumn> of_all = summary_columns(survey(undrawn_replicas(root)));
    summary_columns_.insert(summary_columns_.begin(), of_all.begin(), of_all.end());

    headlines = {"temperature", "pressure", "compressibility"};
    layout = plan.layout();
    layout.input_hash ^= start_hash_;
    layout.config = to_toml(tree);
    for (const SummaryColumn& column : summary_columns_) layout.columns.push_back({column.quantity});
    layout.columns.push_back({{"member_seed", ValueKind::bits}});
    layout.columns.push_back({{"state_hash", ValueKind::bits}});
    analyses_.add_to(layout);
    gaps = {{"mean_temperature_error", "mean_temperature",
             "no error bars of their own: they are too short, or still drift"}};
    // Every member that has run to its end has a time.
    for (const AnalysisKind& kind : analysis_kinds()) {
      for (const AnalysisFigure& figure : kind.figures) {
        if (!figure.if_missing.empty())
          gaps.push_back({column_name(kind.name, figure.array), "time", figure.if_missing});
      }
    }
    share_threads();
  }

  void complete_stored(MemberBlock& block) const override {
    for (const SummaryColumn& column : summary_columns_) {
      if (!column.is_zero_unless_stored) continue;
      const auto index =
          std::ranges::find(layout.columns, column.quantity.name, &Column::name) - layout.columns.begin();
      for (std::size_t row = 0; row < block.status.size(); ++row) {
        double& value = block.columns[index][row];
        if (block.status[row] == MemberStatus::done && std::isnan(value)) value = 0;
      }
    }
  }

  void forget(const MemberRange& members, const std::filesystem::path& checkpoint_folder) const override {
    // Small members run faster than a file could be looked for, and seldom leave one.
    std::error_code ignored;
    const auto is_checkpoint = [](const auto& entry) { return entry.path().extension() == ".checkpoint"; };
    if (std::ranges::none_of(std::filesystem::directory_iterator(checkpoint_folder, ignored), is_checkpoint)) return;
    for (std::uint64_t index = 0; index < members.count; ++index) {
      const MemberIdentity identity = plan_.numbering().identity_of(members.member(index));
      std::filesystem::remove(checkpoint_folder / checkpoint_name(identity), ignored);
    }
  }

  [[nodiscard]] std::optional<MemberBlock> run(const BlockRequest& request) const override {
    std::vector<double> numbers;
    MemberBlock block = plan_.begin_block(request.members, numbers);
    const std::size_t first_column = block.columns.size();
    const std::size_t count = request.members.count;
    for (const Column& column : std::span(layout.columns).subspan(first_column))
      block.columns.emplace_back(count * column.width(), std::numeric_limits<double>::quiet_NaN());
    block.status.resize(count);

    std::vector<bool> has_ended(count);
    const MemberRecipe recipe{plan_, [&](std::uint64_t member) { return read(member); },
                              [&](std::span<const AnalysisResult> results) { analyses_.check_room(results); },
                              execution_, has_files_};
    run_particle_members(recipe, request, [&](std::uint64_t row, const MemberOutcome& outcome) {
      has_ended[row] = true;
      block.status[row] = outcome.status;
      if (!outcome.summary) block.failures.push_back({block.member(row), outcome.reason});
      fill_row(outcome, block.member(row), std::span(block.columns).subspan(first_column), row);
    });
    std::ranges::sort(block.failures, {}, &Failure::member);

    const auto rows = static_cast<std::size_t>(std::ranges::find(has_ended, false) - has_ended.begin());
    if (rows == 0) return std::nullopt;
    block.status.resize(rows);
    for (std::vector<double>& column : block.columns) column.resize(column.size() / count * rows);
    std::erase_if(block.failures, [&](const Failure& failure) { return failure.member >= block.member(rows); });
    return block;
  }

 private:
  [[nodiscard]] ParticleScenario read(std::uint64_t member) const {
    ParticleScenario scenario = read_member_scenario(plan_, member, folder_);
    // Asking the system for its free memory takes longer than a small member runs, so only a large one asks.
    if (particle_memory(scenario) > 2 * surveyed_memory_)
      require_particle_memory(scenario, plan_.tree().origin.place());
    return scenario;
  }

  /// The `columns` are those after the swept keys. They hold NaN for whatever the member does not have.
  void fill_row(const MemberOutcome& outcome, std::uint64_t member, std::span<std::vector<double>> columns,
                std::size_t row) const {
    const std::size_t figures = summary_columns_.size();
    for (std::size_t index = 0; index < figures && outcome.summary; ++index) {
      if (const auto value = summary_columns_[index].value_in(*outcome.summary)) columns[index][row] = *value;
    }
    columns[figures][row] = std::bit_cast<double>(plan_.seed_of(member));
    columns[figures + 1][row] = std::bit_cast<double>(outcome.summary ? outcome.summary->state_hash : 0);
    analyses_.fill_row(outcome.analyses, columns.subspan(figures + 2), row);
  }

  /// The key that asks for members which differ in their seed alone. There is none if sizes or other keys are drawn
  /// from that seed.
  [[nodiscard]] std::optional<Setting> undrawn_replicas(const Setting& root) const {
    const auto draws_sizes = [](const Setting& table) {
      return table.has("radius") && table["radius"].value().as<Value::Table>() != nullptr;
    };
    if (plan_.has_draws() || std::ranges::any_of(root.elements_of("species"), draws_sizes)) return std::nullopt;
    if (plan_.replicas() > 1) return root["ensemble"]["replicas"];
    const auto seeds = root["ensemble"].find("grid");
    return seeds && seeds->has("seed") && plan_.members() > 1 ? seeds->find("seed") : std::nullopt;
  }

  /// Reads a sample of the members to size the columns and the memory, and places one to show that the scenario can
  /// start. Returns the most dimensions that any member has.
  int survey(const std::optional<Setting>& replicas) {
    std::exception_ptr first_error;
    bool one_starts = false;
    int dimensions = 2;
    SleepSurvey sleep;
    const std::vector<std::uint64_t> sample = plan_.sample();
    for (const std::uint64_t member : sample) {
      try {
        ParticleScenario scenario = read(member);
        if (member == plan_.oldest_member()) start_hash_ = scenario.start.input_hash;
        if (!one_starts) {
          if (replicas) refuse_identical_copies(scenario, *replicas);
          StartReport report{.notes = scenario.start.notes};
          scenario.start.recipe.means.threads = execution_.threads;
          validate(make_start(scenario.start.recipe, report));
          notes = std::move(report.notes);
          one_starts = true;
        }
        dimensions = std::max(dimensions, scenario.start.recipe.given.box.dimensions);
        particles_ = std::max(particles_, likely_most_particles(scenario.start.recipe, scenario.stages));
        std::vector<AnalysisResult> shapes;
        shapes.reserve(scenario.analyses.size());
        for (const AnalysisPlan& plan : scenario.analyses) shapes.push_back(plan.result_of(*plan.make(), 0));
        analyses_.make_room(shapes);
        add_columns_for(scenario, summary_columns_);
        sleep.add(scenario);
        surveyed_memory_ = std::max(surveyed_memory_, particle_memory(scenario));
        if (has_files_) workload.member_file_bytes += particle_output_size(scenario);
      } catch (const InputError&) {
        if (!first_error) first_error = std::current_exception();
      }
    }
    if (!one_starts) std::rethrow_exception(first_error);
    sleep.add_notes_to(*this);
    workload.member_file_bytes *= static_cast<double>(plan_.members()) / static_cast<double>(sample.size());
    const bool varies = std::ranges::count(plan_.swept(), "box.dimensions", &SweptKey::path) > 0;
    return varies ? 3 : dimensions;
  }

  /// A thread for each member is the most efficient, unless members are so few that threads would idle, or so large
  /// that they do not fit side by side.
  void share_threads() {
    constexpr double particles_a_thread = 20'000;
    const double threads = execution_.threads;
    const auto members = static_cast<double>(plan_.members());
    const bool shares = execution_.engine == Engine::tiled && members < 4 * threads && std::fmod(members, threads) != 0;
    const double usable = shares ? std::clamp(std::floor(particles_ / particles_a_thread), 1.0, threads) : 1;
    const double fitting = std::max(std::floor(available_memory() / surveyed_memory_), 1.0);
    workload.concurrency = static_cast<int>(std::min({std::floor(threads / usable), members, fitting}));
    execution_.threads /= workload.concurrency;
    double values = 0;
    for (const Column& column : layout.columns) values += static_cast<double>(column.width());
    // Only members that can run side by side gain from sharing a block.
    if (execution_.engine == Engine::tiled && particles_ <= most_balls_in_lanes && !has_files_)
      workload.block_size = static_cast<std::size_t>(std::clamp(2e5 / values, double{member_lanes}, 1024.0));
    // Where results are small, a slow member need not hold up the others.
    const double blocks = std::clamp(1e6 / values, 2.0, 256.0) / static_cast<double>(workload.block_size);
    workload.in_flight =
        static_cast<std::size_t>(std::max(blocks, 2.0)) * static_cast<std::size_t>(workload.concurrency);
    workload.memory_bytes = surveyed_memory_ * workload.concurrency;
  }

  const EnsemblePlan& plan_;
  std::filesystem::path folder_;
  /// The scheduler and the threads that each member gets.
  Execution execution_;
  bool has_files_ = false;
  double surveyed_memory_ = 0;
  double particles_ = 0;
  std::uint64_t start_hash_ = 0;
  std::vector<SummaryColumn> summary_columns_;
  AnalysisColumns analyses_;
};

}  // namespace

std::string particle_members_config(const EnsemblePlan& plan, const std::filesystem::path& folder) {
  Value tree = plan.tree();
  resolve_shared_keys({tree, ""}, folder);
  return to_toml(tree);
}

std::unique_ptr<MemberSource> particle_members(const EnsemblePlan& plan, const std::filesystem::path& folder,
                                               const Execution& execution) {
  return std::make_unique<ParticleMembers>(plan, folder, execution);
}

}  // namespace carom
