#include "equations/running/replay.hpp"

#include <algorithm>
#include <functional>

namespace carom::equations {

Replay::Replay(const Chart& chart) : chart_(chart), is_variable_(chart.symbols) {
  for (const std::size_t symbol : chart.variables) is_variable_[symbol] = true;
}

void Replay::load(const Trace& trace, const Group& group) {
  const std::size_t count = group.size;
  if (columns_.size() < trace.slots) columns_.resize(trace.slots);
  for (const auto& [slot, value] : trace.constants) {
    columns_[slot].values.fill(value);
    columns_[slot].errors.fill(0);
  }
  const std::vector<std::size_t>& moving = group.program->moving;
  for (const auto& [symbol, slot] : trace.inputs) {
    auto& [values, errors] = columns_[slot];
    for (std::size_t member = 0; member < count; ++member) values[member] = group.values[member][symbol];
    const double rounding = is_variable_[symbol] ? Inexact::variable_rounding : 0;
    for (std::size_t member = 0; member < count; ++member)
      errors[member] = rounding == 0 ? 0 : rounding * std::abs(values[member]);
    const auto variable = static_cast<hybrid::SeriesIndex>(std::ranges::find(moving, symbol) - moving.begin());
    if (variable == moving.size()) continue;
    for (std::size_t member = 0; member < count; ++member) {
      errors[member] += error_of_step(*group.step, group.lanes[member], variable, values[member], group.share);
    }
  }
}

void Replay::compute(const hybrid::TapeInstruction& instruction, std::size_t count) {
  const Column& a = columns_[instruction.a];
  const Column& b = columns_[instruction.b];
  const Column& c = columns_[instruction.c];
  Column& result = columns_[instruction.result];
  const auto at = [](const Column& column, std::size_t member) {
    return Inexact{column.values[member], column.errors[member]};
  };
  const auto for_each_member = [&](const auto& compute_one) {
    for (std::size_t member = 0; member < count; ++member) {
      const Inexact computed = compute_one(member);
      result.values[member] = computed.value;
      result.errors[member] = computed.error;
    }
  };
  const auto combine = [&](const auto& operation) {
    for_each_member([&](std::size_t member) { return operation(at(a, member), at(b, member)); });
  };
  switch (instruction.function) {
    case Function::add:
      combine(std::plus());
      break;
    case Function::subtract:
      combine(std::minus());
      break;
    case Function::multiply:
      combine(std::multiplies());
      break;
    case Function::divide:
      combine(std::divides());
      break;
    case Function::stored:
      for_each_member([&](std::size_t member) { return as_variable(at(a, member)); });
      break;
    default:
      for_each_member([&](std::size_t member) {
        return apply(chart_.graph, instruction.function, at(a, member), at(b, member), at(c, member));
      });
  }
}

hybrid::LaneSet Replay::check(const Trace& trace, std::size_t count) const {
  // Counting in doubles lets these loops be vectorised.
  hybrid::Row faults{};
  const auto require = [&](const auto& holds) {
    for (std::size_t member = 0; member < count; ++member) faults[member] += holds(member) ? 0.0 : 1.0;
  };
  for (const Trace::SignCheck& expected : trace.signs) {
    const hybrid::Row& values = columns_[expected.slot].values;
    const hybrid::Row& errors = columns_[expected.slot].errors;
    const hybrid::Row& beside = columns_[expected.beside].values;
    const double sign = expected.sign;
    if (sign == 0) {
      // Zero times an infinite error is NaN, which fails.
      require([&](std::size_t member) { return std::abs(values[member]) + 0 * errors[member] <= errors[member]; });
    } else {
      require([&](std::size_t member) { return sign * values[member] > std::abs(beside[member]) + errors[member]; });
    }
  }
  for (const Trace::SlotValue& expected : trace.equalities) {
    require([&](std::size_t member) { return columns_[expected.slot].values[member] == expected.value; });
  }
  for (const Trace::SymbolSlot& assignment : trace.assignments) {
    if (!is_variable_[assignment.symbol]) continue;
    const hybrid::Row& values = columns_[assignment.slot].values;
    require([&](std::size_t member) { return 0 * values[member] == 0; });
  }
  hybrid::LaneSet passed = 0;
  for (std::size_t member = 0; member < count; ++member) passed |= (faults[member] == 0 ? 1U : 0U) << member;
  return passed;
}

hybrid::LaneSet Replay::run(const Trace& trace, const Group& group) {
  load(trace, group);
  for (const hybrid::TapeInstruction& instruction : trace.tape) compute(instruction, group.size);
  const hybrid::LaneSet passed = check(trace, group.size);
  for (const auto& [symbol, slot] : trace.assignments) {
    const hybrid::Row& values = columns_[slot].values;
    for (std::size_t member = 0; member < group.size; ++member) {
      if ((passed >> member & 1U) != 0) group.values[member][symbol] = values[member];
    }
  }
  return passed;
}

}  // namespace carom::equations
