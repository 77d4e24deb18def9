#include "cli/ranks.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <list>
#include <mutex>
#include <string_view>
#include <thread>

#include "carom/core/error.hpp"

#ifdef CAROM_HAS_MPI
#include <mpi.h>
#endif

namespace carom {
namespace {

/// Starting MPI takes a while and needs its run-time, so a lone process does without.
bool has_been_launched_with_others() {
  const auto is_several = [](const char* name) {
    const char* const size = std::getenv(name);
    return size != nullptr && std::string_view(size) != "1";
  };
  return is_several("OMPI_COMM_WORLD_SIZE") || is_several("PMI_SIZE") ||
         (std::getenv("PMIX_RANK") != nullptr && is_several("SLURM_STEP_NUM_TASKS"));
}

#ifdef CAROM_HAS_MPI
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that MPI_Test completes a request.
class MpiPeers final : public Peers {
 public:
  MpiPeers() {
    int level = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &level);
    if (level < MPI_THREAD_SERIALIZED) throw RunError("this MPI cannot be called from threads; use --shard instead");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  ~MpiPeers() override {
    for (auto& [message, request] : posted_) MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  void send(int to, const std::string& message) override {
    if (message.size() > INT32_MAX)
      throw RunError("a block of results is over 2 GB, which MPI cannot send; keep fewer frames or events");
    MPI_Request request{};
    std::unique_lock lock(mutex_);
    MPI_Issend(message.data(), static_cast<int>(message.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD, &request);
    for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE), is_done == 0; lock.lock()) {
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  void post(int to, std::string message) override {
    const std::scoped_lock lock(mutex_);
    auto& [kept, request] = posted_.emplace_back(std::move(message), MPI_Request{});
    MPI_Isend(kept.data(), static_cast<int>(kept.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD, &request);
  }

  std::optional<std::string> try_receive(int from) override {
    const std::scoped_lock lock(mutex_);
    int is_there = 0;
    MPI_Status status{};
    MPI_Iprobe(from, 0, MPI_COMM_WORLD, &is_there, &status);
    if (is_there == 0) return std::nullopt;
    int size = 0;
    MPI_Get_count(&status, MPI_BYTE, &size);
    std::string message(static_cast<std::size_t>(size), '\0');
    MPI_Recv(message.data(), size, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  int rank_ = 0;
  int size_ = 1;
  std::mutex mutex_;
  std::list<std::pair<std::string, MPI_Request>> posted_;
};
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
#endif

}  // namespace

std::unique_ptr<Peers> join_ranks() {
  if (!has_been_launched_with_others()) return nullptr;
#ifdef CAROM_HAS_MPI
  return std::make_unique<MpiPeers>();
#else
  throw InputError(
      "this Carom was built without MPI, as the Python package is; use --shard, or build the command with "
      "libopenmpi-dev");
#endif
}

}  // namespace carom
