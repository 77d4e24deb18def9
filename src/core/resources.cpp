#include "core/resources.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

double system_memory() {
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    if (double kibibytes = 0; word == "MemAvailable:" && meminfo >> kibibytes) return 1024 * kibibytes;
  }
  return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/// Containers and batch schedulers set this. A limit on any enclosing group holds too.
double control_group_limit() {
  double least = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);;
         group = group.parent_path()) {
      std::ifstream file(root / group.relative_path() / (unified ? "memory.max" : "memory.limit_in_bytes"));
      if (double bytes = 0; file >> bytes) least = std::min(least, bytes);
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

double address_space_limit() {
  rlimit limit{};
  return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? static_cast<double>(limit.rlim_cur)
                                                                              : unlimited;
}

}  // namespace

double available_memory() { return std::min({system_memory(), control_group_limit(), address_space_limit()}); }

void require_memory(double bytes, std::string_view need, std::string_view advice) {
  if (const double available = available_memory(); bytes > available) {
    throw InputError(fmt::format("{} about {} of memory, and {} is available; {}", need, format_bytes(bytes),
                                 format_bytes(available), advice));
  }
}

}  // namespace carom
