#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hybrid/definition.hpp"
#include "hybrid/program.hpp"

namespace carom::hybrid {

class Dynamics;
class MemberStates;

/// A requirement of the model that one member's parameters do not meet.
struct ParameterFault {
  /// The index of the parameter to blame, in Model::Definition::parameters.
  std::size_t parameter;
  /// Says which values would work, for example "use at least the radius, 0.1".
  std::string advice;
};

/// A model that is ready to run. It never changes, so all threads share it. One that is written in C++ is checked and
/// compiled when it is registered. A typed one belongs to its scenario, and brings its own Dynamics.
struct CompiledModel {
  /// Throws InputError if the model is incomplete, or if two of its parameters or results have the same name.
  explicit CompiledModel(const Model& model);

  /// Makes a typed model. Its definition only names the parameters, the outputs and the kinds of event.
  using DynamicsMaker = std::function<std::unique_ptr<Dynamics>(MemberStates&)>;
  CompiledModel(Model::Definition names, DynamicsMaker maker, bool is_random)
      : definition(std::move(names)), make_dynamics(std::move(maker)), draws(is_random) {}

  [[nodiscard]] bool is_typed() const { return make_dynamics != nullptr; }

  /// Finds the first condition of Model::require() that one member's parameters break. Their ranges are not checked
  /// here.
  [[nodiscard]] std::optional<ParameterFault> unmet_requirement(std::span<const double> parameters) const;
  [[nodiscard]] std::optional<ParameterFault> unmet_requirement(const State& state) const;

  /// Copies the `parameters` into a member's `values`, which have one entry for each symbol.
  void set_parameters(std::span<const double> parameters, std::span<double> values) const;

  /// A copy of the model's declarations. If its modes have several labels, the output `mode` has been added.
  Model::Definition definition;
  DynamicsMaker make_dynamics;
  /// Whether its members draw random numbers, and so need their seeds.
  bool draws = false;
  /// The formulas of a model that is written in C++, and one program for each of its modes.
  std::unique_ptr<Graph> graph;
  std::vector<Program> programs;
  /// For each of the model's guards, its index in the guards of its mode's program. That is `no_guard` if its gap is
  /// constant in that mode. The indices are doubles because the lane kernels compare them in vectors of doubles.
  std::vector<double> guard_places;
};

/// The names of the results that every model has without declaring them, and all names that a result file uses
/// for itself.
inline constexpr const char* event_count_name = "event_count";
inline constexpr std::array taken_names{event_count_name, "status",     "replica",   "member", "time",
                                        "quantile",       "t_end",      "tolerance", "events", "trajectory",
                                        "failures",       "statistics", "parameters"};
inline std::string count_name(const std::string& event_kind) { return event_kind + "_count"; }
inline std::string first_time_name(const std::string& event_kind) { return event_kind + "_first_time"; }

}  // namespace carom::hybrid
