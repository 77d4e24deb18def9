#include "particles/tiled/predictor.hpp"

#include <bit>

#include "particles/solo_events.hpp"
#include "particles/tiled/shell_exit.hpp"

namespace carom {

void Predictor::sketch() {
  for (std::size_t k = 0; k < count_; ++k) neighbourhood_.sketch(scans_[k].slot, from_[k]);
}

std::span<const Scan> Predictor::answer() { return answer(true); }

void Predictor::answer_level(Index begin, Index end, double now) {
  clear();
  for (Index slot = begin; slot < end; ++slot) {
    ask(slot, now, slot);
    if (count_ == Pairs::capacity || slot + 1 == end) answer(false);
  }
}

std::span<const Scan> Predictor::answer(bool some_are_ahead) {
  if (count_ == 0) return {};
  const std::size_t ahead_count = scan();
  try_likeliest();
  if (some_are_ahead) try_closed_flights(std::span(ahead_).first(ahead_count));
  try_runners_up();
  run_trials();
  conclude();
  return std::span(scans_).first(std::exchange(count_, 0));
}

std::size_t Predictor::scan() {
  std::size_t entries = 0;
  for (std::size_t k = 0; k < count_; ++k) {
    const Index slot = scans_[k].slot;
    entries += neighbourhood_.slots[slot].neighbour_count + list_padding;
    exits_[k] = neighbourhood_.place_in_shell(slot, from_[k]).exit_time(neighbourhood_.space());
  }
  if (entries >= bounds_.size()) {
    bounds_.resize(2 * entries);
    ahead_.resize(2 * entries);
  }
  return neighbourhood_.kernels().scan(neighbourhood_.slots.data(), neighbourhood_.sketch_scale(),
                                       std::span(scans_).first(count_), bounds_.data(), ahead_.data());
}

void Predictor::try_likeliest() {
  const std::span<const Flight> flights = neighbourhood_.flights;
  for (std::size_t k = 0; k < count_; ++k) {
    const Index slot = scans_[k].slot;
    const Index other = scans_[k].likeliest;
    pairs_.set(k, flights[slot].position, flights[other].position, from_[k], neighbourhood_.contact_distance(slot, other));
  }
  pairs_.close(count_);
  neighbourhood_.kernels().pairs.time_pairs(pairs_, {}, neighbourhood_.space());
  for (std::size_t k = 0; k < count_; ++k) {
    const Index other = scans_[k].likeliest;
    // A ball that swells would meet itself.
    const std::array times{pairs_.time[k], never};
    findings_[k] = {{times[other == scans_[k].slot ? 1 : 0], other}, neighbourhood_.slots[other].past};
  }
}

void Predictor::try_closed_flights(std::span<const MaybeAhead> ahead) {
  const std::span<const Flight> flights = neighbourhood_.flights;
  for (const auto& [neighbours, all_bits, scan] : ahead) {
    // A flight that ended earlier than this cannot be hit any more.
    const double start = flights[scans_[scan].slot].time;
    const double earliest_end = std::max(from_[scan], std::bit_cast<double>(std::bit_cast<std::uint64_t>(start) + 1));
    for (std::uint32_t bits = all_bits; bits != 0; bits &= bits - 1) {
      const Index other = neighbours[std::countr_zero(bits)];
      std::uint32_t number = neighbourhood_.slots[other].past;
      for (double end = flights[other].time; end >= earliest_end;) {
        const ClosedFlight& closed = log_[number];
        add_trial({scan, other, closed.past, {end, closed.partner}}, closed.position);
        end = closed.time;
        number = closed.past;
      }
    }
  }
}

void Predictor::try_runners_up() {
  const bool has_images = neighbourhood_.images().size() > 1;
  for (std::uint32_t k = 0; k < count_; ++k) {
    const Scan& scan = scans_[k];
    const Slot& own = neighbourhood_.slots[scan.slot];
    const double limit = neighbourhood_.sketch_scale().delay(own.sketch, std::min(findings_[k].event.time, exits_[k]));
    // Nearly always, the likeliest is hit before any other can be. Sketches know only of the nearest image.
    if (!(scan.next_bound <= limit) && !has_images) continue;
    for (std::uint32_t entry = 0; entry < own.neighbour_count; ++entry) {
      const Index other = own.neighbours[entry];
      if (has_images || (bounds_[scan.first_bound + entry] <= limit && other != scan.likeliest)) {
        add_trial({k, other, neighbourhood_.slots[other].past, {never, look_again}},
                  neighbourhood_.flights[other].position);
      }
    }
  }
}

inline void Predictor::add_trial(const Trial& trial, const Vec3& position) {
  if (trial_count_ == Pairs::capacity) run_trials();
  const Index slot = scans_[trial.scan].slot;
  pairs_.set(trial_count_, neighbourhood_.flights[slot].position, position, from_[trial.scan],
             neighbourhood_.contact_distance(slot, trial.other));
  trials_[trial_count_++] = trial;
}

void Predictor::run_trials() {
  if (trial_count_ == 0) return;
  pairs_.close(std::exchange(trial_count_, 0));
  for (const Vec3& image : neighbourhood_.images()) {
    neighbourhood_.kernels().pairs.time_pairs(pairs_, image, neighbourhood_.space());
    for (std::size_t k = 0; k < pairs_.count; ++k) {
      const auto& [scan, other, past, end] = trials_[k];
      const double time = pairs_.time[k];
      Finding& first = findings_[scan];
      if (time > std::min({end.time, first.event.time, exits_[scan]})) continue;
      const Index slot = scans_[scan].slot;
      if (neighbourhood_.precedes(other, {time, slot}, end) && neighbourhood_.precedes(slot, {time, other}, first.event))
        first = {{time, other}, past};
    }
  }
}

void Predictor::conclude() {
  for (std::size_t k = 0; k < count_; ++k) {
    const Index slot = scans_[k].slot;
    Slot& own = neighbourhood_.slots[slot];
    Prediction first = findings_[k].event;
    const double exit = exits_[k];
    if (own.has_solo_events) {
      const Prediction solo = first_solo_event(neighbourhood_.flights[slot], neighbourhood_.id(slot), from_[k],
                                               std::min(exit, first.time), neighbourhood_.space());
      if (neighbourhood_.precedes(slot, solo, first)) first = solo;
    }
    const std::array partners{first.partner, reach_edge};
    own.time = std::min(exit, first.time);
    own.partner = partners[exit <= first.time ? 1 : 0];
    own.partner_past = findings_[k].partner_past;
  }
}

}  // namespace carom
