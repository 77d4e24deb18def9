#include "particles/schedule/tiled/neighbourhood.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/solo_events.hpp"

namespace carom {
namespace {

/// It has no size, so that the particles which pile up at a sink do not fill each other's lists.
Shell shell_of_absorbed(const Flight& flight, const EpochParameters& epoch) {
  Vec3 place = flight.position;
  std::array<std::int32_t, 3> image{};
  wrap_into_box(place, image, epoch);
  return {{static_cast<float>(place[0]), static_cast<float>(place[1]), static_cast<float>(place[2])}, 0};
}

void shrink_absorbed(std::span<const Flight> flights, const EpochParameters& epoch, Shell* shells) {
  for (std::size_t slot = 0; slot < flights.size(); ++slot) {
    if (is_absorbed(flights[slot])) shells[slot] = shell_of_absorbed(flights[slot], epoch);
  }
}

}  // namespace

Neighbourhood::Neighbourhood(State& state, Workers& workers)
    : flights(state.flights),
      side(state.side),
      slots(state.size()),
      sketches(state.size()),
      band_lists(state.size()),
      state_(state),
      workers_(workers),
      scratch_(static_cast<std::size_t>(workers.count())),
      pool_(state.size()),
      ids_(state.size()),
      masses_(std::ranges::adjacent_find(state.masses, std::not_equal_to()) == state.masses.end() ? 0 : state.size()) {
  workers.for_each(ids_.size(), [&](std::size_t id) { ids_[state.places[id]] = static_cast<Index>(id); });
}

double Neighbourhood::captured_at(double density) const {
  return epoch().bands ? density * ball_volume(2 * mean_reach(), epoch().dimensions) : 0;
}

double Neighbourhood::even_margin(double mean_neighbours) const {
  const int dimensions = epoch().dimensions;
  const double volume_each = volume_of(epoch().size, dimensions) / static_cast<double>(state_.size());
  const double cube_volume =
      volume_each * (mean_neighbours + captured_at(1 / volume_each)) / ball_volume(0.5, dimensions);
  double margin = cube_side(cube_volume, epoch().size, dimensions) / 4 - mean_reach();
  for (const double period : epoch().period) {
    if (period == 0) continue;
    // In a small box, large shells overlap several periodic images of a neighbour, which makes predictions
    // slower. A margin down to a fifth of the usual one is worth it if it leaves only one image.
    const double for_one_image = (0.498 * period / (1 + 2 * strain_) - 2 * mean_reach()) / (4 + 2 * first_allowance);
    margin = std::min(margin, for_one_image > margin / 5 ? for_one_image : period / 2);
    // Pairs in bands are tried in each image in turn, which is so slow that almost any margin is better.
    if (epoch().bands) margin = std::min(margin, for_one_image > mean_reach() / 10 ? for_one_image : period / 20);
  }
  return std::min(margin, longest_side(epoch().size, dimensions) / 2);
}

void Neighbourhood::build(double mean_neighbours, double lead, const Kernels& kernels, const SortMemory& memory,
                          Workspace& workspace) {
  const int dimensions = epoch().dimensions;
  kernels_ = kernels;
  choose_strain(lead);
  slack_ = static_cast<float>(0x1p-20 * farthest_coordinate(epoch()));

  // The margin assumes an evenly filled box. If a sample of the lists comes out much too long, the particles are
  // crowded into a part of it, and the margin is reduced.
  const double least_margin = std::max(0.1 * mean_reach(), 8.0 * slack_);
  margin_ = std::max(std::min(even_margin(mean_neighbours), 1.1 * margin_), least_margin);
  const std::span<Shell> shells = take_array<Shell>(workspace, slots.size());
  const std::span<Index> order = take_array<Index>(workspace, slots.size());
  for (;;) {
    const ShellPlan plan{state_.now, lead, 0.7 * margin_, margin_ + slack_, usable_share_};
    workers_.for_ranges(slots.size(), [&](std::size_t begin, std::size_t end, int /*worker*/) {
      kernels.departure.place_shells(flights.subspan(begin, end - begin), plan, epoch(), &shells[begin]);
      if (epoch().has_sinks) shrink_absorbed(flights.subspan(begin, end - begin), epoch(), &shells[begin]);
      // The old slots hold the flights while those are put in order, which spares a second array of them.
      std::memcpy(static_cast<void*>(&slots[begin]), &flights[begin], (end - begin) * sizeof(Flight));
    });
    const auto typical_radius = static_cast<float>(mean_reach() + margin_ + slack_);
    grid_.build(shells, typical_radius, slack_, least_tilt_at(state_.now, epoch()), epoch(), kernels.search, order,
                memory, workers_);

    const double list_length = sample_list_length();
    density_ = list_length / ball_volume(2 * typical_radius, dimensions);
    const double excess = list_length / (mean_neighbours + captured_at(density_));
    if (excess < 1.5 || margin_ <= least_margin) break;
    const double radius = (mean_reach() + margin_) / portable_root(excess, dimensions);
    margin_ = std::max(radius - mean_reach(), least_margin);
  }
  widening_step_ = static_cast<float>(margin_ / 2);
  widening_allowance_ = first_allowance;
  choose_images();
  had_images_ = has_images_;

  const double widest_margin = margin_ + slack_ + most_widenings * double{widening_step_};
  sketch_scale_ = SketchScale(epoch(), state_.now, state_.scales.top_speed, widest_margin);

  put_in_order(order, workspace);
  species_.resize(epoch().contacts.is_additive() && !epoch().reads_species() ? 0 : slots.size());
  pool_.clear();
  band_lists.clear(epoch().bands ? slots.size() : 0);
  for (Scratch& scratch : scratch_) {
    scratch.lists = {};
    scratch.band_lists = {};
  }
  workers_.for_ranges(slots.size(), [&](std::size_t begin, std::size_t end, int worker) {
    for (std::size_t slot = begin; slot < end; ++slot) {
      const Index id = ids_[slot] = order[slot];
      state_.places[id] = static_cast<Index>(slot);
      if (!masses_.empty()) masses_[slot] = state_.masses[id];
      if (!species_.empty()) species_[slot] = state_.species[id];
    }
    for (auto slot = static_cast<Index>(begin); slot < end;) {
      const Index served = grid_.gather_from(slot, static_cast<Index>(end), scratch_[worker].search);
      for (; slot < served; ++slot) make_slot(slot, scratch_[worker]);
    }
  });
  if (epoch().bands) mark_bands();
}

void Neighbourhood::mark_bands() {
  const BandTable& bands = *epoch().bands;
  rough_ends.clear();
  for (const Band& band : std::span(bands.data(), bands.size()))
    rough_ends.push_back({static_cast<float>(band.inner), static_cast<float>(band.outer)});
  if (bands.tells_species_apart()) {
    workers_.for_each(slots.size(), [&](std::size_t slot) {
      const BandList& list = band_lists[static_cast<Index>(slot)];
      for (std::uint32_t place = 0; place < list.size; ++place)
        list.bands[place] = bands.outside(species_[slot], species_[list.slots[place]]);
    });
  }
  // The shells of a captured pair overlap, since each holds its particle's reach. Only the pair's owner writes its
  // band.
  workers_.for_each(slots.size(), [&](std::size_t slot) {
    constexpr std::size_t prefetch_distance = 8;
    state_.captures.prefetch(ids_[std::min(slot + prefetch_distance, slots.size() - 1)]);
    state_.captures.for_owned(ids_[slot], [&](const Captures::Entry& pair) {
      band_lists.set_band(static_cast<Index>(slot), state_.places[pair.partner], pair.band);
    });
  });
}

/// The lists should last a little longer than the last ones were used for, since widenings end them anyway.
void Neighbourhood::choose_strain(double lead) {
  const double rate = std::abs(epoch().shear_rate);
  const double used = rate * (state_.now - sketch_scale_.origin);
  const double wanted = strain_ > 0 && used <= 0 ? strain_ : std::max({1.5 * used, strain_ / 2, 4 * rate * lead});
  strain_ = rate > 0 ? std::clamp(wanted, 0x1p-10, largest_strain) : 0;
  expiry_ = rate > 0 ? state_.now + strain_ / rate : never;
  usable_share_ = static_cast<float>(1 - 0.501 * strain_);
}

/// `order` gives the old slot for each new one, and is left with the particle's id in its place.
void Neighbourhood::put_in_order(std::span<Index> order, Workspace& workspace) {
  // One number of each particle is moved at a time, which needs less memory.
  const std::span<double> column = take_array<double>(workspace, side.width > 0 ? slots.size() : 0);
  for (std::size_t index = 0; index < side.width; ++index) {
    workers_.for_each(slots.size(), [&](std::size_t slot) { column[slot] = side.at(order[slot])[index]; });
    workers_.for_each(slots.size(), [&](std::size_t slot) { side.at(slot)[index] = column[slot]; });
  }
  workers_.for_each(slots.size(), [&](std::size_t slot) {
    std::memcpy(static_cast<void*>(&flights[slot]), &slots[order[slot]], sizeof(Flight));
    order[slot] = ids_[order[slot]];
  });
}

double Neighbourhood::sample_list_length() {
  // One thread takes the samples while the others wait, so a small system gets few.
  const std::size_t samples = std::min(slots.size() / 8 + 1, std::clamp<std::size_t>(slots.size() / 256, 32, 256));
  std::size_t total = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const auto slot = static_cast<Index>((2 * sample + 1) * slots.size() / (2 * samples));
    grid_.gather_around(grid_.shell(slot), scratch_.front().search);
    total += grid_.overlapping(grid_.shell(slot), slot, scratch_.front().search).size();
  }
  return static_cast<double>(total) / static_cast<double>(samples);
}

