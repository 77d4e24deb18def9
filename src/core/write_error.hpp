#pragma once

#include "carom/core/error.hpp"

namespace carom {

/// A fault of the disk. It ends an ensemble, where a fault of the motion only fails one member.
class WriteError : public RunError {
 public:
  using RunError::RunError;
};

}  // namespace carom
