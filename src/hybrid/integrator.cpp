#include "hybrid/integrator.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "hybrid/callback_dynamics.hpp"
#include "hybrid/lanes.hpp"
#include "hybrid/linear_flow.hpp"
#include "hybrid/member_states.hpp"
#include "numerics/polynomial.hpp"

namespace carom::hybrid {
namespace {

/// The members that follow one program: those in its lanes, and those that wait for a lane.
struct ModeQueue {
  Batch batch;
  std::size_t serial = 0;
  /// A linear program needs no lanes.
  std::optional<LinearFlow> linear_flow;
  /// The member in each occupied lane.
  std::array<std::size_t, lane_count> members{};
  std::vector<std::size_t> waiting;
  /// The number of members that are in a lane or waiting.
  std::size_t population = 0;
  /// Whether every member stayed in its lane in the last step.
  bool all_stayed = false;
};

/// Moves many members through their modes while keeping the vector lanes full. All lanes of a batch must run the same
/// equations, so each mode has its own batch and queue. A member leaves its lane at each reset, and joins the queue of
/// its new mode. The fullest mode steps once it can fill every lane. While no mode can, new members are started; when
/// none is left to start, the batches step partly empty.
class Integrator {
 public:
  Integrator(const CompiledModel& model, const Integration& integration, const Members& members)
      : has_frames_(!integration.frame_times.empty()),
        kernels_(lane_kernels()[integration.target]),
        order_(series_order(integration.tolerance)),
        states_(model, integration, members),
        dynamics_(model.is_typed() ? model.make_dynamics(states_) : callback_dynamics(model, states_)),
        on_pause_(integration.on_pause) {
    step_.tolerance = integration.tolerance;
    queues_.push_back(std::make_unique<ModeQueue>());
  }

  Results run() {
    for (std::size_t started = 0;;) {
      ModeQueue& fullest = **std::ranges::max_element(queues_, {}, [](const auto& queue) { return queue->population; });
      if (fullest.population < lane_count && started < states_.size()) {
        if (states_.set_parameters(started) && dynamics_->start(started)) enter_queue(started);
        ++started;
      } else if (fullest.population > 0) {
        count_work(*fullest.batch.program);
        fill_and_step(fullest);
      } else {
        return states_.take_results();
      }
    }
  }

 private:
  [[nodiscard]] int order_for(const Program& program) const {
    // A gap's series has a degree of one less than the order, so a quadratic gap needs an order of at least 3.
    return program.method == Method::polynomial ? std::max(program.degree, 3) : order_;
  }

  /// Pauses after about a thousand steps of a small program, and sooner if it is large.
  void count_work(const Program& program) {
    work_ += 1 + (program.series_count + program.guards.size()) / 32;
    if (work_ < 1024) return;
    work_ = 0;
    if (on_pause_) on_pause_();
  }

  ModeQueue& queue_of(std::size_t index) {
    const MemberState& member = states_[index];
    if (member.queue < queues_.size()) {
      ModeQueue& queue = *queues_[member.queue];
      if (queue.batch.program == member.program && queue.serial == member.program->serial) return queue;
    }
    return set_up_queue(member, states_.values(index).size());
  }

  /// A queue is set up when a program first needs it.
  [[gnu::noinline]] ModeQueue& set_up_queue(const MemberState& member, std::size_t symbols) {
    while (queues_.size() <= member.queue) queues_.push_back(std::make_unique<ModeQueue>());
    ModeQueue& queue = *queues_[member.queue];
    const Program& program = *member.program;
    Batch& batch = queue.batch;
    batch.program = &program;
    queue.serial = program.serial;
    queue.linear_flow.reset();
    if (program.method == Method::linear) {
      queue.linear_flow.emplace(program, symbols);
      return queue;
    }
    batch.expansion = plan_expansion(program, order_for(program));
    batch.constants.resize(program.constant_count);
    batch.moving.resize(program.moving.size());
    for (const Literal& literal : program.literals) batch.constants[literal.constant].fill(literal.number);
    step_.coefficients.resize(std::max(step_.coefficients.size(), program.series_count * Step::rows_a_series));
    return queue;
  }

