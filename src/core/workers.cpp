#include "core/workers.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <optional>

#include "carom/core/error.hpp"

namespace carom {
namespace {

class TbbWorkers final : public Workers {
 public:
  explicit TbbWorkers(int threads) : threads_(threads), arena_(threads) {
    // oneTBB starts no more threads than there are cores unless the process-wide limit is raised.
    if (threads > tbb::info::default_concurrency()) {
      limit_.emplace(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads));
    }
  }

  [[nodiscard]] int count() const override { return threads_; }

  void run(std::size_t tasks, const Task& task) override {
    if (threads_ == 1 || tasks <= 1) {
      for (std::size_t index = 0; index < tasks; ++index) task(index, 0);
      return;
    }
    const auto body = [&](std::size_t index) { task(index, tbb::this_task_arena::current_thread_index()); };
    arena_.execute([&] { tbb::parallel_for(std::size_t{0}, tasks, body, tbb::simple_partitioner()); });
  }

 private:
  int threads_;
  std::optional<tbb::global_control> limit_;
  tbb::task_arena arena_;
};

}  // namespace

std::unique_ptr<Workers> make_workers(int threads) {
  if (threads < 0 || threads > max_threads) {
    throw InputError(fmt::format("threads is {}; use 1 to {}, or 0 for every core", threads, max_threads));
  }
  return std::make_unique<TbbWorkers>(threads == 0 ? tbb::info::default_concurrency() : threads);
}

}  // namespace carom
