#pragma once

// For a source file that Highway compiles for several instruction sets. Include it before any header of Highway's.

// Scalable vectors cannot be elements of arrays. Processors that have them run the NEON or the portable kernels.
#define CAROM_SCALABLE_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
// With sanitizers, each instruction set takes long to compile and to test, so those builds leave out two old ones.
#ifdef CAROM_FEWER_TARGETS
#define HWY_DISABLED_TARGETS (CAROM_SCALABLE_TARGETS | HWY_SSSE3 | HWY_SSE4)
#else
#define HWY_DISABLED_TARGETS CAROM_SCALABLE_TARGETS
#endif
// This makes the portable kernels Highway's plain scalar ones with every compiler. Its emulated vectors take minutes to
// compile with sanitizers, and their MinOfLanes cannot return infinity, which is the time of an event that never comes.
#define HWY_BROKEN_EMU128 1
#include <hwy/targets.h>

#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

namespace carom {

/// The entries of a HWY_DISPATCH_TABLE that this processor can run, the fastest first.
template <class Table>
auto supported_entries(const Table& table) {
  // Kernels are chosen anew for each epoch, and asking the processor is slow, above all in a virtual machine.
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  std::vector<std::decay_t<decltype(table[0])>> entries;
  for (const std::int64_t target : targets) {
    // This uses a ChosenTarget of its own, since changing Highway's global one would affect the whole process.
    hwy::ChosenTarget choice;
    choice.Update(target);
    entries.push_back(table[std::size(table) == 1 ? 0 : choice.GetIndex()]);
  }
  return entries;
}

/// Calls each of those entries with the `arguments` and a kernel to fill in, and returns the kernels.
template <class Kernel, class Table, class... Arguments>
std::vector<Kernel> kernels_of(const Table& table, const Arguments&... arguments) {
  std::vector<Kernel> all;
  for (const auto choose : supported_entries(table)) choose(arguments..., all.emplace_back());
  return all;
}

/// The same for a table that is known at compile time, as a plain function of the number of dimensions.
template <class Kernel, const auto& Table>
std::vector<Kernel> kernels_in(int dimensions) {
  return kernels_of<Kernel>(Table, dimensions);
}

}  // namespace carom
