#include "run/ensemble/member_runs.hpp"

#include <memory>
#include <utility>

#include "carom/core/error.hpp"
#include "core/stopwatch.hpp"
#include "core/write_error.hpp"
#include "particles/schedule/lanes/lane_pool.hpp"
#include "run/ensemble/member_folder.hpp"
#include "run/particles/particle_run.hpp"
#include "run/particles/sleep_notes.hpp"

namespace carom {
namespace {

class MemberRuns {
 public:
  using Take = std::function<void(std::uint64_t, const MemberOutcome&)>;

  MemberRuns(const MemberRecipe& recipe, const BlockRequest& request, const Take& take)
      : recipe_(recipe),
        request_(request),
        take_(take),
        lanes_(request.members.count > 1 ? std::make_unique<LanePool>() : nullptr),
        seats_(lanes_ ? member_lanes : 1) {}

  void run() {
    for (;;) {
      bool any_waits = false;
      for (Seat& seat : seats_) {
        while ((seat.run || (next_ < request_.members.count && !is_stopping_)) && !work_until_waiting(seat)) {
        }
        any_waits = any_waits || seat.run.has_value();
      }
      if (!any_waits) break;
      lanes_->run();
      poll();
    }
  }

 private:
  /// The place of one member that is under way.
  struct Seat {
    std::uint64_t index = 0;
    Stopwatch running;
    /// The share of the member that has been counted as progress.
    double reported = 0;
    /// The member's clock when it took the seat.
    double first_time = 0;
    std::optional<OutputFile> output;
    std::optional<ParticleRun> run;
  };

  void poll() {
    request_.on_progress(std::exchange(progress_, 0));
    is_stopping_ = is_stopping_ || request_.should_stop();
  }

  /// Takes the seat's member further, or the next member if the seat is free. Returns true if the member now waits for
  /// the lanes to run, and false if the seat is free again.
  bool work_until_waiting(Seat& seat) {
    const auto fail = [&](MemberStatus status, const std::exception& error) {
      take_(seat.index, {.status = status, .reason = error.what()});
    };
    try {
      if (!seat.run) begin(seat);
      if (seat.run->advance() == StagedRun::Halt::waits) return true;
      if (seat.run->staged().has_ended()) finish(seat);
    } catch (const StoppedInSetUp&) {
      is_stopping_ = true;
    } catch (const WriteError&) {
      throw;
    } catch (const InputError& error) {
      fail(MemberStatus::invalid_parameters, error);
    } catch (const RunError& error) {
      fail(MemberStatus::run_failed, error);
    }
    seat.run.reset();
    seat.output.reset();
    return false;
  }

  /// Reading a scenario takes longer than a small member runs. So replicas share one, if only their seeds differ.
  ParticleScenario scenario_of(std::uint64_t member) {
    const EnsemblePlan& plan = recipe_.plan;
    const std::uint64_t point = member / plan.replicas();
    if (shared_ && shared_point_ == point) {
      ParticleScenario scenario = *shared_;
      scenario.start.recipe.given.seed = plan.seed_of(member);
      return scenario;
    }
    ParticleScenario scenario = recipe_.read(member);
    if (lanes_ && plan.replicas() > 1 && !plan.has_draws() && !scenario.start.recipe.reading_has_used_seed) {
      shared_ = scenario;
      shared_point_ = point;
    }
    return scenario;
  }

  [[nodiscard]] MemberIdentity identity_of(const Seat& seat) const {
    return recipe_.plan.numbering().identity_of(request_.members.member(seat.index));
  }

  [[nodiscard]] std::filesystem::path file_of(const Seat& seat) const {
    return request_.member_folder / (request_.files_wait ? waiting_file_name(identity_of(seat))
                                                         : member_file_name(request_.members.member(seat.index)));
  }

  [[nodiscard]] std::filesystem::path checkpoint_of(const Seat& seat) const {
    if (request_.checkpoint_folder.empty()) return {};
    return request_.checkpoint_folder / checkpoint_name(identity_of(seat));
  }

