#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "carom/particles/system.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/particles/connectivity.hpp"
#include "results/particles/obstacle_rows.hpp"
#include "results/run_parts.hpp"

namespace carom {

/// Reads the committed frames of a particle run as one sequence, whatever segments they lie in. Nothing is kept in
/// memory, so a frame can be larger than that. Hold an hdf5::Lock for as long as it lives. Every function throws
/// hdf5::Error.
class Trajectory {
 public:
  /// Where a frame is stored.
  struct Place {
    const std::filesystem::path& path;
    /// The group `particles/trajectory` of that file.
    const hdf5::Handle& group;
    hsize_t row;
    /// The number of particles that each frame of that file has room for.
    hsize_t slots;
  };

  explicit Trajectory(const std::vector<RunPart>& parts);

  [[nodiscard]] std::size_t frames() const { return frames_; }
  /// Whether sinks or sources may change the number of particles. A row may then hold another particle in each frame.
  [[nodiscard]] bool changes_number() const { return changes_number_; }
  /// The most particles that any frame has.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The number of particles that are present in a frame, which may be zero.
  [[nodiscard]] std::size_t size(std::size_t frame) const { return changes_number_ ? sizes_.at(frame) : size_; }
  /// The id of each of those particles, in rising order.
  [[nodiscard]] std::vector<std::int32_t> ids(std::size_t frame) const;

  /// The box with its walls where they began, and without a tilt. The gravity is left at zero. In two dimensions, the
  /// third side is 1.
  [[nodiscard]] const Box& box() const { return box_; }
  /// The same box with the tilt of a frame. Like a simulation's, it ignores where the walls are; bounds() tells that.
  [[nodiscard]] Box box(std::size_t frame) const;
  [[nodiscard]] const std::vector<std::string>& species_names() const { return species_names_; }

  [[nodiscard]] Place place_of(std::size_t frame) const;
  [[nodiscard]] double time(std::size_t frame) const;
  /// The stage to which a frame belongs, from 0.
  [[nodiscard]] std::size_t stage(std::size_t frame) const;
  /// The conditions in a frame, as far as read_flow_conditions() knows them.
  [[nodiscard]] Conditions conditions(std::size_t frame) const;
  /// The same for each stage, or nothing if matter flows in none.
  [[nodiscard]] const std::vector<Conditions>& stages() const { return stages_; }
  /// Where the walls are in a frame.
  [[nodiscard]] Bounds bounds(std::size_t frame) const;
  [[nodiscard]] bool radii_change() const { return radii_change_; }
  /// Whether a row's mass and species can change, by sinks, sources or swaps.
  [[nodiscard]] bool species_change() const { return species_change_; }
  [[nodiscard]] std::vector<Bond> bonds() const {
    return read_connectivity(hdf5::open(segments_.front().group, "/"), frames_ > 0 ? size(0) : 0);
  }
  [[nodiscard]] bool has_obstacles() const { return hdf5::exists(segments_.front().group, "/parameters/obstacles"); }

  [[nodiscard]] std::vector<ObstacleRow> obstacles() const {
    return read_obstacle_rows(hdf5::open(segments_.back().group, "/parameters"));
  }
  /// Whether a wall travels in any stage, so that the box of a frame is that between its bounds().
  [[nodiscard]] bool walls_travel() const;

  /// Whether the particles can turn, even if the frames do not hold their spins.
  [[nodiscard]] bool has_spin() const { return !inertia_.empty(); }
  /// The particle's moment of inertia about its centre.
  [[nodiscard]] double moment_of_inertia(const Particle& particle) const;

  /// Whether every frame has "position", "velocity", "angular_velocity" or "image".
  [[nodiscard]] bool has(const std::string& field) const;
  /// Whether this frame has the field. The last frame of a complete run also has those of the final state.
  [[nodiscard]] bool has(const std::string& field, std::size_t frame) const {
    return has(field) || (is_final(frame) && hdf5::exists(final_state_, field));
  }

  /// Reads consecutive particles from the row `first` on. The fields that the frame lacks are zero.
  void read(std::size_t frame, std::size_t first, std::span<Particle> into) const;

  /// Calls `use(row, particle)` for each particle of the frame in turn, with little memory.
  template <class Use>
  void for_particles(std::size_t frame, const Use& use) const {
    std::vector<Particle> piece;
    for (std::size_t row = 0; row < size(frame);) {
      piece.resize(std::min(piece_size, size(frame) - row));
      read(frame, row, piece);
      for (const Particle& particle : piece) use(row++, particle);
    }
  }

  /// Calls `use(row, particle, spin)` in the same way. The spins are zero if the frame lacks them.
  template <class Use>
  void for_particles_with_spins(std::size_t frame, const Use& use) const {
    std::vector<Vec3> spins;
    for_particles(frame, [&](std::size_t row, const Particle& particle) {
      if (row % piece_size == 0) {
        spins.resize(std::min(piece_size, size(frame) - row));
        read_spins(frame, row, spins);
      }
      use(row, particle, spins[row % piece_size]);
    });
  }

  /// Calls `use(time, spins)` for every frame in turn, all of which must have spins. There is one for each particle
  /// that is present. Small frames are read many at a time, since each call of the library is slow.
  void for_spins_of_frames(const std::function<void(double, std::span<const Vec3>)>& use) const;

 private:
  static constexpr std::size_t piece_size = 16384;

  struct Segment {
    std::filesystem::path path;
    hdf5::Handle group;
    std::size_t frames;
    hsize_t slots;
  };

  void read_sizes();

  [[nodiscard]] bool is_final(std::size_t frame) const { return final_state_.id() >= 0 && frame + 1 == frames_; }
  void read_spins(std::size_t frame, std::size_t first, std::span<Vec3> into) const;

  std::vector<Segment> segments_;
  hdf5::Handle final_state_;
  std::size_t frames_ = 0;
  std::size_t size_ = 0;
  bool changes_number_ = false;
  /// The number of particles in each frame, if it can change.
  std::vector<std::size_t> sizes_;
  Box box_;
  std::vector<Conditions> stages_;
  bool radii_change_ = false;
  bool species_change_ = false;
  std::vector<std::string> species_names_;
  /// I / (m r^2) of each species, or nothing if the run has no spin.
  std::vector<double> inertia_;
};

}  // namespace carom