inline void Neighbourhood::make_slot(Index slot, Scratch& scratch) {
  const Shell& built = grid_.shell(slot);
  Slot& own = slots[slot];
  own.past = own.widenings = 0;
  own.blocked = false;
  own.has_solo_events = has_solo_events(built);
  const std::span<Index> found = grid_.overlapping(built, slot, scratch.search);
  if (epoch().bands) [[unlikely]] {
    // In a tilted box, a search may pass through one cell twice, and a pair must have only one band.
    auto end = found.end();
    if (grid_.tilt() != 0) {
      std::ranges::sort(found);
      end = std::unique(found.begin(), end);
    }
    band_lists.assign(slot, {found.begin(), end}, epoch().bands->outside(0, 0), scratch.band_lists);
  } else {
    own.neighbours.assign(slot, found, pool_, scratch.lists);
  }
}

/// Makes two particles neighbours, unless they are already.
inline void Neighbourhood::join(Index slot, Index other, Scratch& scratch) {
  if (epoch().bands) [[unlikely]] {
    if (band_lists[slot].place_of(other) < band_lists[slot].size) return;
    const BandId band = epoch().bands->outside(species(slot), species(other));
    for (const auto& [own, added] : {std::pair(slot, other), {other, slot}})
      band_lists.add(own, added, band, scratch.band_lists);
  } else if (!slots[slot].neighbours.contains(slot, other)) {
    slots[slot].neighbours.add(slot, other, pool_, scratch.lists);
    slots[other].neighbours.add(other, slot, pool_, scratch.lists);
  }
}