  void enter_queue(std::size_t index) {
    if (states_[index].program->method == Method::linear && !follow_linear_flows(index)) return;
    ModeQueue& queue = queue_of(index);
    queue.waiting.push_back(index);
    ++queue.population;
  }

  /// A linear program has no guards, so there a member goes straight to its horizon by the closed form. Returns whether
  /// it has come to another program, and so goes on.
  [[gnu::noinline]] bool follow_linear_flows(std::size_t index) {
    for (MemberState& member = states_[index];;) {
      ModeQueue& queue = queue_of(index);
      if (!queue.linear_flow) return true;
      const auto move = [&](std::span<double> values, double time) {
        queue.linear_flow->advance(values, time - member.time);
      };
      states_.record_frames(index, member.horizon, *dynamics_, move);
      move(states_.values(index), member.horizon);
      const auto is_finite = [&](std::size_t symbol) { return std::isfinite(states_.values(index)[symbol]); };
      const bool has_arrived = std::ranges::all_of(member.program->moving, is_finite);
      if (has_arrived) member.time = member.horizon;
      --member.steps_left;
      if (!dynamics_->resume({index, has_arrived ? Interruption::Cause::horizon : Interruption::Cause::overflow}))
        return false;
      count_work(*member.program);
    }
  }

  void fill_and_step(ModeQueue& queue) {
    const Batch& batch = queue.batch;
    for (; !queue.waiting.empty() && ~batch.occupied != 0; queue.waiting.pop_back()) {
      enter_lane(queue, std::countr_one(batch.occupied), queue.waiting.back());
    }
    const LaneSet occupied_before = batch.occupied;
    step(queue);
    // Neighbouring members of a sweep meet their guards in the same step, so that most steps have no roots to find. To
    // keep such a group together, those that are a step or two late catch up before new members fill the lanes. The
    // sign of such a group is a step that no member left, followed by one that some did.
    const bool all_stayed_before = std::exchange(queue.all_stayed, batch.occupied == occupied_before);
    for (int late = 0; late < 2 && all_stayed_before && !queue.all_stayed && batch.occupied != 0; ++late) step(queue);
  }

  void step(ModeQueue& queue) {
    Batch& batch = queue.batch;
    const Program& program = *batch.program;
    step_.order = order_for(program);
    kernels_.plan(batch, step_);
    for (LaneSet rest = has_frames_ ? batch.occupied : 0; rest != 0; rest &= rest - 1) {
      record_frames(queue, std::countr_zero(rest));
    }
    const Row start_times = batch.time;
    std::size_t count = 0;
    for (LaneSet rest = kernels_.advance(batch, step_); rest != 0; rest &= rest - 1) {
      const auto lane = static_cast<std::size_t>(std::countr_zero(rest));
      if (leave_lane(queue, lane, start_times[lane], interruptions_[count])) ++count;
    }
    if (count == 0) return;
    const LaneSet resumed = dynamics_->resume_together(std::span(interruptions_).first(count));
    for (std::size_t place = 0; place < count; ++place) {
      const Interruption& interruption = interruptions_[place];
      if ((resumed >> place & 1U) != 0 || dynamics_->resume(interruption)) enter_queue(interruption.member);
    }
  }

  /// Copies a member's state into a free lane.
  void enter_lane(ModeQueue& queue, std::size_t lane, std::size_t index) {
    Batch& batch = queue.batch;
    const Program& program = *batch.program;
    const MemberState& member = states_[index];
    const std::span<const double> values = states_.values(index);
    for (const Input& input : program.inputs) batch.constants[input.constant][lane] = values[input.symbol];
    for (const ConstantIndex sign : program.signs) batch.constants[sign][lane] = 0;
    for (std::size_t variable = 0; variable < program.moving.size(); ++variable) {
      batch.moving[variable][lane] = values[program.moving[variable]];
    }
    batch.time[lane] = member.time;
    batch.horizon[lane] = member.horizon;
    batch.last_length[lane] = member.last_length;
    batch.steps_left[lane] = member.steps_left;
    batch.on_guard[lane] = member.on_guard;
    const LaneSet bit = LaneSet{1} << lane;
    batch.tangential = (batch.tangential & ~bit) | (member.tangential ? bit : 0);
    batch.occupied |= bit;
    queue.members[lane] = index;
  }

