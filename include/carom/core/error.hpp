#pragma once

#include <stdexcept>

#include "carom/core/export.hpp"

namespace carom {

/// A scenario, file or argument cannot be used. The message says where, what was found and what would work.
class CAROM_API InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A run that began with valid input cannot go on: its clock has stalled, or its result cannot be written.
class CAROM_API RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace carom
