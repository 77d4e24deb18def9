#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/big_vector.hpp"
#include "core/workers.hpp"
#include "particles/schedule/tiled/band_lists.hpp"
#include "particles/schedule/tiled/kernels.hpp"
#include "particles/schedule/tiled/list_pool.hpp"
#include "particles/schedule/tiled/shell_grid.hpp"
#include "particles/schedule/tiled/sketch.hpp"
#include "particles/schedule/tiled/slot.hpp"
#include "particles/schedule/tiled/tiling.hpp"
#include "particles/state/state.hpp"

namespace carom {

/// The Verlet neighbour lists of the tiled scheduler. Each particle stays inside a sphere, its shell, and has a list of
/// the particles whose shells overlap its own. Each build also sorts the particles by place, so that neighbours in
/// space are near each other in memory; a particle's index in that order is its slot.
///
/// Between two builds, shells only widen and lists only get longer. So a list holds for every time since the last
/// build, in whatever order events are carried out and undone.
///
/// Under shear, each shell moves with the flow at its centre, and all searches are made among the shells as they were
/// built. Two that did not overlap then come closer by at most half the strain since, as a share of their distance. So
/// a particle keeps that share of its shell clear, and the lists expire at that strain.
class Neighbourhood {
 public:
  /// One thread's working memory.
  struct alignas(64) Scratch {
    ShellGrid::Search search;
    ListPool::Cursor lists;
    BandLists::Cursor band_lists;
  };

  /// A view of the shells at their present widths. A loop that holds a copy of this view can keep its pointers in
  /// registers, where it would have to load the Neighbourhood's again after every store.
  struct Shells {
    const Shell* built;
    const Slot* slots;
    float widening_step;

    [[nodiscard]] float radius(Index slot) const {
      return built[slot].radius + static_cast<float>(slots[slot].widenings) * widening_step;
    }
    Shell operator[](Index slot) const { return {built[slot].centre, radius(slot)}; }
  };

  /// Each widening adds half of the first margin, so this many make a margin eight times the first.
  static constexpr int most_widenings = 14;

  Neighbourhood(State& state, Workers& workers);

  /// Sorts the state's flights and builds everything but the sketches and predictions anew. Shells are sized for lists
  /// of `mean_neighbours`, not counting those that are in range of a well or a bond, and centred where their particles
  /// will be after `lead` in time.
  void build(double mean_neighbours, double lead, const Kernels& kernels, const SortMemory& memory,
             Workspace& workspace);

  /// Widens a shell and extends the lists. It does nothing and returns false if that could involve a particle outside
  /// `zone`, or if the shell has used up its allowance.
  bool widen(Index slot, const Zone& zone, int worker);

  /// How often a shell may widen; every search must reach that far. Raise it only while no other thread is at work.
  [[nodiscard]] int widening_allowance() const { return widening_allowance_; }
  void raise_widening_allowance();

  /// Whether some shell is so wide that it slows every search or prediction: its margin is four times the first, or
  /// more periodic images must be tried because of it.
  [[nodiscard]] bool is_too_wide() const { return widening_allowance_ >= 6 || has_images_ != had_images_; }

  /// Whether some pair may touch in another periodic image than the nearest.
  [[nodiscard]] bool has_images() const { return has_images_; }
  /// Those images, as offsets from the nearest.
  [[nodiscard]] std::span<const Vec3> images() const { return images_; }
  /// In a tilted box, only the nearest image is ever tried, so another scheduler must take over then.
  [[nodiscard]] bool is_beyond_lists() const { return has_images_ && epoch().is_tilted; }
  /// How far two particles can move relative to each other before either leaves its shell.
  [[nodiscard]] double travel() const { return travel_; }

  /// How far a particle can move from the centre of a new shell.
  [[nodiscard]] double margin() const { return margin_; }
  [[nodiscard]] float usable_share() const { return usable_share_; }
  /// The time up to which the lists hold.
  [[nodiscard]] double expiry() const { return expiry_; }
  [[nodiscard]] float slack() const { return slack_; }
  /// How far from its centre a typical particle touches others, at most.
  [[nodiscard]] double mean_reach() const { return state_.scales.mean_radius * epoch().reach; }
  [[nodiscard]] const ShellGrid& grid() const { return grid_; }
  [[nodiscard]] const EpochParameters& epoch() const { return state_.epoch; }

  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] const SketchScale& sketch_scale() const { return sketch_scale_; }
  /// The number of particles for each unit of volume, as a typical particle sees it around itself.
  [[nodiscard]] double density() const { return density_; }

