#include "run/distributed/worker_ranks.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>
#include <utility>

#include "carom/core/error.hpp"
#include "ensemble/in_order.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// A message to rank 0, with the pieces of one block. A rank's last message has none, and gives the reason if the rank
/// has failed.
struct News {
  std::optional<std::vector<MemberBlock>> pieces;
  std::string fault;

  void transfer(Archive& archive) { archive(pieces, fault); }
};

template <class Message>
std::string packed(Message message) {
  std::string bytes;
  Archive::saving_to(bytes)(message);
  return bytes;
}

template <class Message>
Message unpacked(const std::string& bytes) {
  Message message;
  Archive::loading_from(bytes)(message);
  return message;
}

/// Polls and sleeps, because MPI's own waiting would spin on a core that has members to run.
std::string wait_for(Communicator& communicator, int rank, const std::function<void()>& meanwhile = {}) {
  for (;;) {
    if (auto message = communicator.try_receive(rank)) return std::move(*message);
    if (meanwhile) meanwhile();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

void compute_share(const MemberWork& work, Communicator& communicator, const RunOptions& options,
                   const std::function<bool()>& should_stop) {
  const Scenario::Document document{"scenario", std::nullopt, parse_toml(work.config, "scenario"), {}, work.defaults};
  const EnsemblePlan plan(document, work.history);
  const auto source = members_of(plan, "", options.execution);
  const auto rank = static_cast<std::uint64_t>(communicator.rank());
  const auto ranks = static_cast<std::uint64_t>(communicator.size());
  bool has_gap = false;
  const auto compute = [&](std::uint64_t turn) -> Delivery {
    const auto pieces = work.compute(rank + turn * ranks, *source, [](double /*members*/) {}, should_stop);
    return [&, message = pieces ? packed(News{pieces}) : ""] {
      has_gap = has_gap || message.empty();
      if (!has_gap) communicator.send(0, message);
    };
  };
  compute_in_order((work.blocks() + ranks - 1 - rank) / ranks, source->workload.concurrency, source->workload.in_flight,
                   compute, should_stop);
}

}  // namespace

void WorkerRanks::end() {
  dismiss();
  for (int rank = 1; rank < ranks() && are_assigned_; ++rank) {
    while (!has_ended_[rank]) has_ended_[rank] = !unpacked<News>(wait_for(*communicator_, rank)).pieces;
  }
}

void WorkerRanks::assign(MemberWork work) {
  if (ranks() == 1) return;
  const std::string message = packed(std::move(work));
  for (int rank = 1; rank < ranks(); ++rank) communicator_->send(rank, message);
  are_assigned_ = true;
}

void WorkerRanks::dismiss() {
  if (are_dismissed_.exchange(true)) return;
  for (int rank = 1; rank < ranks(); ++rank) communicator_->post(rank, "");
}

std::optional<std::vector<MemberBlock>> WorkerRanks::receive(int rank, const std::function<void()>& while_waiting) {
  auto news = unpacked<News>(wait_for(*communicator_, rank, while_waiting));
  has_ended_[rank] = !news.pieces;
  if (!news.fault.empty()) throw RunError(fmt::format("rank {}: {}", rank, news.fault));
  return std::move(news.pieces);
}

void work_for_first_rank(Communicator& communicator, const RunOptions& options) {
  const std::string order = wait_for(communicator, 0);
  if (order.empty()) return;
  std::atomic<bool> is_dismissed = false;
  const auto should_stop = [&] {
    if (!is_dismissed && communicator.try_receive(0)) is_dismissed = true;
    return is_dismissed || (options.should_stop && options.should_stop());
  };
  News last;
  try {
    compute_share(unpacked<MemberWork>(order), communicator, options, should_stop);
  } catch (const std::exception& error) {
    last.fault = error.what();
  }
  communicator.send(0, packed(last));
  if (!is_dismissed) wait_for(communicator, 0);
}

}  // namespace carom
