#include "equations/running/shortcuts.hpp"

#include <cmath>

namespace carom::equations {
namespace {

// These limits bound the memory, and the time that a model loses if its instants are never alike.
constexpr std::size_t most_discrete_symbols = 200;
constexpr std::size_t most_situations = 256;
constexpr int most_recordings = 12;
constexpr std::size_t most_operations = 2000;

}  // namespace

Shortcuts::Shortcuts(Workspace& work) : work_(work), is_discrete_(work.chart.symbols) {
  const auto add = [&](std::size_t symbol) {
    discrete_.push_back(static_cast<Slot>(symbol));
    is_discrete_[symbol] = true;
  };
  for (const Surface& surface : work.chart.surfaces) {
    for (const std::size_t symbol : {surface.side, surface.watch, surface.contact}) add(symbol);
  }
  for (const Transition& transition : work.chart.transitions) {
    if (transition.trigger == Trigger::when || transition.trigger == Trigger::becomes) add(transition.memory);
  }
}

Situation* Shortcuts::situation_in(Regime& regime) {
  if (!regime.plan.can_be_traced || !regime.sliding.empty() || discrete_.size() > most_discrete_symbols) return nullptr;
  key_.resize(discrete_.size());
  for (std::size_t index = 0; index < discrete_.size(); ++index) {
    const double value = work_[discrete_[index]];
    if (std::isnan(value)) return nullptr;
    key_[index] = static_cast<char>(value + 1);
  }
  key_ += std::to_string(regime.plan.index);
  if (const auto known = situations_.find(key_); known != situations_.end()) return &known->second;
  return situations_.size() < most_situations ? &(situations_[key_] = {&regime}) : nullptr;
}

void Shortcuts::begin_recording(Situation& from, std::size_t guard) {
  if (from.recordings == most_recordings) return;
  ++from.recordings;
  from_ = &from;
  recorded_ = {guard};
  values_before_.assign(work_.values.begin(), work_.values.begin() + std::ssize(is_discrete_));
  work_.recorder.emplace(work_, is_discrete_);
}

void Shortcuts::end_recording(Situation* next) {
  Situation* const from = std::exchange(from_, nullptr);
  if (from == nullptr || !work_.recorder) return;
  recorded_.trace = work_.recorder->take();
  work_.recorder.reset();
  if (next == nullptr || recorded_.trace.tape.size() > most_operations || std::ssize(recorded_.firings) > most_firings)
    return;
  recorded_.next = next;
  for (const Slot symbol : discrete_) {
    if (work_[symbol] != values_before_[symbol]) recorded_.changes.push_back({symbol, work_[symbol]});
  }
  from->shortcuts.push_back(std::move(recorded_));
}

}  // namespace carom::equations
