#include "particles/schedule/tiled/tiled_scheduler.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// This many particles, with their lists and closed flights, about fill a core's second-level cache. The speed is the
/// same for tiles of 1000 to 8000.
constexpr double fits_cache = 4000;

Tuning with_window(Tuning tuning, const State& state) {
  if (tuning.window_events > 0) return tuning;
  // A longer window fetches a tile from memory less often, and a small system gains because it begins fewer. In three
  // dimensions, the undoing that it causes costs one core as much as that saves, but many cores share their memory. The
  // largest systems do without, since the longer log takes 30 bytes a particle, and so do thin fluids, in which it
  // lets too many shells widen.
  const auto count = static_cast<double>(state.size());
  const bool suits =
      state.epoch.dimensions == 2 || (count < 1000 * fits_cache && state.scales.free_path_in_spacings() < 0.1);
  const bool streams = count > 25 * fits_cache && suits;
  tuning.window_events = streams || count < fits_cache / 4 ? 1 + 64 / (count + 64) : 0.5;
  if (streams && state.epoch.dimensions == 3) tuning.undone_share *= 3;
  return tuning;
}

/// Gives each task several tiles, so that it can fetch the next ahead. The tasks get ever shorter, and end together.
std::vector<std::span<const Tile>> share_out(std::span<const Tile> tiles, int threads) {
  std::size_t particles_left = 0;
  for (const Tile& tile : tiles) particles_left += tile.residents.size();
  std::vector<std::span<const Tile>> tasks;
  while (!tiles.empty()) {
    const std::size_t share = particles_left / static_cast<std::size_t>(3 * threads - 2);
    std::size_t count = 1;
    std::size_t particles = tiles[0].residents.size();
    while (count < tiles.size() && particles + tiles[count].residents.size() <= share)
      particles += tiles[count++].residents.size();
    tasks.push_back(tiles.first(count));
    tiles = tiles.subspan(count);
    particles_left -= particles;
  }
  return tasks;
}

}  // namespace

TiledScheduler::TiledScheduler(State& state, Workers& workers, const Tuning& tuning, Diagnostics& diagnostics)
    : state_(state),
      workers_(workers),
      tuning_(with_window(tuning, state)),
      diagnostics_(diagnostics),
      neighbourhood_(state, workers),
      log_(neighbourhood_, tuning.log_entries * static_cast<double>(state.size()), workers.count()) {
  scratch_.reserve(static_cast<std::size_t>(workers.count()));
  for (int worker = 0; worker < workers.count(); ++worker) scratch_.emplace_back(neighbourhood_, log_);
  reset();
}

void TiledScheduler::reset() {
  kernels_ = available_kernels(state_.epoch).at(tuning_.kernel);
  strict_.reset();
  needs_rebuild_ = true;
  // The estimate of the free time is far too long in a bed or near jamming. So the value that the last epoch has
  // measured is kept if it is shorter.
  needs_estimate_ = true;
  free_time_ = std::min(2 * free_time_, state_.scales.free_time);
}

void TiledScheduler::step(double until) {
  if (strict_) {
    strict_->step(std::min(until, strict_until_));
    if (state_.now >= strict_until_) strict_.reset();
    return;
  }
  if (needs_rebuild_ || state_.now >= neighbourhood_.expiry()) rebuild();
  if (neighbourhood_.is_beyond_lists()) {
    strict_until_ = state_.epoch.horizon;
    strict_.emplace(state_);
    return;
  }
  until = std::min(until, std::max(neighbourhood_.expiry(), next_instant(state_.now)));

  // The windows up to `until` are made equal, so that frequent output leaves no very short ones.
  const double remaining = until - state_.now;
  const double windows = std::ceil(remaining / window_length_ - 0.25);
  Window window{.start = state_.now, .end = windows > 1 ? state_.now + remaining / windows : until};
  window.end = std::min(std::max(window.end, next_instant(window.start)), until);
  window.last_tick = state_.stall_watch.tick_start(window.end);

  run_window(window);
  PendingEvents pending;
  for (const ThreadScratch& scratch : scratch_) {
    pending.impacts += scratch.tally.impacts();
    pending.absorbed += scratch.tally.absorbed;
    pending.guarded_collisions += scratch.tally.guarded_collisions;
  }
  const bool needs_order = state_.stall_watch.stalls_after(kept_events()) || is_epoch_exhausted(state_, pending);
  if (window.abandoned || needs_order) {
    discard_window(window, needs_order);
  } else {
    keep_window(window);
  }
}

