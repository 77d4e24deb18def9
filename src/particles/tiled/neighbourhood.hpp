#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "collide/kernels.hpp"
#include "core/big_vector.hpp"
#include "core/workers.hpp"
#include "particles/state.hpp"
#include "particles/tiled/list_pool.hpp"
#include "particles/tiled/shell_grid.hpp"
#include "particles/tiled/slot.hpp"
#include "particles/tiled/tiling.hpp"

namespace carom {

/// Copies of the particles, sorted by place, each inside a shell and with a list of those whose shells overlap its own.
/// Shells and lists only grow between two builds, so a list holds for every time since the last one, in whatever order
/// events are carried out and undone.
class Neighbourhood {
 public:
  /// One thread's working memory.
  struct Scratch {
    ShellGrid::Search search;
    ListPool::Cursor lists;
    std::vector<Index> joining;
  };

  Neighbourhood(State& state, Workers& workers);

  /// Builds everything anew from the state, whose flights must be up to date. Shells are sized for lists of
  /// `mean_neighbours`, and centred where their particles will be after `lead` in time.
  void build(double mean_neighbours, double lead, const Kernels& kernels);

  /// Copies the flights back to the state.
  void publish() const;

  /// Grows a shell and extends the lists. Does nothing and returns false if that could involve a particle outside
  /// `zone`, or if the shell would outgrow the allowance.
  bool grow(Index slot, const Zone& zone, int worker);

  /// How often a shell may grow: searches must reach that far. Raise it only while no other thread is at work.
  [[nodiscard]] int growth_allowance() const { return growth_allowance_; }
  void raise_growth_allowance();

  /// Whether some shell has grown so far that it slows every search or prediction: to four times its first margin, or
  /// to where more periodic images must be tried.
  [[nodiscard]] bool is_overgrown() const { return growth_allowance_ >= 6 || images_.size() > images_when_built_; }

  /// The periodic images that a prediction must try, as offsets from the nearest.
  [[nodiscard]] std::span<const Vec3> images() const { return images_; }

  /// How far a particle can move from the centre of a new shell.
  [[nodiscard]] double margin() const { return margin_; }
  [[nodiscard]] float slack() const { return slack_; }
  /// How far from its centre a typical particle touches others, at most.
  [[nodiscard]] double mean_reach() const { return state_.scales.mean_radius * space().reach; }
  [[nodiscard]] const ShellGrid& grid() const { return grid_; }
  [[nodiscard]] const Space& space() const { return state_.space; }

  [[nodiscard]] double contact_factor(Index slot, Index other) const {
    return species_.empty() ? 1 : space().contacts.factor(species_[slot], species_[other]);
  }

  BigVector<Flight> flights;
  BigVector<Slot> slots;

 private:
  static constexpr int first_allowance = 2;

  void sort_shells(double lead, const Kernels& kernels);
  [[nodiscard]] double sample_list_length();
  void make_slot(Index slot, Scratch& scratch);
  [[nodiscard]] double even_margin(double mean_neighbours) const;
  void append(Index slot, Index neighbour, Scratch& scratch);
  void give_list(Index slot, std::span<const Index> neighbours, std::size_t room, Scratch& scratch);
  void choose_images();
  [[nodiscard]] bool has_solo_events(const Shell& shell) const;

  State& state_;
  Workers& workers_;
  std::vector<Scratch> scratch_;
  ShellGrid grid_;
  ListPool pool_;
  /// The ids in the order of the last build. It is nearly the next order too, which keeps sorting in the cache.
  BigVector<Index> ids_;
  BigVector<Shell> unsorted_shells_;
  /// By slot. Empty if sizes are additive.
  BigVector<std::int32_t> species_;
  double margin_ = never;
  float slack_ = 0;
  float growth_step_ = 0;
  int growth_allowance_ = 0;
  std::vector<Vec3> images_;
  std::size_t images_when_built_ = 0;
};

}  // namespace carom
