#pragma once

#include <optional>

#include "particles/schedule/event_heap.hpp"
#include "particles/schedule/reference/cell_hash.hpp"
#include "particles/schedule/strict_scheduler.hpp"

namespace carom {

/// The textbook scheduler: a cell list, and a heap of each particle's next event, in strict time order on one thread.
/// It is kept simple so that it can be trusted, and the tests require the other schedulers to match its bits.
class ReferenceScheduler final : public StrictScheduler {
 public:
  explicit ReferenceScheduler(State& state) : StrictScheduler(state), heap_(state.size()) {}

 private:
  void begin() override;
  void predict(std::span<const Index> ids, double now) override;
  void cross_edge(Index id, double now) override { cells_->cross(id, state_.flight(id), now); }
  [[nodiscard]] First first() const override { return {heap_.first_particle(), heap_.first_event()}; }

  void predict_one(Index id, double now);

  std::optional<CellHash> cells_;
  EventHeap heap_;
};

}  // namespace carom
