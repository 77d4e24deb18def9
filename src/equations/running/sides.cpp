#include "equations/running/sides.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace carom::equations {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Puts a cell around the knot that is nearest to its `argument`.
void centre_cell(const Cell& cell, double argument, Workspace& work) {
  if (!cell.table) {
    work[cell.knot] = std::floor(argument + 0.5);
    work[cell.below] = work[cell.knot] - 1;
    work[cell.above] = work[cell.knot] + 1;
    return;
  }
  const hybrid::Table& table = work.graph.tables[*cell.table];
  const std::vector<double>& x = table.x;
  auto knot = static_cast<std::size_t>(std::lower_bound(x.begin(), x.end() - 1, argument) - x.begin());
  if (knot > 0 && argument - x[knot - 1] < x[knot] - argument) --knot;
  work[cell.knot] = x[knot];
  work[cell.below] = knot > 0 ? x[knot - 1] : -infinity;
  work[cell.above] = knot + 1 < x.size() ? x[knot + 1] : infinity;
  work[cell.height] = table.y[knot];
  work[cell.slope_below] = knot > 0 ? table.slope_after(knot - 1) : 0;
  work[cell.slope_above] = table.slope_after(knot);
}

}  // namespace

void Sides::begin_instant(Regime& regime) {
  ++instant_;
  regime_ = &regime;
  hit_.reset();
  released_.reset();
}

bool Sides::start(std::size_t mode) {
  begin_instant(regimes_.of_mode(mode));
  for (const Surface& surface : work_.chart.surfaces) {
    work_[surface.side] = 0;
    work_[surface.last_hit] = -infinity;
  }
  return find(false);
}

bool Sides::arrive(Regime& regime, std::optional<std::size_t> guard) {
  begin_instant(regime);
  if (guard) interpret(*guard);
  return find(true);
}

bool Sides::jump(std::size_t mode) {
  released_.reset();
  if (mode != regime_->plan.index) regime_ = &regimes_.of_mode(mode);
  if (!regime_->plan.can_be_traced) work_.forgo_shortcut();
  return find(false);
}

/// Finds out which surface the steps have ended on.
void Sides::interpret(std::size_t guard) {
  const ModePlan& plan = regime_->plan;
  if (guard >= plan.gauges.size()) {
    const std::size_t exit = guard - plan.gauges.size();
    released_ = regime_->sliding[exit / 2];
    release_side_ = exit % 2 == 0 ? -1 : 1;
    hit_ = plan.gauges[*released_].index;
    earlier_hit_ = -infinity;
    return;
  }
  if (const Surface& root = plan.gauges[guard].surface; root.kind == Surface::Kind::root)
    guard = plan.gauge_of_surface.at(root.partner);
  if (const Gauge& branch = plan.gauges[guard]; branch.surface.kind == Surface::Kind::branch_point) {
    // The series of a root is not kept accurate, and that of a square can dip below zero by rounding. So the argument
    // itself must confirm the hit.
    work_.forgo_shortcut();
    work_.run_with_errors(regime_->whole_tape(guard));
    if (work_[branch.surface.side] * work_[branch.gap] > work_.errors[branch.gap]) return;
  }
  const Gauge& gauge = plan.gauges[guard];
  hit_ = gauge.has_sides ? gauge.index : gauge.surface.partner;
  earlier_hit_ = work_[gauge.surface.last_hit];
  work_.assign(gauge.surface.last_hit, static_cast<Slot>(work_.chart.time));
  snap_to(guard);
}

/// Puts the member exactly on a surface, if the gap's form allows that.
void Sides::snap_to(std::size_t gauge) {
  if (const Regime::Approach& approach = regime_->approach(gauge); approach.variable) {
    work_.compute(approach.level.tape);
    work_.assign(*approach.variable, approach.level.results[0]);
  }
}