  /// Records the frames that fall within a lane's planned step, by evaluating its Taylor series.
  void record_frames(const ModeQueue& queue, std::size_t lane) {
    const Batch& batch = queue.batch;
    states_.record_frames(queue.members[lane], step_.end_time[lane], *dynamics_,
                          [&](std::span<double> values, double time) {
                            for (SeriesIndex variable = 0; variable < batch.moving.size(); ++variable) {
                              const Row* const series = step_.series(variable);
                              double value = 0;
                              for (int power = step_.order; power >= 0; --power)
                                value = value * (time - batch.time[lane]) + series[power][lane];
                              values[batch.program->moving[variable]] = value;
                            }
                          });
  }

  /// Handles a lane that has overflowed, reached its end, run out of steps or crossed a guard. Unless the guard was a
  /// silent one, the member leaves the lane. This then fills in the `interruption`, and returns true.
  bool leave_lane(ModeQueue& queue, std::size_t lane, double start_time, Interruption& interruption) {
    Batch& batch = queue.batch;
    const Program& program = *batch.program;
    const std::size_t index = queue.members[lane];
    MemberState& member = states_[index];
    const std::span<double> values = states_.values(index);
    bool is_finite = std::isfinite(batch.time[lane]);
    for (std::size_t variable = 0; variable < program.moving.size(); ++variable) {
      values[program.moving[variable]] = batch.moving[variable][lane];
      is_finite = is_finite && std::isfinite(batch.moving[variable][lane]);
    }
    member.time = is_finite ? batch.time[lane] : start_time;
    member.steps_left = batch.steps_left[lane];
    member.last_length = batch.last_length[lane];

    interruption = {.member = index, .step = &step_, .lane = lane};
    if (!is_finite) {
      interruption.cause = Interruption::Cause::overflow;
      for (SeriesIndex variable = 0; variable < program.moving.size(); ++variable) {
        values[program.moving[variable]] = step_.series(variable)[0][lane];
      }
    } else if ((step_.at_end >> lane & 1U) == 0) {
      interruption.cause = Interruption::Cause::steps_or_guard;
      if (step_.crossed[lane] != no_guard) {
        const GuardInstruction& guard = program.guards[static_cast<std::size_t>(step_.crossed[lane])];
        if (guard.flipped_sign) batch.constants[*guard.flipped_sign][lane] *= -1;
        if (!guard.guard && member.steps_left > 0) return false;
        interruption.guard = guard.guard;
      }
    }
    batch.occupied &= ~(LaneSet{1} << lane);
    --queue.population;
    return true;
  }

  bool has_frames_;
  LaneKernels kernels_;
  int order_;
  MemberStates states_;
  std::unique_ptr<Dynamics> dynamics_;
  const std::function<void()>& on_pause_;
  std::size_t work_ = 0;
  /// Each queue keeps its address while others are added.
  std::vector<std::unique_ptr<ModeQueue>> queues_;
  Step step_;
  std::array<Interruption, lane_count> interruptions_;
};

}  // namespace

// A higher order makes each step cost more, but allows longer steps. The
// formula follows the optimum that was measured for the pendulum.
int series_order(double tolerance) {
  return std::clamp(3 - 2 * std::ilogb(tolerance) / 5, 8, static_cast<int>(max_polynomial_degree));
}

Results integrate(const CompiledModel& model, const Integration& integration, const Members& members) {
  return Integrator(model, integration, members).run();
}

}  // namespace carom::hybrid