void TiledScheduler::rebuild() {
  const std::span<std::byte> idle = log_.restart();
  Workspace workspace(idle.data(), idle.size());
  const SortMemory memory{take_array<Index>(workspace, state_.size()), take_array<Index>(workspace, state_.size())};
  // Shells are centred a little ahead of their particles, which then take longer to leave them.
  const double lead = 0.7 * std::min(free_time_, 1e100);
  // Under shear the lists expire anyway, so shorter ones pay.
  const double neighbours = tuning_.neighbours * (state_.epoch.shear_rate != 0 ? 0.8 : 1);
  neighbourhood_.build(neighbours, lead, kernels_, memory, workspace);
  tiling_.build(neighbourhood_.grid(), tile_counts(), neighbourhood_.slack(), state_.epoch, memory, workers_);
  for (const auto stage : {&Predictor::depart_all, &Predictor::answer_all}) {
    workers_.for_ranges(state_.size(), [&](std::size_t begin, std::size_t end, int worker) {
      (scratch_[worker].predictor.*stage)(static_cast<Index>(begin), static_cast<Index>(end), state_.now);
    });
  }

  if (std::exchange(needs_estimate_, false)) {
    const double top_speed = state_.scales.top_speed - std::abs(state_.epoch.image_speed) / 2;
    const double shell_time = top_speed > 0 ? neighbourhood_.margin() / top_speed : never;
    window_length_ = std::min({tuning_.window_events * free_time_, 2 * shell_time, 1.25 * window_length_});
  }
  needs_rebuild_ = false;
  widenings_since_rebuild_ = 0;
  ++diagnostics_.rebuilds;
}

TileCounts TiledScheduler::tile_counts() const {
  const EpochParameters& epoch = state_.epoch;
  const auto count = static_cast<double>(state_.size());
  const double volume = volume_of(epoch.size, epoch.dimensions);
  const double crowding = std::max(neighbourhood_.density() * volume / count, 1.0);
  const auto side_for = [&](double particles) {
    // Where most of the box is empty, so are most tiles. They cost little, but there must not be too many.
    const double shrinking = std::min(crowding, std::max(particles / 16, 1.0));
    return cube_side(volume * particles / count / shrinking, epoch.size, epoch.dimensions);
  };
  if (tuning_.particles_per_tile > 0) return cubic_tiles(side_for(tuning_.particles_per_tile), epoch);

  // With fewer particles, threads spend longer waiting for each other at each colour's end than they save.
  constexpr double fewest_for_threads = 6000;
  const int threads = workers_.count();
  if (count < fewest_for_threads || (threads == 1 && count < 4 * fits_cache)) return {1, 1, 1};
  // In a narrower zone, too many shells would reach over the edge.
  const double narrowest = 5 * (neighbourhood_.mean_reach() + neighbourhood_.margin());
  // Each cut causes undoing, so a small system that is evenly filled gets only as many as the threads need.
  if (count < 4 * fits_cache * threads && crowding < 1.5)
    return tiles_for_threads(std::min(threads, static_cast<int>(2 * count / fewest_for_threads)), narrowest, epoch);
  const double tiles_wanted = (epoch.dimensions == 2 ? 4 : 8) * 4 * threads;
  return cubic_tiles(std::max(side_for(std::min(fits_cache, count / tiles_wanted)), 1.6 * narrowest), epoch);
}

void TiledScheduler::run_window(Window& window) {
  log_.clear();
  for (ThreadScratch& scratch : scratch_) scratch.clear();

  std::atomic<int> running{0};
  std::vector<int> most_at_once(scratch_.size());
  for (const std::vector<Tile>& tiles : tiling_.by_colour()) {
    const std::vector<std::span<const Tile>> tasks = share_out(tiles, workers_.count());
    workers_.run(tasks.size(), [&](std::size_t index, int worker) {
      most_at_once[worker] = std::max(most_at_once[worker], running.fetch_add(1, std::memory_order_relaxed) + 1);
      for (std::span<const Tile> left = tasks[index]; !left.empty(); left = left.subspan(1)) {
        const std::optional<Zone> zone = tiles.size() == 1 ? std::nullopt : std::optional(left[0].zone);
        TilePass(neighbourhood_, log_, window, scratch_[worker], worker, zone)
            .run(left[0].residents, left.size() > 1 ? &left[1] : nullptr);
      }
      running.fetch_sub(1, std::memory_order_relaxed);
    });
  }
  diagnostics_.most_tiles_at_once = std::max(diagnostics_.most_tiles_at_once, std::ranges::max(most_at_once));

  std::vector<Index> deferred;
  for (const ThreadScratch& scratch : scratch_)
    deferred.insert(deferred.end(), scratch.deferred.begin(), scratch.deferred.end());
  if (deferred.empty() || window.abandoned) return;
  const std::int64_t before = kept_events() + total(&ThreadScratch::undone);
  TilePass(neighbourhood_, log_, window, scratch_.front(), 0, std::nullopt).run(deferred);
  diagnostics_.serial_events += kept_events() + total(&ThreadScratch::undone) - before;
}

