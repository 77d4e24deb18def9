#include "equations/reading/transition_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/text.hpp"

namespace carom::equations {
namespace {

constexpr std::size_t most_kinds = 1000;

/// These are in the order of Trigger.
constexpr std::array trigger_keys{"when", "becomes", "after", "at", "every", "rate"};

Trigger trigger_of(const Setting& table) {
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < trigger_keys.size(); ++index) {
    if (!table.has(trigger_keys[index])) continue;
    if (found) {
      refuse_value(table[trigger_keys[index]],
                   fmt::format("the transition has the trigger {} already; keep one, and put a further condition in if",
                               trigger_keys[*found]));
    }
    found = index;
  }
  if (!found) refuse_value(table, "it has no trigger; give when, becomes, after, at, every or rate");
  return static_cast<Trigger>(*found);
}

/// A transition's name becomes part of the names of datasets.
void check_event_name(const Setting& name) {
  std::string plain = "_" + name.text();
  std::ranges::replace(plain, '-', '_');
  if (!is_name(plain) || name.text().front() == '-' || name.text().size() > 100) {
    refuse_value(name, fmt::format("{} cannot be a name; use up to 100 Latin letters, digits, underscores and hyphens",
                                   quote(name.text())));
  }
}

std::string as_written(const Setting& value) {
  return value.value().as<std::string>() != nullptr ? value.text() : to_inline_toml(value.value());
}

class TransitionReader {
 public:
  TransitionReader(const Setting& table, Declarations& declared, Switcher& switcher, Chart& chart)
      : table_(table),
        declared_(declared),
        switcher_(switcher),
        chart_(chart),
        transition_{.trigger = trigger_of(table), .stops = table.has("stop") && table["stop"].flag()},
        trigger_key_(trigger_keys[static_cast<std::size_t>(transition_.trigger)]) {
    const Setting trigger = table[trigger_key_];
    for (const Setting& each : trigger.is_list() ? trigger.elements() : std::vector{trigger}) {
      triggers_.push_back(&declared.parse(each));
    }
    if (table.has("if")) filter_ = &declared.parse(table["if"]);
    assignments_ = declared.parse_for_variables(table, "do");
    if (table.has("to")) transition_.to = declared.mode_named(table["to"]);
  }

  Drawing::Arrow add_to_chart(std::vector<std::string>& event_kinds) {
    name_event(event_kinds);
    transition_.memory = chart_.add_symbol();
    if (transition_.trigger == Trigger::after) chart_.add_symbol();
    if (transition_.trigger == Trigger::rate) {
      chart_.variables.push_back(transition_.memory);
      chart_.names[transition_.memory] = "the transition " + transition_.name;
    }
    std::vector<std::size_t> from = declared_.modes_in(table_, "from");
    // In its own target, a `when` that does nothing else could only fire again and again.
    if (!table_.has("from") && from.size() > 1 && transition_.trigger == Trigger::when && assignments_.empty() &&
        !transition_.stops) {
      std::erase(from, transition_.to);
    }
    for (const std::size_t mode : from) add_exit(mode);
    chart_.transitions.push_back(transition_);

    std::string trigger = fmt::format("{} {}", trigger_key_, as_written(table_[trigger_key_]));
    if (filter_ != nullptr) trigger += ", if " + table_["if"].text();
    return {transition_.name, trigger, from, transition_.to, transition_.stops};
  }

 private:
  void name_event(std::vector<std::string>& kinds) {
    const auto name = table_.find("name");
    if (name) check_event_name(*name);
    transition_.name = name ? name->text() : fmt::format("transition_{}", chart_.transitions.size());
    if (transition_.name == "event") refuse_value(*name, "event_count is the count of all events; choose another name");
    transition_.kind = static_cast<std::size_t>(std::ranges::find(kinds, transition_.name) - kinds.begin());
    if (transition_.kind < kinds.size()) return;
    if (kinds.size() == most_kinds) {
      refuse_value(table_,
                   fmt::format("the model has over {0} kinds of event; the limit is {0}. Let transitions share a name",
                               most_kinds));
    }
    kinds.push_back(transition_.name);
    declared_.claim(hybrid::count_name(transition_.name), name.value_or(table_));
    declared_.claim(hybrid::first_time_name(transition_.name), name.value_or(table_));
  }

  void add_exit(std::size_t mode) {
    Scope& scope = declared_.scope_of(mode);
    Exit exit{.transition = chart_.transitions.size()};
    for (const Formula* formula : triggers_) add_trigger(*formula, mode, exit);
    if (filter_ != nullptr) exit.filter = scope.condition(*filter_).id;
    for (const auto& [name, formula] : assignments_) {
      exit.assignments.push_back({declared_.symbol_of(name), scope.number(*formula, Scope::Draws::allowed).id});
    }
    chart_.modes[mode].exits.push_back(std::move(exit));
  }

  void add_trigger(const Formula& formula, std::size_t mode, Exit& exit) {
    Scope& scope = declared_.scope_of(mode);
    if (transition_.trigger == Trigger::when || transition_.trigger == Trigger::becomes) {
      exit.condition = switcher_.switched_trigger(scope.condition(formula));
    } else if (transition_.trigger == Trigger::after) {
      exit.times.push_back(scope.number(formula, Scope::Draws::allowed).id);
    } else if (transition_.trigger == Trigger::rate) {
      // The event comes when the integral of the rate reaches an exponential draw. That is exact for a varying rate
      // too.
      const Node rate = scope.number(formula);
      const Node zero = chart_.graph.number(0);
      chart_.modes[mode].flows.push_back(
          {transition_.memory, switcher_.switched_rate(choose(less(rate, zero), zero, -rate))});
      exit.condition =
          switcher_.switched_trigger(call(Function::less_or_equal, chart_.graph.symbol(transition_.memory), zero));
    } else {
      const Node time = scope.number(formula);
      if (!switcher_.is_fixed(time.id)) {
        formula.refuse(0, fmt::format("{} may depend on parameters alone; for a time that changes, use after, or "
                                      "when = \"t >= ...\"",
                                      trigger_key_));
      }
      exit.times.push_back(switcher_.switched_trigger(time));
    }
  }

  const Setting& table_;
  Declarations& declared_;
  Switcher& switcher_;
  Chart& chart_;
  Transition transition_;
  std::string trigger_key_;
  /// Only `at` may have several.
  std::vector<const Formula*> triggers_;
  const Formula* filter_ = nullptr;
  std::vector<NamedFormula> assignments_;
};

}  // namespace

Drawing::Arrow read_transition(const Setting& table, Declarations& declared, Switcher& switcher, Chart& chart,
                               std::vector<std::string>& event_kinds) {
  return TransitionReader(table, declared, switcher, chart).add_to_chart(event_kinds);
}

}  // namespace carom::equations
