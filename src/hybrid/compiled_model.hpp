#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hybrid/definition.hpp"
#include "hybrid/program.hpp"

namespace carom::hybrid {

struct ParameterFault {
  /// Among the model's parameters.
  std::size_t parameter;
  /// What would work, as "use at least the radius, 0.1".
  std::string advice;
};

/// A complete model with a program for each mode. It is constant, so threads may share it.
struct CompiledModel {
  /// Throws InputError.
  explicit CompiledModel(const Model& model);

  /// Checks what the ranges do not: that one member's parameters fit each other.
  [[nodiscard]] std::optional<ParameterFault> unmet_requirement(std::span<const double> parameters) const;
  [[nodiscard]] std::optional<ParameterFault> unmet_requirement(const State& state) const;

  /// Puts the parameters in their places among a member's `values`.
  void set_parameters(std::span<const double> parameters, std::span<double> values) const;

  /// Its outputs include the mode.
  Model::Definition definition;
  std::vector<Program> programs;
  /// Where each of the model's guards stands in its mode's program, or `no_guard`.
  std::vector<double> guard_places;
};

/// The names of results that every model has.
inline constexpr const char* event_count_name = "event_count";
inline std::string count_name(const std::string& event_kind) { return event_kind + "_count"; }
inline std::string first_time_name(const std::string& event_kind) { return event_kind + "_first_time"; }

}  // namespace carom::hybrid
