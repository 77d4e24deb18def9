#pragma once

#include <filesystem>

// The limits that containers and batch schedulers set through Linux's control groups, of version 1 or 2. A limit on any
// enclosing group holds too. Each is infinite if there is none. Tests give another `root` for /proc and /sys.
namespace carom {

/// In bytes.
double memory_quota(const std::filesystem::path& root = "/");

/// In cores: the processor time that this process may use in each unit of time.
double cpu_quota(const std::filesystem::path& root = "/");

}  // namespace carom