bool Sides::find(bool is_arrival) {
  read_gaps(is_arrival);
  // Other surfaces may be reached at the same instant as the one that ended the steps.
  const auto is_met_too = [&](std::size_t gauge) {
    const std::size_t surface = regime_->plan.gauges[gauge].index;
    return surface != hit_ && !readings_[surface].lingers && regime_->approach(gauge).variable;
  };
  if (is_arrival && std::ranges::any_of(on_, is_met_too)) {
    for (const std::size_t gauge : on_) {
      if (is_met_too(gauge)) snap_to(gauge);
    }
    read_gaps(false);
  }
  // A switch's side changes the flows, and so the trends of other switches, and perhaps their gaps.
  for (std::size_t round = 0; regime_->plan.has_switches; ++round) {
    const std::optional<bool> has_changed = decide_switches();
    if (!has_changed || round > 20 + on_.size()) return false;
    if (!*has_changed) break;
    read_gaps(false);
  }
  decide_the_rest();
  verdict_ = &regime_->logic().verdict(is_touched_);
  return true;
}

/// Moves the gauge's cell if its argument has reached a neighbouring knot, and returns whether it did.
bool Sides::move_cell(const Gauge& gauge, bool is_hit) {
  const Cell& cell = work_.chart.cells[gauge.surface.cell.value()];
  work_.run_with_errors(gauge.argument.tape);
  const double argument = work_[gauge.argument.results[0]];
  const double error = work_.errors[gauge.argument.results[0]];
  if (!is_hit && work_[cell.below] + error < argument && argument < work_[cell.above] - error) return false;
  const double knot = work_[cell.knot];
  centre_cell(cell, argument, work_);
  if (work_[cell.knot] == knot) return false;
  work_[gauge.surface.side] = work_[cell.knot] > knot ? -1 : 1;
  work_[gauge.surface.contact] = 0;
  readings_[gauge.index].is_on = false;
  return true;
}

/// Gives each surface that the member is off its side, and lists the others. Those keep their sides for now, so that
/// the later gaps are the ones that the steps have seen.
void Sides::read_gaps(bool is_arrival) {
  on_.clear();
  // What the steps have found out about a gap counts for more than its rounded value. But that lapses once a gap may
  // have jumped, because a cell has moved or a side has changed that the lanes could not watch.
  bool trusts_steps = is_arrival;
  const std::vector<Gauge>& gauges = regime_->plan.gauges;
  for (std::size_t place = 0; place < gauges.size(); ++place) {
    const Gauge& gauge = gauges[place];
    if (!gauge.has_sides) continue;
    const Surface& surface = gauge.surface;
    const bool is_hit = trusts_steps && hit_ == gauge.index;
    if (surface.cell && move_cell(gauge, is_hit)) trusts_steps = false;
    work_.compute(gauge.tape);
    const double gap = work_[gauge.gap];
    const bool is_known_on = is_hit || (trusts_steps && (work_[surface.watch] * gap < 0 || slides_on(place)));
    if (take_reading(gauge, is_known_on, is_arrival && !is_hit && work_[surface.contact] > 0)) {
      on_.push_back(place);
      // A root is zero at its branch point, on either side. That form has a series, so the trends are found with it.
      if (surface.kind == Surface::Kind::branch_point || std::isnan(work_[surface.side])) work_[surface.side] = 0;
    } else {
      if (gauge.is_switch && work_[surface.contact] >= Trend::resting) trusts_steps = false;
      work_[surface.side] = std::isnan(gap) ? gap : std::copysign(1.0, gap);
    }
  }
}

/// Notes a gauge's gap, and returns whether the member is on its surface. `lingers` counts only if it has just come on.
bool Sides::take_reading(const Gauge& gauge, bool is_known_on, bool lingers) {
  Reading& reading = readings_[gauge.index];
  if (reading.instant != instant_) reading = {.instant = instant_, .before = work_[gauge.surface.side]};
  const double gap = work_[gauge.gap];
  const double error = work_.errors[gauge.gap] < infinity ? work_.errors[gauge.gap] : 0;
  const bool was_on = reading.is_on;
  const bool stays_on = was_on && std::abs(gap) <= std::abs(reading.gap) + error;
  reading.gap = gap;
  reading.is_on = stays_on || is_known_on || std::abs(gap) <= error;
  if (!stays_on) reading.lingers = lingers;
  if (!reading.is_on) reading.order = 0;
  if (work_.recorder) trace_gap(gauge, reading, was_on);
  return reading.is_on;
}

