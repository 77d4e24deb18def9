#include "particles/tiled/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/portable_math.hpp"
#include "particles/geometry.hpp"
#include "particles/solo_events.hpp"
#include "particles/tiled/shell_exit.hpp"

namespace carom {

Neighbourhood::Neighbourhood(State& state, Workers& workers)
    : flights(state.size()),
      slots(state.size()),
      state_(state),
      workers_(workers),
      scratch_(static_cast<std::size_t>(workers.count())),
      pool_(state.size()),
      ids_(state.size()),
      unsorted_shells_(state.size()),
      species_(state.space.contacts.is_additive() ? 0 : state.size()) {
  std::iota(ids_.begin(), ids_.end(), Index{0});
}

double Neighbourhood::even_margin(double mean_neighbours) const {
  const int dimensions = space().dimensions;
  const double volume_each = volume_of(space().size, dimensions) / static_cast<double>(state_.size());
  const double cube_volume = volume_each * mean_neighbours / ball_volume(0.5, dimensions);
  double margin = cube_side(cube_volume, space().size, dimensions) / 4 - mean_reach();
  for (const double period : space().period) {
    if (period == 0) continue;
    // Every further image multiplies the cost of a prediction, so a much smaller margin is worth it if it spares them.
    const double for_one_image =
        (0.498 * period - 2 * state_.scales.largest_radius * space().reach) / (4 + 2 * first_allowance);
    margin = std::min(margin, for_one_image > margin / 5 ? for_one_image : period / 2);
  }
  return margin;
}

void Neighbourhood::build(double mean_neighbours, double lead, const Kernels& kernels) {
  const int dimensions = space().dimensions;
  slack_ = static_cast<float>(0x1p-20 * longest_side(space().size, dimensions));

  // Lists that come out much too long show that the box is not evenly filled.
  const double least_margin = std::max(0.1 * mean_reach(), 8.0 * slack_);
  margin_ = std::max(std::min(even_margin(mean_neighbours), 1.1 * margin_), least_margin);
  for (;;) {
    sort_shells(lead, kernels);
    const double excess = sample_list_length() / mean_neighbours;
    if (excess < 1.5 || margin_ <= least_margin) break;
    const double radius = (mean_reach() + margin_) / portable_root(excess, dimensions);
    margin_ = std::max(radius - mean_reach(), least_margin);
  }
  growth_step_ = static_cast<float>(margin_ / 2);
  growth_allowance_ = first_allowance;
  choose_images();
  images_when_built_ = images_.size();

  pool_.clear();
  for (Scratch& scratch : scratch_) scratch.lists = {};
  workers_.for_blocks(slots.size(), [&](std::size_t begin, std::size_t end, int worker) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      const Index id = ids_[grid_.order()[slot]];
      flights[slot] = state_.flights[id];
      slots[slot].id = id;
      slots[slot].mass = state_.masses[id];
      if (!species_.empty()) species_[slot] = state_.species[id];
    }
    for (std::size_t slot = begin; slot < end; ++slot) make_slot(static_cast<Index>(slot), scratch_[worker]);
  });
  workers_.for_each(slots.size(), [&](std::size_t slot) { ids_[slot] = slots[slot].id; });
}

void Neighbourhood::sort_shells(double lead, const Kernels& kernels) {
  workers_.for_each(ids_.size(), [&](std::size_t index) {
    const Flight& flight = state_.flights[ids_[index]];
    const Vec3 velocity = velocity_at(flight, state_.now, space());
    const double speed = std::sqrt(squared_norm(velocity));
    const double ahead = speed > 0 ? std::min(lead, 0.7 * margin_ / speed) : 0;
    const Vec3 middle = space().period * 0.5;
    const Vec3 centre =
        nearest_image(position_at(flight, state_.now, space()) + velocity * ahead - middle, space()) + middle;
    Shell& shell = unsorted_shells_[index];
    for (int axis = 0; axis < 3; ++axis) shell.centre[axis] = static_cast<float>(centre[axis]);
    shell.radius = static_cast<float>(flight.radius * space().reach + margin_ + slack_);
  });
  const auto typical_radius = static_cast<float>(mean_reach() + margin_ + slack_);
  grid_.build(unsorted_shells_, typical_radius, slack_, space(), kernels, workers_);
  for (Scratch& scratch : scratch_) scratch.search.covered.clear();
}