void Neighbourhood::offer_solo_event(Index slot, double from) {
  Slot& own = slots[slot];
  const Prediction solo = first_solo_event(flights[slot], ids_[slot], species(slot), from, own.time, epoch());
  own.quiet = 0;
  if (!precedes(slot, solo, {own.time, own.partner})) return;
  own.time = solo.time;
  own.partner = solo.partner;
}

bool Neighbourhood::is_at_edge(Index slot, double time) const {
  const Shell shell = shells()[slot];
  const double room = double{shell.radius} * usable_share_ - slack_ - flights[slot].radius * epoch().reach;
  const Vec3 centre = centre_of(shell) + epoch().flow_at(centre_of(shell)) * (time - sketch_scale_.origin);
  const Vec3 apart = position_at(flights[slot], time, epoch()) - centre;
  const Vec3 offset = scalar::from_image(apart, scalar::periods_in(apart, {}, time, epoch()), time, epoch());
  return squared_norm(offset) > 0.64 * room * room;
}

bool Neighbourhood::widen(Index slot, const Zone& zone, int worker) {
  Slot& own = slots[slot];
  if (own.widenings >= widening_allowance_) return false;
  const Shell before = shells()[slot];
  const Shell widened{before.centre, before.radius + widening_step_};
  if (!zone.contains(widened)) return false;

  // The grid knows the shells as they were built, and any of them may since have widened by the whole allowance.
  Scratch& scratch = scratch_[worker];
  const float allowance = static_cast<float>(widening_allowance_) * widening_step_ + slack_;
  const Shell probe{widened.centre, widened.radius + allowance};
  grid_.gather_around(probe, scratch.search);
  const bool is_deep_inside = zone.contains({probe.centre, probe.radius + 2 * (grid_.largest_radius() + allowance)});
  const Shells all = shells();
  const std::span<Index> found = grid_.overlapping(probe, slot, scratch.search, before.radius - slack_);
  std::size_t joining = 0;
  for (const Index other : found) {
    const Shell& built = all.built[other];
    if (!is_deep_inside && !zone.contains({built.centre, built.radius + allowance})) return false;
    found[joining] = other;
    joining += grid_.overlap(widened, all[other]) ? 1 : 0;
  }

  ++own.widenings;
  own.has_solo_events = has_solo_events(widened);
  for (const Index other : found.first(joining)) join(slot, other, scratch);
  return true;
}

void Neighbourhood::raise_widening_allowance() {
  ++widening_allowance_;
  choose_images();
}

void Neighbourhood::choose_images() {
  travel_ = 4 * (margin_ + slack_ + widening_allowance_ * double{widening_step_});
  images_ = images_within((2 * state_.scales.largest_radius * epoch().reach + travel_) * (1 + 2 * strain_), epoch());
  has_images_ = images_.size() > 1;
}

bool Neighbourhood::has_solo_events(const Shell& shell) const {
  bool touches = has_solo_events_inside(epoch());
  if (std::ranges::none_of(epoch().walled, std::identity())) return touches;
  for (int wall = 0; wall < wall_count; ++wall) {
    const int axis = axis_of(wall);
    const double centre = shell.centre[axis] - epoch().walls[wall].rest;
    const double distance = wall % 2 == 0 ? centre : epoch().size[axis] - centre;
    const WallState& own = epoch().walls[wall];
    const double stroke =
        own.speed == 0 ? std::abs(own.amplitude) : std::abs(own.speed) * real_time(epoch().horizon, epoch().drag);
    touches = touches || (epoch().walled[axis] && distance <= shell.radius + stroke);
  }
  return touches;
}

}  // namespace carom
