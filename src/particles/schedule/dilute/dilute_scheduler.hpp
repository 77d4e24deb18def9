#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/workers.hpp"
#include "particles/schedule/dilute/path_grid.hpp"
#include "particles/schedule/event_heap.hpp"
#include "particles/schedule/strict_scheduler.hpp"

namespace carom {

/// The scheduler for a dilute gas, in which a particle passes many others between two collisions. Neighbour lists would
/// be out of date before they were used. So for one stretch of time after another, all threads test the particles'
/// straight paths against each other, and the few events that this finds are carried out in strict order.
class DiluteScheduler final : public StrictScheduler {
 public:
  /// Whether it can run the state's present epoch. The particles must be small beside every period and of similar size.
  static bool suits(const State& state);

  /// `kernel` picks one of path_searches().
  DiluteScheduler(State& state, Workers& workers, std::size_t kernel);

 private:
  /// One thread's working memory.
  struct alignas(64) Scratch {
    PathProbe probe;
    std::vector<std::pair<Index, Prediction>> predictions;
  };

  void begin() override { begin_stretch(state_.now); }
  void predict(std::span<const Index> ids, double now) override;
  void cross_edge(Index /*id*/, double /*now*/) override { begin_stretch(grid_.end()); }
  [[nodiscard]] First first() const override;

  void begin_stretch(double start);
  /// A particle without an event in this stretch gets the time `never`.
  [[nodiscard]] Prediction first_event(Index id, double now, PathGrid::Whom whom, PathProbe& probe) const;

  Workers& workers_;
  PathGrid grid_;
  EventHeap heap_;
  std::vector<Scratch> scratch_;
};

}  // namespace carom