double Neighbourhood::sample_list_length() {
  const std::size_t samples = std::min<std::size_t>(slots.size() / 8 + 1, 256);
  std::size_t total = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const auto slot = static_cast<Index>((2 * sample + 1) * slots.size() / (2 * samples));
    total += grid_.overlapping(grid_.shell(slot), slot, scratch_.front().search).size();
  }
  return static_cast<double>(total) / static_cast<double>(samples);
}

void Neighbourhood::make_slot(Index slot, Scratch& scratch) {
  Slot& own = slots[slot];
  own.past = 0;
  own.shell = grid_.shell(slot);
  own.growths = 0;
  own.has_solo_events = has_solo_events(own.shell);
  own.blocked = false;
  constexpr std::size_t spare_entries = 2;
  const std::span<const Index> neighbours = grid_.overlapping(own.shell, slot, scratch.search);
  give_list(slot, neighbours, neighbours.size() + spare_entries, scratch);
}

void Neighbourhood::give_list(Index slot, std::span<const Index> neighbours, std::size_t room, Scratch& scratch) {
  Slot& own = slots[slot];
  own.neighbour_count = static_cast<std::uint32_t>(neighbours.size());
  own.capacity = static_cast<std::uint32_t>((room + list_padding - 1) / list_padding * list_padding);
  own.neighbours = pool_.take(own.capacity, scratch.lists);
  std::fill(std::ranges::copy(neighbours, own.neighbours).out, own.neighbours + own.capacity, slot);
}

void Neighbourhood::append(Index slot, Index neighbour, Scratch& scratch) {
  Slot& own = slots[slot];
  if (own.neighbour_count == own.capacity)
    give_list(slot, own.neighbour_list(), own.capacity * std::size_t{3} / 2, scratch);
  own.neighbours[own.neighbour_count++] = neighbour;
}

void Neighbourhood::publish() const {
  workers_.for_each(ids_.size(), [&](std::size_t slot) { state_.flights[ids_[slot]] = flights[slot]; });
}

bool Neighbourhood::grow(Index slot, const Zone& zone, int worker) {
  Slot& own = slots[slot];
  if (own.growths >= growth_allowance_) return false;
  const Shell grown{own.shell.centre, own.shell.radius + growth_step_};
  if (!zone.contains(grown)) return false;

  // The grid knows shells as they were built. Any of them may have grown by the whole allowance.
  Scratch& scratch = scratch_[worker];
  const float allowance = static_cast<float>(growth_allowance_) * growth_step_ + slack_;
  scratch.joining.clear();
  for (const Index other : grid_.overlapping({grown.centre, grown.radius + allowance}, slot, scratch.search)) {
    const Shell built = grid_.shell(other);
    const double squared_distance = squared_norm(nearest_image(centre_of(built) - centre_of(grown), space()));
    const auto is_within = [&](float reach) { return squared_distance < double{reach} * reach; };
    if (is_within(own.shell.radius + built.radius - slack_)) continue;  // On the list already.
    if (!zone.contains({built.centre, built.radius + allowance})) return false;
    if (!is_within(grown.radius + slots[other].shell.radius)) continue;
    if (std::ranges::count(own.neighbour_list(), other) == 0) scratch.joining.push_back(other);
  }

  own.shell = grown;
  ++own.growths;
  own.has_solo_events = has_solo_events(grown);
  for (const Index other : scratch.joining) {
    append(slot, other, scratch);
    append(other, slot, scratch);  // NOLINT(readability-suspicious-call-argument): each joins the other's list.
  }
  return true;
}

void Neighbourhood::raise_growth_allowance() {
  ++growth_allowance_;
  choose_images();
}

void Neighbourhood::choose_images() {
  // Two particles that can touch before either leaves its shell are at most this far apart meanwhile.
  const double widest_margin = margin_ + slack_ + growth_allowance_ * double{growth_step_};
  images_ = images_within(2 * state_.scales.largest_radius * space().reach + 4 * widest_margin, space());
}

bool Neighbourhood::has_solo_events(const Shell& shell) const {
  bool touches = has_solo_events_inside(space());
  for (int wall = 0; wall < wall_count; ++wall) {
    const int axis = axis_of(wall);
    const double distance = wall % 2 == 0 ? shell.centre[axis] : space().size[axis] - shell.centre[axis];
    touches = touches || (space().walled[axis] && distance <= shell.radius + std::abs(space().walls[wall].amplitude));
  }
  return touches;
}

}  // namespace carom