/// A trace can express a reading only if it follows from the gap's sign and error.
void Sides::trace_gap(const Gauge& gauge, Reading& reading, bool was_on) {
  const bool is_plain = std::isfinite(reading.gap + work_.errors[gauge.gap]) &&
                        reading.is_on == (std::abs(reading.gap) <= work_.errors[gauge.gap]);
  if (!is_plain || (reading.is_on && gauge.surface.kind == Surface::Kind::branch_point)) {
    work_.forgo_shortcut();
  } else if (work_.recorder) {
    reading.traced_gap = work_.recorder->expect_sign(gauge.gap, reading.is_on ? 0 : std::copysign(1.0, reading.gap),
                                                     was_on ? std::optional(reading.traced_gap) : std::nullopt);
  }
}

bool Sides::slides_on(std::size_t gauge) const {
  return !regime_->sliding.empty() && std::ranges::binary_search(regime_->sliding, gauge);
}

/// Returns false if the equations for that sliding would be too large.
bool Sides::set_sliding(std::size_t gauge, bool slides) {
  if (slides == slides_on(gauge)) return true;
  work_.forgo_shortcut();
  std::vector<std::size_t> gauges = regime_->sliding;
  if (slides) {
    gauges.insert(std::ranges::lower_bound(gauges, gauge), gauge);
  } else {
    std::erase(gauges, gauge);
  }
  Regime* const changed = regimes_.sliding(regime_->plan, gauges);
  if (changed != nullptr) regime_ = changed;
  return changed != nullptr;
}

void Sides::set_side(std::size_t gauge, Trend trend) {
  const Gauge& decided = regime_->plan.gauges[gauge];
  work_[decided.surface.side] = trend.sign;
  readings_[decided.index].order = trend.order;
}

/// Decides each switch that the member is on. Returns whether any has changed, or nothing if one cannot be decided.
std::optional<bool> Sides::decide_switches() {
  const std::vector<Gauge>& gauges = regime_->plan.gauges;
  for (const std::size_t gauge : regime_->sliding) {
    if (!readings_[gauges[gauge].index].is_on && !set_sliding(gauge, false)) return std::nullopt;
  }
  bool has_changed = false;
  for (const std::size_t gauge : on_) {
    if (!gauges[gauge].is_switch || gauges[gauge].surface.kind == Surface::Kind::branch_point) continue;
    const double side = work_[gauges[gauge].surface.side];
    const Regime* const regime = regime_;
    if (!set_sliding(gauge, false) || !decide_switch(gauge)) return std::nullopt;
    has_changed = has_changed || side != work_[gauges[gauge].surface.side] || regime != regime_;
  }
  return has_changed;
}

/// The flow depends on this side, so each side is tried with the flow that it selects.
bool Sides::decide_switch(std::size_t gauge) {
  if (gauge == released_) {
    set_side(gauge, {release_side_, 2});
    return true;
  }
  const auto trend_on = [&](int side) {
    work_[regime_->plan.gauges[gauge].surface.side] = side;
    return trend_of(work_, *regime_, gauge, order_);
  };
  const Trend above = trend_on(1);
  const Trend below = trend_on(-1);
  const bool may_rise = above.sign > 0;
  const bool may_fall = below.sign < 0;
  if (above.sign == below.sign && above.sign != 0) {
    set_side(gauge, may_rise ? above : below);
    return true;
  }
  // Unless both flows lead across, the flow on the surface itself has the word, as sign(0) = 0 does.
  const Trend level = trend_on(0);
  if (level.sign == 0) {
    set_side(gauge, level);
  } else if (may_rise || may_fall) {
    set_side(gauge, may_rise && (level.sign > 0 || !may_fall) ? above : below);
  } else if (above.order > 1 && below.order > 1 && above.sign * below.sign == 0) {
    set_side(gauge, above.sign == 0 ? Trend{1, above.order} : Trend{-1, below.order});
  } else {
    set_side(gauge, {});
    return (above.order == 1 || below.order == 1) && regime_->plan.gauges[gauge].surface.allows_sliding &&
           set_sliding(gauge, true);
  }
  return true;
}

