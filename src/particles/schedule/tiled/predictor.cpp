#include "particles/schedule/tiled/predictor.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "collide/pair.hpp"

namespace carom {

void Predictor::depart() {
  const std::size_t count = count_;
  const std::span<const Flight> flights = neighbourhood_.flights;
  const Neighbourhood::Shells shells = neighbourhood_.shells();
  const float slack = neighbourhood_.slack();
  const float usable = neighbourhood_.usable_share();
  for (std::size_t k = 0; k < count; ++k) {
    const Index slot = scans_.slot[k];
    departures_.flight[k] = &flights[slot];
    departures_.shell[k] = shells.built[slot];
    departures_.shell[k].radius = shells.radius(slot) * usable - slack;
  }
  neighbourhood_.kernels().departure.depart(departures_, count, neighbourhood_.sketch_scale(), neighbourhood_.epoch());
  Sketch* const sketches = neighbourhood_.sketches.data();
  for (std::size_t k = 0; k < count; ++k) departures_.copy_sketch(k, sketches[scans_.slot[k]]);
  for (std::size_t k = 0; k < count && neighbourhood_.epoch().has_sinks; ++k) {
    // Only the time of an absorbed particle's sketch matters, which tells its neighbours to try its past flights.
    if (!is_absorbed(flights[scans_.slot[k]])) continue;
    sketches[scans_.slot[k]].velocity = {};
    departures_.exit[k] = never;
  }
}

std::span<const Index> Predictor::answer(bool some_are_ahead) {
  if (neighbourhood_.epoch().bands) [[unlikely]] {
    if (!in_bands_) in_bands_ = std::make_unique<BandPredictor>(neighbourhood_, log_);
    in_bands_->answer(scans_, departures_, count_, some_are_ahead);
    return std::span(scans_.slot).first(std::exchange(count_, 0));
  }
  const ScanSource source{neighbourhood_.slots.data(), neighbourhood_.sketches.data(), neighbourhood_.has_images()};
  const std::size_t ahead_count = neighbourhood_.kernels().scan(scans_, count_, source, neighbourhood_.sketch_scale());
  try_likeliest();
  if (some_are_ahead) try_closed_flights(std::span(scans_.ahead).first(ahead_count));
  run_trials();
  return std::span(scans_.slot).first(std::exchange(count_, 0));
}

template <class Stage>
void Predictor::in_batches(Index begin, Index end, double now, const Stage& stage) {
  for (Index slot = begin; slot < end;) {
    for (clear(); count_ < PairBatch::capacity && slot < end; ++slot) ask(slot, now, slot);
    stage();
  }
  clear();
}

void Predictor::depart_all(Index begin, Index end, double now) {
  in_batches(begin, end, now, [&] {
    depart();
    for (std::size_t k = 0; k < count_; ++k) neighbourhood_.slots[scans_.slot[k]].time = departures_.exit[k];
  });
}

void Predictor::answer_all(Index begin, Index end, double now) {
  in_batches(begin, end, now, [&] {
    for (std::size_t k = 0; k < count_; ++k) {
      const Index slot = scans_.slot[k];
      departures_.flight[k] = &neighbourhood_.flights[slot];
      departures_.sketch_time[k] = neighbourhood_.sketches[slot].time;
      departures_.exit[k] = neighbourhood_.slots[slot].time;
    }
    std::fill_n(&departures_.flight[count_], most_flight_lanes, &idle_flight);
    answer(false);
  });
}

void Predictor::try_likeliest() {
  const std::size_t count = count_;
  const std::span<Slot> slots = neighbourhood_.slots;
  const std::span<const Flight> flights = neighbourhood_.flights;
  for (std::size_t k = 0; k < count; ++k) {
    const Index other = likeliest_[k] = scans_.neighbours[scans_.likeliest[k]];
    hits_.flight[k] = &flights[other];
    __builtin_prefetch(&flights[other]);
    __builtin_prefetch(&slots[other]);
  }
  if (!neighbourhood_.epoch().contacts.is_additive()) {
    for (std::size_t k = 0; k < count; ++k)
      hits_.contact_factor[k] = neighbourhood_.contact_factor(scans_.slot[k], likeliest_[k]);
  }
  neighbourhood_.kernels().likeliest(hits_, count, departures_, scans_, neighbourhood_.sketch_scale(),
                                     neighbourhood_.epoch());

  const bool has_images = neighbourhood_.has_images();
  for (std::uint32_t k = 0; k < count; ++k) {
    const Index other = likeliest_[k];
    Slot& own = slots[scans_.slot[k]];
    scans_.lookahead.fetch_sketches();
    own.time = hits_.time[k];
    // This picks the partner by arithmetic, in the place of a branch that cannot be predicted.
    const std::uint32_t leaves = departures_.exit[k] <= hits_.time[k] ? 1 : 0;
    own.partner = other + leaves * (reach_edge - other);
    own.partner_past = slots[other].past;
    own.set_quiet(hits_.quiet[k]);
    if (own.has_solo_events) neighbourhood_.offer_solo_event(scans_.slot[k], departures_.from[k]);
    // Nearly always, no other neighbour can be hit as soon.
    if (hits_.quiet[k] < 0 || has_images) try_runners_up(k);
  }
}

void Predictor::try_runners_up(std::uint32_t scan) {
  const Index slot = scans_.slot[scan];
  Slot& own = neighbourhood_.slots[slot];
  own.quiet = 0;
  const double delay = neighbourhood_.sketch_scale().delay(neighbourhood_.sketches[slot], own.time);
  // The likeliest neighbour has been tried in its nearest image only.
  const Index tried = neighbourhood_.has_images() ? slot : likeliest_[scan];
  const auto try_row = [&](std::size_t row) {
    for (std::size_t place = row * row_length; place < (row + 1) * row_length; ++place) {
      const Index other = scans_.neighbours[place];
      if (!scans_.bounds[place].admits(delay) || other == tried || other == slot) continue;
      add_trial({scan, other, neighbourhood_.slots[other].past, {never, look_again}}, &neighbourhood_.flights[other]);
    }
  };
  try_row(scan);
  for (std::uint32_t row = scans_.further_rows[scan][0]; row < scans_.further_rows[scan][1]; ++row) try_row(row);
}

void Predictor::try_closed_flights(std::span<const MaybeAhead> ahead) {
  const std::span<const Flight> flights = neighbourhood_.flights;
  for (const auto& [first, all_bits] : ahead) {
    const std::uint32_t scan = scans_.scan_of[first / row_length];
    // A flight that ended earlier than this cannot be hit any more.
    const double start = flights[scans_.slot[scan]].time;
    const double earliest_end =
        std::max(departures_.from[scan], std::bit_cast<double>(std::bit_cast<std::uint64_t>(start) + 1));
    for (std::uint32_t bits = all_bits; bits != 0; bits &= bits - 1) {
      const Index other = scans_.neighbours[first + static_cast<std::uint32_t>(std::countr_zero(bits))];
      std::uint32_t number = neighbourhood_.slots[other].past;
      for (double end = flights[other].time; end >= earliest_end;) {
        const ClosedFlight& closed = log_[number];
        add_trial({scan, other, closed.past, {end, closed.partner}}, &closed);
        end = closed.time;
        number = closed.past;
      }
    }
  }
}

inline void Predictor::add_trial(const Trial& trial, const void* flight) {
  if (trial_count_ == PairBatch::capacity) run_trials();
  const Index slot = scans_.slot[trial.scan];
  trial_pairs_.set(trial_count_, &neighbourhood_.flights[slot], flight, departures_.from[trial.scan],
                   neighbourhood_.contact_distance(slot, trial.other));
  trials_[trial_count_++] = trial;
}

double Predictor::time_with_any_image(std::size_t trial) const {
  const EpochParameters& epoch = neighbourhood_.epoch();
  std::array<Flight, 2> pair;
  std::memcpy(pair.data(), trial_pairs_.own[trial], sizeof(Flight));
  std::memcpy(&pair[1], trial_pairs_.other[trial], sizeof(Flight));
  const double contact = trial_pairs_.contact_distance[trial];
  const scalar::PairMotion<double, 3> motion(pair[0], pair[1], contact, epoch);

  // Two particles that can touch before either leaves its shell are at most this far apart meanwhile.
  const double distance = contact * epoch.scale(epoch.growth > 0 ? epoch.horizon : 0) + neighbourhood_.travel();
  const double from = std::max({trial_pairs_.from[trial], pair[0].time, pair[1].time});
  const Vec3 separation = position_at(pair[0], from, epoch) - position_at(pair[1], from, epoch);
  Vec3 low{};
  Vec3 high{};
  for (int axis = 0; axis < 3; ++axis) {
    if (epoch.period[axis] == 0) continue;
    low[axis] = std::ceil((separation[axis] - distance) * epoch.inverse_period[axis] - 0.001);
    high[axis] = (separation[axis] + distance) * epoch.inverse_period[axis] + 0.001;
  }
  double time = never;
  Vec3 shift;
  for (shift[0] = low[0]; shift[0] <= high[0]; ++shift[0]) {
    for (shift[1] = low[1]; shift[1] <= high[1]; ++shift[1]) {
      for (shift[2] = low[2]; shift[2] <= high[2]; ++shift[2]) time = std::min(time, motion.contact_time(shift));
    }
  }
  return time;
}

void Predictor::run_trials() {
  const std::size_t count = std::exchange(trial_count_, 0);
  if (neighbourhood_.has_images()) {
    for (std::size_t k = 0; k < count; ++k) trial_pairs_.time[k] = time_with_any_image(k);
  } else if (count > 0) {
    neighbourhood_.kernels().contacts.time_pairs(trial_pairs_, count, neighbourhood_.epoch());
  }
  for (std::size_t k = 0; k < count; ++k) {
    const auto& [scan, other, past, end] = trials_[k];
    const double time = trial_pairs_.time[k];
    if (time > end.time || time == never) continue;
    const Index slot = scans_.slot[scan];
    Slot& own = neighbourhood_.slots[slot];
    own.quiet = 0;
    if (!neighbourhood_.precedes(other, {time, slot}, end) ||
        !neighbourhood_.precedes(slot, {time, other}, {own.time, own.partner})) {
      continue;
    }
    own.time = time;
    own.partner = other;
    own.partner_past = past;
  }
}

}  // namespace carom
