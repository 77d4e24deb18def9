#pragma once

#include <array>
#include <cstdint>

namespace carom {

/// How one member of an ensemble ended. Result files store the numbers: add new ones at the end.
enum class MemberStatus : std::int8_t {
  not_run = -1,
  done,
  invalid_parameters,
  overflow,
  too_many_events,
  too_many_steps,
  run_failed,
  zeno,
  stiff
};

/// The name of each status, in the order of the enumeration, which begins at -1.
inline constexpr std::array member_status_names{
    "not_run", "done", "invalid_parameters", "overflow", "too_many_events", "too_many_steps", "run_failed",
    "zeno",    "stiff"};

}  // namespace carom