/// Where v^2 is zero within its error, v may still be a few times its own. The slope 2 v v' would then say that the
/// square turns negative, so such a slope is judged again with wider errors.
Trend Sides::trend_at_branch_point(std::size_t gauge) {
  constexpr double widening = 16;
  Trend trend = trend_of(work_, *regime_, gauge, order_);
  if (trend.sign < 0) {
    for (const std::size_t symbol : work_.chart.variables) work_.errors[symbol] *= widening;
    trend = trend_of(work_, *regime_, gauge, order_);
    for (const std::size_t symbol : work_.chart.variables) work_.errors[symbol] /= widening;
  }
  // What keeps the argument from crossing, as in max(x, 0), may be reached a rounding error later. So a member first
  // takes a step to where the argument has really crossed.
  const Reading& reading = readings_[regime_->plan.gauges[gauge].index];
  if (trend.sign * reading.gap < 0 && reading.before * reading.gap > 0) return {-trend.sign, 1};
  return trend.order == Trend::unknown ? Trend{1, 1} : trend;
}

/// Decides the surfaces that only triggers use, and then the branch points.
void Sides::decide_the_rest() {
  const std::vector<Gauge>& gauges = regime_->plan.gauges;
  branch_trends_.clear();
  for (const std::size_t gauge : on_) {
    const bool is_branch_point = gauges[gauge].surface.kind == Surface::Kind::branch_point;
    if (gauges[gauge].is_switch && !is_branch_point) continue;
    if (is_branch_point) {
      branch_trends_.emplace_back(gauge, trend_at_branch_point(gauge));
    } else {
      set_side(gauge, trend_of(work_, *regime_, gauge, order_));
    }
  }
  for (const auto& [gauge, trend] : branch_trends_) set_side(gauge, trend);

  is_touched_.assign(gauges.size(), 0);
  for (const std::size_t gauge : on_) {
    const Reading& reading = readings_[gauges[gauge].index];
    is_touched_[gauge] = !reading.lingers || reading.before != work_[gauges[gauge].surface.side] ? 1 : 0;
  }
}

bool Sides::sinks_through() const {
  const double time = work_[work_.chart.time];
  return std::ranges::any_of(on_, [&](std::size_t place) {
    const Gauge& gauge = regime_->plan.gauges[place];
    const Reading& reading = readings_[gauge.index];
    if (reading.order < 2 || work_[gauge.surface.side] * reading.before >= 0) return false;
    return time - (gauge.index == hit_ ? earlier_hit_ : work_[gauge.surface.last_hit]) <= 0x1p-20 * time;
  });
}

Sides::Outlook Sides::prepare_steps() {
  Outlook outlook;
  const std::vector<Gauge>& gauges = regime_->plan.gauges;
  for (std::size_t place = 0; place < gauges.size(); ++place) {
    const Surface& surface = gauges[place].surface;
    const bool matters = verdict_->matters[place] != 0;
    if (!gauges[place].has_sides) {
      work_[surface.watch] =
          matters && (surface.kind == Surface::Kind::root || std::isfinite(work_[surface.end])) ? 1 : 0;
      continue;
    }
    const int order = readings_[gauges[place].index].order;
    const double side = work_[surface.side];
    work_[surface.contact] = order;
    work_[surface.watch] = matters && !std::isnan(side) ? side : 0;
    if (!matters || order == 0) continue;
    outlook.rests = outlook.rests || order == Trend::resting || order == Trend::unknown;
    outlook.is_singular = outlook.is_singular || (surface.kind == Surface::Kind::branch_point && side != 0);
  }
  return outlook;
}

}  // namespace carom::equations
