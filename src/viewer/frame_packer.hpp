#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "analysis/bond_order.hpp"
#include "carom/particles/system.hpp"
#include "results/particles/obstacle_rows.hpp"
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

  /// `read` may give any frame of the run. Only its radii and species are used.
  FramePacker(const Box& box, std::size_t particles, const OrderRule& order_rule, const Reader& read);

  /// Adds what all frames share to the page's `data`, and a note if they are reduced.
  void describe(std::span<const std::string> species_names, std::span<const ObstacleRow> obstacles, Json& data) const;

  Json pack(double time, const Bounds& bounds, Extras extras, const Reader& read);

  /// Estimates the bytes that one frame adds to the page's arrays.
  [[nodiscard]] std::size_t bytes_a_frame() const;

  [[nodiscard]] bool is_field() const { return radii_.empty(); }
  /// Whether single disks are drawn, which can bear a mark that shows their turning.
  [[nodiscard]] bool shows_disks() const { return box_.dimensions == 2 && !is_field(); }

 private:
  [[nodiscard]] std::size_t cell_count() const { return cells_[0] * cells_[1] * cells_[2]; }
  [[nodiscard]] std::size_t cell_of(const Particle& particle) const;
  void plan_cells();
  /// These add their arrays to the `frame`, and return the speed of each ball or cell.
  std::vector<float> pack_balls(const Reader& read, Json& frame) const;
  std::vector<float> pack_field(const Reader& read, Json& frame);
  void pack_order(const Reader& read, Json& frame) const;

  Box box_;
  std::size_t particles_;
  OrderRule order_rule_;
  /// The radius and the species of each ball. Both are empty for a field.
  std::vector<float> radii_;
  std::vector<std::uint16_t> species_;
  /// The number of a field's cells along each axis.
  std::array<std::size_t, 3> cells_{1, 1, 1};
  /// The upper ends of the colour scales. They are kept from frame to frame as long as they fit, so that the picture
  /// does not flicker.
  double top_speed_ = 0;
  double top_density_ = 0;
};

}  // namespace carom::viewer