  [[nodiscard]] Index id(Index slot) const { return ids_[slot]; }
  [[nodiscard]] double mass(Index slot) const { return masses_.empty() ? state_.masses.front() : masses_[slot]; }
  [[nodiscard]] std::int32_t species(Index slot) const { return species_.empty() ? 0 : species_[slot]; }
  [[nodiscard]] const std::int32_t* all_species() const { return species_.data(); }

  [[nodiscard]] Shells shells() const { return {&grid_.shell(0), slots.data(), widening_step_}; }

  /// Whether the particle is near enough to the edge of its shell for that to widen. Under gravity, a predicted exit
  /// can be far too early.
  [[nodiscard]] bool is_at_edge(Index slot, double time) const;

  [[nodiscard]] double contact_factor(Index slot, Index other) const {
    return species_.empty() ? 1 : epoch().contacts.factor(species_[slot], species_[other]);
  }

  [[nodiscard]] double contact_distance(Index slot, Index other) const {
    return (flights[slot].radius + flights[other].radius) * contact_factor(slot, other);
  }

  /// Whether, of two events of the particle in `slot`, `a` comes before `b`.
  [[nodiscard]] bool precedes(Index slot, const Prediction& a, const Prediction& b) const {
    return a.time < b.time || (a.time == b.time && rank(slot, a.partner) < rank(slot, b.partner));
  }

  /// Makes the particle's first event with a wall, an obstacle or the thermostat its prediction, if that comes before
  /// the one that it has. It has none before `from`.
  void offer_solo_event(Index slot, double from);

  /// Puts a pair into a band, in the lists and in the State.
  void set_band(Index slot, Index other, BandId band) {
    band_lists.set_band(slot, other, band);
    state_.set_band(ids_[slot], ids_[other], band);
  }
  /// Unless it is inlined, GCC drops a call that only prefetches.
  [[gnu::always_inline]] void prefetch_band(Index slot, Index other) const {
    band_lists[slot].prefetch();
    band_lists[other].prefetch();
    state_.captures.prefetch(Captures::owner_of(ids_[slot], ids_[other]));
  }

  /// The flights and the side state of the State, which this class keeps sorted by place.
  const std::span<Flight> flights;
  SideState& side;
  BigVector<Slot> slots;
  /// The sketch of each particle's current flight.
  BigVector<Sketch> sketches;
  /// An epoch that has bands uses these lists, and not those of the slots.
  BandLists band_lists;
  /// The ends of each band in single precision.
  std::vector<std::array<float, 2>> rough_ends;

 private:
  static constexpr int first_allowance = 2;
  /// Two sets of lists then last for the longest epoch that shear allows.
  static constexpr double largest_strain = 0.175;

  [[nodiscard]] std::uint64_t rank(Index slot, Partner partner) const {
    return rank_of(ids_[slot], is_particle(partner) ? ids_[partner] : partner);
  }

  [[nodiscard]] double sample_list_length();
  void put_in_order(std::span<Index> order, Workspace& workspace);
  void make_slot(Index slot, Scratch& scratch);
  void mark_bands();
  void join(Index slot, Index other, Scratch& scratch);
  /// How many neighbours a typical particle has in range, at this density.
  [[nodiscard]] double captured_at(double density) const;
  [[nodiscard]] double even_margin(double mean_neighbours) const;
  void choose_strain(double lead);
  void choose_images();
  [[nodiscard]] bool has_solo_events(const Shell& shell) const;

  State& state_;
  Workers& workers_;
  std::vector<Scratch> scratch_;
  Kernels kernels_{};
  SketchScale sketch_scale_;
  ShellGrid grid_;
  ListPool pool_;
  /// These go by slot. `masses_` is empty if all masses are equal, and `species_` if no collision depends on them.
  BigVector<Index> ids_;
  BigVector<double> masses_;
  BigVector<std::int32_t> species_;
  double density_ = 0;
  double margin_ = never;
  float slack_ = 0;
  /// The strain at which the lists expire.
  double strain_ = 0;
  double expiry_ = never;
  float usable_share_ = 1;
  float widening_step_ = 0;
  int widening_allowance_ = 0;
  double travel_ = 0;
  std::vector<Vec3> images_;
  bool has_images_ = false;
  bool had_images_ = false;
};

}  // namespace carom
