#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/big_vector.hpp"
#include "core/workers.hpp"
#include "particles/protocol/still_grid.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// Tells whether a ball could take another's size without overlapping any, while all stand still. It goes by ids.
///
/// In a dense fluid most swaps fail, so each ball remembers the neighbour that was last in its way. If that one is not,
/// a short list of its nearest neighbours decides, and the grid is searched only for a ball that grows beyond its list.
/// All three give the same answer, so it does not depend on the order of the lists.
class SwapNeighbours {
 public:
  SwapNeighbours(const State& state, Workers& workers);

  [[nodiscard]] const StillGrid& grid() const { return grid_; }
  [[nodiscard]] Index id_at(Index place) const { return ids_[place]; }
  [[nodiscard]] bool is_bonded(Index id) const { return !is_bonded_.empty() && is_bonded_[id]; }
  [[nodiscard]] bool are_bonded(Index a, Index b) const {
    return is_bonded(a) && (*state_.epoch.bands)[state_.band_of(a, b)].is_bond();
  }

  [[nodiscard]] double radius(Index id) const { return balls_[id].radius; }
  [[nodiscard]] std::int32_t species(Index id) const { return balls_[id].species; }
  [[gnu::always_inline]] void prefetch(Index id) const { __builtin_prefetch(&balls_[id]); }

  /// Whether neither of the two would overlap a ball, once they have exchanged their radii and species.
  [[nodiscard]] bool have_room(const std::array<Index, 2>& pair) {
    // A branch here would go the wrong way every other time.
    const std::size_t smaller = radius(pair[0]) > radius(pair[1]) ? 1 : 0;
    const Index a = pair[smaller];
    const Index b = pair[1 - smaller];
    if (is_in_way(balls_[a].blocker, balls_[a].blocker_distance, b)) return false;
    // Among additive sizes, the ball that shrinks cannot come to overlap.
    return has_room(a, b) && (is_additive_ || has_room(b, a));
  }

  /// Follows an exchange that has been made in the state.
  void exchange(Index a, Index b);

 private:
  struct Ball {
    double radius = 0;
    double blocker_distance = never;
    Index blocker = 0;
    std::int32_t species = 0;
  };

  /// A whole list holds every ball that could come to touch this one, while neither grows by `slack_` beyond its
  /// `least_radius`.
  struct List {
    static constexpr std::uint32_t capacity = 20;

    std::array<double, capacity> distances;
    std::array<Index, capacity> others;
    std::uint32_t size;
    bool is_whole;
    double least_radius;

    void add(Index other, double distance);
    [[nodiscard]] bool has(Index other) const;
  };

  [[nodiscard]] double contact(Index model, Index other) const {
    const double sum = radius(model) + radius(other);
    return is_additive_ ? sum : sum * state_.epoch.contacts.factor(species(model), species(other));
  }

  /// A swap leaves the contact distance of its own two balls as it is.
  [[nodiscard]] bool is_in_way(Index other, double distance, Index model) const {
    return distance < contact(model, other) && other != model;
  }

  void make_lists(Workers& workers);

  /// Whether the ball `id` could become like `model`.
  bool has_room(Index id, Index model);

  /// Calls `visit(other, distance)` for each ball that is not bonded to this one, and would be in its list if it had
  /// that radius. It stops at the first for which that returns true.
  template <class Visit>
  bool any_near(Index id, double radius, const Visit& visit) const;

  /// Adds a ball that has outgrown its list to those of its new neighbours, and them to its own.
  void extend_lists(Index id);

  const State& state_;
  bool is_additive_;
  double factor_;
  double slack_;
  StillGrid grid_;
  std::vector<Index> ids_;
  /// It is empty without bonds.
  std::vector<bool> is_bonded_;
  std::vector<Ball> balls_;
  BigVector<List> lists_;
};

}  // namespace carom
