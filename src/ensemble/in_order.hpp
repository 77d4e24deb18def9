#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace carom {

/// What is left to do with a result, in its turn.
using Delivery = std::function<void()>;

/// Calls `compute` for each index below `count` on `threads` threads, and runs the deliveries one at a time, in the
/// order of the indices. At most `in_flight` are computed and not yet delivered, which bounds the memory.
/// Once `should_stop` is true, no further index is begun.
void compute_in_order(std::uint64_t count, int threads, std::size_t in_flight,
                      const std::function<Delivery(std::uint64_t)>& compute, const std::function<bool()>& should_stop);

}  // namespace carom
