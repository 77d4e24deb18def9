#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/bond_order.hpp"
#include "carom/particles/system.hpp"
#include "run/report.hpp"

namespace carom::viewer {

/// Packs the frames of a particle system into the JSON that the page draws. If a browser can draw all the balls, a
/// frame lists each of them. Otherwise it is a field: the density and the mean speed in each cell of a grid. Stored
/// results and live runs both use this class.
class FramePacker {
 public:
  /// Fills `into` with the particles from the index `first` on.
  using Reader = std::function<void(std::size_t first, std::span<Particle> into)>;

  /// What a frame holds beside the positions or the density.
  struct Extras {
    bool speed = false;
    bool order = false;
  };

  /// What holds for the whole run.
  struct Run {
    Box box;
    /// The most particles that a frame has, as far as that is known.
    std::size_t most_particles = 0;
    bool changes_number = false;
    /// Whether any stage shears the box, or lets a wall travel.
    bool is_sheared = false;
    bool walls_travel = false;
    /// Whether swaps can change each ball's radius and species.
    bool swaps = false;
    OrderRule order_rule;
    std::vector<Bond> bonds;

    void take_in(const Conditions& conditions);
  };

  /// The system at one time.
  struct Frame {
    double time = 0;
    Bounds bounds;
    double tilt = 0;
    Conditions conditions;
    std::size_t particles = 0;
    /// The particles' ids. They are needed only where the number changes, and single balls are shown.
    std::vector<std::int32_t> ids;
    Reader read;
  };

  /// `read` may give any frame of the run. Only its radii and species are used, and only if the number is fixed.
  FramePacker(Run run, const Reader& read);

  /// Adds what all frames share to the page's `data`, apart from the obstacles, and a note if they are reduced.
  void describe(std::span<const std::string> species_names, Json& data) const;

  Json pack(const Frame& frame, Extras extras);

  /// Estimates the bytes that one frame adds to the page's arrays.
  [[nodiscard]] std::size_t bytes_a_frame() const;

  [[nodiscard]] bool is_field() const;
  /// Whether single disks are drawn, which can bear a mark that shows their turning.
  [[nodiscard]] bool shows_disks() const { return run_.box.dimensions == 2 && !is_field(); }
  [[nodiscard]] bool needs_ids() const { return run_.changes_number && !is_field(); }

 private:
  [[nodiscard]] std::size_t cell_count() const { return cells_[0] * cells_[1] * cells_[2]; }
  /// The cells divide the space between the walls, wherever those are.
  [[nodiscard]] std::size_t cell_of(const Particle& particle, const Bounds& bounds) const;
  /// Under shear, this leaves out the flow, which would only colour the picture by height.
  [[nodiscard]] float speed_of(const Particle& particle, const Frame& frame) const;
  void plan_cells();
  /// These add their arrays to the `json`, and return the speed of each ball or cell.
  std::vector<float> pack_balls(const Frame& frame, Json& json) const;
  std::vector<float> pack_field(const Frame& frame, Json& json);
  void pack_order(const Frame& frame, Json& json) const;

  Run run_;
  /// The balls of one frame, if every frame has the same ones. It is empty for a field.
  std::vector<Particle> balls_;
  /// The number of a field's cells along each axis.
  std::array<std::size_t, 3> cells_{1, 1, 1};
  /// The upper ends of the colour scales. They are kept from frame to frame as long as they fit, so that the picture
  /// does not flicker.
  double top_speed_ = 0;
  double top_density_ = 0;
};

}  // namespace carom::viewer
