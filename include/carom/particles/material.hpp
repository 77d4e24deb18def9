#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

// How particular pairs of species, walls and obstacles bounce, where that differs from the system's Collisions.
namespace carom {

/// A coefficient of restitution that falls with the normal speed, as that of viscoelastic spheres does. It is 1 for
/// the slowest impacts, and `restitution` at `speed`.
struct Viscoelastic {
  double restitution = 1;
  double speed = 1;
  bool operator==(const Viscoelastic&) const = default;
};

/// One step of a potential between two balls, beyond their hard cores. A potential is a list of steps, from the
/// outermost inwards. A square well of the depth e is the one step {range, -e}, and a positive energy makes a shoulder.
struct Step {
  /// The step's distance over the pair's contact distance, which is above 1.
  double range = 1.5;
  /// The pair's energy from there inwards, up to the next step. It is zero beyond the outermost.
  double energy = -1;
  bool operator==(const Step&) const = default;
};

/// The coefficients of one kind of contact. They mean what those of Collisions do, and one that is empty is taken from
/// there. Give at most one of `restitution` and `viscoelastic`; either replaces both of those in Collisions.
struct Material {
  std::optional<double> restitution;
  std::optional<Viscoelastic> viscoelastic;
  std::optional<double> friction;
  std::optional<double> tangential_restitution;
  /// These two are for pairs only. An empty list of steps leaves the pair nothing but its hard cores.
  std::optional<double> extra_speed;
  std::optional<std::vector<Step>> steps;
  bool operator==(const Material&) const = default;
};

/// The material between a particle of the species `first` and one of the species `second`, in either order.
struct PairMaterial {
  std::int32_t first = 0;
  std::int32_t second = 0;
  Material material;
  bool operator==(const PairMaterial&) const = default;
};

/// The material of `count` obstacles, from the index `first` on.
struct ObstacleMaterial {
  std::size_t first = 0;
  std::size_t count = 1;
  Material material;
  bool operator==(const ObstacleMaterial&) const = default;
};

/// All exceptions to the system's Collisions. No pair of species and no obstacle may be listed twice.
struct Materials {
  std::vector<PairMaterial> pairs;
  /// The walls are in the order x-, x+, y-, y+, z-, z+. A thermal wall draws new velocities, so it takes no material.
  std::array<Material, 6> walls{};
  std::vector<ObstacleMaterial> obstacles;
  bool operator==(const Materials&) const = default;
};

}  // namespace carom