  void begin(Seat& seat) {
    seat.index = next_++;
    seat.running = {};
    seat.reported = 0;
    if (!request_.resumes || !resume(seat)) {
      ParticleScenario scenario = scenario_of(request_.members.member(seat.index));
      scenario.start.recipe.means.should_stop = [this] { return request_.should_stop(); };
      seat.run.emplace(std::move(scenario), recipe_.execution, std::filesystem::path(), lanes_.get());
      try {
        record(seat, false);
      } catch (const InputError& error) {
        throw WriteError(error.what());
      }
    }
    seat.first_time = seat.run->staged().time();
    recipe_.check_room(seat.run->analyses());
    seat.run->begin([this, &seat] { return checkpoint_of(seat); }, [this, &seat] { return on_step(seat); });
  }

  /// Goes on from the member's checkpoint, or else from the final state in its own file. Returns false if it has
  /// neither in a form that can be used. It then starts afresh, which gives the same bits.
  bool resume(Seat& seat) {
    const std::filesystem::path checkpoint = checkpoint_of(seat);
    if (std::filesystem::exists(checkpoint) && resume_from(checkpoint, seat)) return true;
    const auto final_state = recipe_.has_files ? final_state_of(file_of(seat)) : std::nullopt;
    return final_state && resume_from(*final_state, seat);
  }

  bool resume_from(const std::filesystem::path& checkpoint, Seat& seat) {
    try {
      ParticleScenario scenario = scenario_of(request_.members.member(seat.index));
      const bool has_t_end = !scenario.has_stages;
      const double t_end = scenario.stages.front().duration;
      const StagedRun& staged =
          seat.run.emplace(std::move(scenario), recipe_.execution, checkpoint, lanes_.get()).staged();
      // A checkpoint that was made after the member's end holds its results, and cannot take it to a later one.
      if (has_t_end && (staged.has_ended() ? staged.time() != t_end : staged.time() > t_end)) {
        seat.run.reset();
      } else {
        record(seat, true);
      }
    } catch (const InputError&) {
      seat.run.reset();
    }
    return seat.run.has_value();
  }

  void record(Seat& seat, bool resumes) {
    if (!recipe_.has_files || seat.run->staged().has_ended()) return;
    seat.output.emplace(OutputRequest{.path = file_of(seat), .force = !resumes, .resume = resumes}, "member", ".h5md")
        .claim();
    seat.run->record_to(*seat.output);
  }

  bool on_step(Seat& seat) {
    const StagedRun& staged = seat.run->staged();
    const double t_end = staged.expected_end();
    const double share = t_end > 0 ? staged.time() / t_end : 1;
    progress_ += share - std::exchange(seat.reported, share);
    if (request_.on_note && !has_named_sleep_ && is_slow_without_sleep(staged.engine())) {
      request_.on_note(note_on_resting_contacts);
      has_named_sleep_ = true;
    }
    // Members in lanes are asked to stop only after the lanes have run, so every run gets somewhere.
    if (!staged.engine().is_waiting() && (!lanes_ || staged.time() > seat.first_time)) poll();
    return !is_stopping_;
  }

  void finish(Seat& seat) {
    const MemberOutcome outcome{.summary = seat.run->finish(), .analyses = seat.run->analyses()};
    if (seat.output) tidy_up(*seat.output);
    // The results are written only after those of earlier members. A checkpoint keeps a stop meanwhile from wasting
    // them.
    if (seat.running.seconds() > 1 || is_stopping_) seat.run->save();
    take_(seat.index, outcome);
  }

  const MemberRecipe& recipe_;
  const BlockRequest& request_;
  const Take& take_;
  std::unique_ptr<LanePool> lanes_;
  std::vector<Seat> seats_;
  std::uint64_t next_ = 0;
  double progress_ = 0;
  bool is_stopping_ = false;
  bool has_named_sleep_ = false;
  std::optional<ParticleScenario> shared_;
  std::uint64_t shared_point_ = 0;
};

}  // namespace

void run_particle_members(const MemberRecipe& recipe, const BlockRequest& request,
                          const std::function<void(std::uint64_t index, const MemberOutcome&)>& take) {
  MemberRuns(recipe, request, take).run();
}

}  // namespace carom
