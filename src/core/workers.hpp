#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>

namespace carom {

/// The threads that a simulation may use. Every parallel loop of a simulation goes through this interface, so that the
/// tests can replace oneTBB with threads that ThreadSanitizer understands.
class Workers {
 public:
  /// `worker` is below count(), and two tasks that run at the same time never share it. So it can index per-thread
  /// scratch memory.
  using Task = std::function<void(std::size_t index, int worker)>;

  Workers() = default;
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  virtual ~Workers() = default;

  [[nodiscard]] virtual int count() const = 0;

  /// Runs the tasks 0 to `tasks` - 1 in any order, and returns when all have ended.
  virtual void run(std::size_t tasks, const Task& task) = 0;

  /// Blocks have this size whatever the thread count, so sums taken block by block have a fixed order.
  static constexpr std::size_t block_size = 4096;

  static std::size_t block_count(std::size_t size) { return (size + block_size - 1) / block_size; }

  /// Calls `body(begin, end, worker)` for consecutive blocks that cover [0, size).
  template <class Body>
  void for_blocks(std::size_t size, const Body& body) {
    run(block_count(size), [&](std::size_t block, int worker) {
      body(block * block_size, std::min(size, (block + 1) * block_size), worker);
    });
  }

  /// The same where the blocks' bounds do not matter. They are then chosen so that all threads get equal shares.
  template <class Body>
  void for_ranges(std::size_t size, const Body& body) {
    constexpr std::size_t shortest = 1024;
    const auto threads = static_cast<std::size_t>(count());
    const std::size_t ranges = std::min((block_count(size) + threads - 1) / threads * threads, size / shortest + 1);
    run(ranges,
        [&](std::size_t range, int worker) { body(size * range / ranges, size * (range + 1) / ranges, worker); });
  }

  /// Calls `body(index)` for every index in [0, size).
  template <class Body>
  void for_each(std::size_t size, const Body& body) {
    for_ranges(size, [&](std::size_t begin, std::size_t end, int /*worker*/) {
      for (std::size_t index = begin; index < end; ++index) body(index);
    });
  }
};

/// Runs every task on the calling thread, in order.
class OneThread final : public Workers {
 public:
  [[nodiscard]] int count() const override { return 1; }

  void run(std::size_t tasks, const Task& task) override {
    for (std::size_t index = 0; index < tasks; ++index) task(index, 0);
  }
};

inline constexpr int max_threads = 1024;

/// Checks a requested number of threads, and replaces zero by the number of cores that this process may use. Throws
/// InputError for an impossible number.
int thread_count(int threads);

/// Makes as many workers as thread_count() gives. If that is more than one, they are oneTBB's.
std::unique_ptr<Workers> make_workers(int threads);

}  // namespace carom