void TiledScheduler::keep_window(const Window& window) {
  for (const ThreadScratch& scratch : scratch_) state_.tally += scratch.tally;
  state_.stall_watch.count(window.end, total(&ThreadScratch::events_in_last_tick));
  state_.now = window.end;
  failed_windows_ = 0;
  if (state_.logs_events) record_events(window);

  const std::int64_t widenings = total(&ThreadScratch::widenings);
  const std::int64_t undone = total(&ThreadScratch::undone);
  ++diagnostics_.windows;
  diagnostics_.widenings += widenings;
  diagnostics_.undone_events += undone;

  const auto count = static_cast<double>(state_.size());
  widenings_since_rebuild_ += widenings;
  needs_rebuild_ = static_cast<double>(widenings_since_rebuild_) > tuning_.widenings_per_rebuild * count ||
                   neighbourhood_.is_too_wide() || log_.needs_restart();

  const auto kept = static_cast<double>(kept_events());
  const double length = window.end - window.start;
  const double by_events = length * tuning_.window_events * count / (2 * kept + static_cast<double>(widenings) + 1e-9);
  // However short it is, a window reads each particle's next time. That costs about as much as undoing one event for
  // every 300 particles, so it does not pay to shorten a window for less, as a small dense cluster would have it.
  const double undone_wanted = tuning_.undone_share * std::max(kept, count / 6);
  const double by_undoing = undone > 0 ? std::sqrt(undone_wanted / static_cast<double>(undone)) : never;
  // A rebuild is cheaper than many widenings, but has to wait for a window's end. So many widenings shorten the window.
  const double widenings_wanted = 1.5 * tuning_.widenings_per_rebuild * std::max(count, 1000.0);
  const double by_widenings = std::max(std::pow(widenings_wanted / (static_cast<double>(widenings) + 1e-9), 0.25), 0.5);
  window_length_ = std::min({by_events, length * by_widenings, window_length_ * std::clamp(by_undoing, 0.25, 1.25)});
  if (kept >= 8) free_time_ = length * count / (2 * kept);
}

void TiledScheduler::record_events(const Window& window) {
  const auto& slots = neighbourhood_.slots;
  for (Index slot = 0; slot < slots.size(); ++slot) {
    Flight flight = neighbourhood_.flights[slot];
    std::span<const double> side = state_.side.at(slot);
    for (std::uint32_t entry = slots[slot].past; flight.time >= window.start && flight.time > 0;) {
      const ClosedFlight& closed = log_[entry];
      const Partner partner = is_particle(closed.partner) ? neighbourhood_.id(closed.partner) : closed.partner;
      state_.records.push_back(EventRecord::into(flight, side, neighbourhood_.id(slot), partner, state_.epoch));
      if (state_.epoch.bands && is_particle(partner)) state_.records.back().kind = log_.note_on(entry).kind;
      flight = closed.with_radius(flight.radius);
      side = log_.side_of(entry);
      entry = closed.past;
    }
  }
}

/// The lists are about to be built anew, so only the State needs the band. The pair's owner sees to it.
void TiledScheduler::restore_band(Index slot) {
  const std::uint32_t entry = neighbourhood_.slots[slot].past;
  if (!is_particle(log_[entry].partner)) return;
  const Index id = neighbourhood_.id(slot);
  const Index other = neighbourhood_.id(log_[entry].partner);
  if (Captures::owner_of(id, other) == id) state_.set_band(id, other, log_.note_on(entry).band_before);
}

void TiledScheduler::discard_window(const Window& window, bool needs_order) {
  workers_.for_each(state_.size(), [&](std::size_t slot) {
    const Flight& flight = neighbourhood_.flights[slot];
    // Flights from the epoch's start have the time zero, which no event has.
    while (flight.time >= window.start && flight.time > 0) {
      if (state_.epoch.bands) restore_band(static_cast<Index>(slot));
      log_.reopen(static_cast<Index>(slot));
    }
  });
  needs_rebuild_ = true;
  ++diagnostics_.abandoned_windows;

  window_length_ = (window.end - window.start) / 4;
  if (++failed_windows_ < 4 && !needs_order) return;
  const StallWatch& watch = state_.stall_watch;
  strict_until_ = std::max(window.end, watch.tick_start(window.start) + watch.tick());
  strict_.emplace(state_);
  window_length_ = std::max(window_length_, watch.tick());
  failed_windows_ = 0;
  ++diagnostics_.strict_stretches;
}

std::int64_t TiledScheduler::total(std::int64_t ThreadScratch::* counter) const {
  std::int64_t sum = 0;
  for (const ThreadScratch& scratch : scratch_) sum += scratch.*counter;
  return sum;
}

std::int64_t TiledScheduler::kept_events() const {
  std::int64_t sum = 0;
  for (const ThreadScratch& scratch : scratch_) sum += scratch.tally.events();
  return sum;
}

}  // namespace carom
