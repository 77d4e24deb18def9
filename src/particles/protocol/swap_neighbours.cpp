#include "particles/protocol/swap_neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "particles/schedule/tiled/shell_grid.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

void SwapNeighbours::List::add(Index other, double distance) {
  is_whole = is_whole && size < capacity;
  if (size == capacity) return;
  others[size] = other;
  distances[size++] = distance;
}

bool SwapNeighbours::List::has(Index other) const {
  return std::ranges::count(std::span(others).first(size), other) > 0;
}

template <class Visit>
bool SwapNeighbours::any_near(Index id, double radius, const Visit& visit) const {
  return grid_.any_near(state_.places[id], radius, [&](Index place, const Vec3& separation) {
    const Index other = ids_[place];
    const double distance = std::sqrt(squared_norm(separation));
    return distance <= (radius + balls_[other].radius + 2 * slack_) * factor_ && !are_bonded(id, other) &&
           visit(other, distance);
  });
}

SwapNeighbours::SwapNeighbours(const State& state, Workers& workers)
    : state_(state),
      is_additive_(state.epoch.contacts.is_additive()),
      factor_(state.epoch.contacts.largest_factor()),
      // In a dense fluid, this gives a ball about nine neighbours, and few grow by as much in one batch.
      slack_(0.125 * state.scales.mean_radius),
      // The hundredth covers rounding.
      grid_(state, state.epoch.bands ? state.epoch.bands->reach() : factor_, 2.01 * slack_ * factor_),
      ids_(ids_by_place(state)),
      is_bonded_(state.bonds.empty() ? 0 : state.size()),
      balls_(state.size()),
      lists_(state.size()) {
  for (const Bond& bond : state.bonds) is_bonded_[bond.first] = is_bonded_[bond.second] = true;
  workers.for_each(state.size(), [&](std::size_t id) {
    balls_[id] = {.radius = state.flight(id).radius, .species = state.species[id]};
  });
  make_lists(workers);
}

/// The tiled scheduler's vector search is several times as fast as the grid. It may list a few balls too many.
void SwapNeighbours::make_lists(Workers& workers) {
  const EpochParameters& epoch = state_.epoch;
  const double rounding = 0x1p-20 * farthest_coordinate(epoch);
  const auto shell_radius = [&](double radius) { return static_cast<float>((radius + slack_) * factor_ + rounding); };
  std::vector<Shell> shells(state_.size());
  float largest = 0;
  for (std::size_t place = 0; const Flight& flight : state_.flights) {
    std::ranges::transform(flight.position, shells[place].centre.begin(),
                           [](double x) { return static_cast<float>(x); });
    largest = std::max(largest, shells[place++].radius = shell_radius(flight.radius));
  }
  // Where two images of a ball can be near, that search and nearest_image() need not mean the same one.
  const bool has_one_image = images_within(2.1 * largest, epoch).size() == 1;

  std::vector<Index> memory(3 * shells.size());
  const auto third = [&](std::size_t which) { return std::span(memory).subspan(which * shells.size(), shells.size()); };
  const std::span places = third(0);
  ShellGrid grid;
  grid.build(shells, shell_radius(state_.scales.mean_radius), static_cast<float>(rounding), least_tilt_at(0, epoch),
             epoch, search_kernels(epoch.dimensions).front(), places, {third(1), third(2)}, workers);
  workers.for_ranges(shells.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
    ShellGrid::Search search;
    for (Index slot = static_cast<Index>(begin), served = slot; slot < end; ++slot) {
      if (slot == served) served = grid.gather_from(slot, static_cast<Index>(end), search);
      const Index id = ids_[places[slot]];
      List& list = lists_[id];
      list.size = 0;
      list.is_whole = has_one_image;
      list.least_radius = radius(id);
      for (const Index near : grid.overlapping(grid.shell(slot), slot, search)) {
        const Vec3 apart = state_.flights[places[slot]].position - state_.flights[places[near]].position;
        if (!are_bonded(id, ids_[places[near]]))
          list.add(ids_[places[near]], std::sqrt(squared_norm(nearest_image(apart, epoch))));
      }
    }
  });
}

bool SwapNeighbours::has_room(Index id, Index model) {
  const List& list = lists_[id];
  Ball& ball = balls_[id];
  // The tightest neighbour is the likeliest to be in the way of the next attempt too.
  double least_gap = never;
  std::uint32_t tightest = 0;
  for (std::uint32_t at = 0; at < list.size; ++at) {
    const double gap = list.others[at] == model ? never : list.distances[at] - contact(model, list.others[at]);
    tightest = gap < least_gap ? at : tightest;
    least_gap = std::min(gap, least_gap);
  }
  if (least_gap < never) {
    ball.blocker = list.others[tightest];
    ball.blocker_distance = list.distances[tightest];
  }
  if (least_gap < 0) return false;
  if (list.is_whole && radius(model) < list.least_radius + slack_) return true;
  return !any_near(id, radius(model), [&](Index other, double distance) { return is_in_way(other, distance, model); });
}

void SwapNeighbours::exchange(Index a, Index b) {
  std::swap(balls_[a].radius, balls_[b].radius);
  std::swap(balls_[a].species, balls_[b].species);
  grid_.refile(state_.places[a], radius(b));
  grid_.refile(state_.places[b], radius(a));
  for (const Index id : {a, b}) {
    lists_[id].least_radius = std::min(lists_[id].least_radius, radius(id));
    if (radius(id) >= lists_[id].least_radius + slack_) extend_lists(id);
  }
}

void SwapNeighbours::extend_lists(Index id) {
  lists_[id].least_radius = radius(id);
  any_near(id, radius(id), [&](Index other, double distance) {
    if (!lists_[id].has(other)) lists_[id].add(other, distance);
    if (!lists_[other].has(id)) lists_[other].add(id, distance);
    return false;
  });
}

}  // namespace carom
