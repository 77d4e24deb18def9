#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "carom/core/vec3.hpp"

namespace carom {

struct CollisionBatch;
struct EpochColumns;
struct EpochParameters;
struct Flight;
struct MemberEvents;

/// The independent components of a symmetric tensor. The first three are all that two dimensions have.
inline constexpr std::array<std::pair<int, int>, 6> tensor_components{{{0, 0}, {1, 1}, {0, 1}, {2, 2}, {0, 2}, {1, 2}}};

constexpr std::size_t tensor_size(std::size_t dimensions) { return dimensions == 2 ? 3 : tensor_components.size(); }

/// The places in tensor_components of those that lie off the diagonal. Two dimensions have only the first.
inline constexpr std::array<std::size_t, 3> off_diagonal{2, 4, 5};

constexpr std::size_t off_diagonal_size(std::size_t dimensions) { return dimensions == 2 ? 1 : off_diagonal.size(); }

/// The trace of the tensor whose components begin at `values[first]`.
double trace_of(const auto& values, std::size_t first = 0) {
  return values[first] + values[first + 1] + values[first + 3];
}

/// One partner of a collision: what the collision may change, the mass and the species.
struct CollidingBall {
  Flight& flight;
  double mass;
  /// The ball's PairRule::side_values numbers. It is not read if the rule has none.
  double* side = nullptr;
  std::int32_t species = 0;
};

/// What a collision of a with b has done, for the Tally.
struct PairImpulse {
  /// From the centre of b to that of a.
  Vec3 separation;
  /// The true momentum that a has received, and b has lost.
  Vec3 momentum;
  /// The change in the flights' kinetic energy of translation.
  double heat;
  /// Whether the collapse guard acted.
  bool guarded;
};

/// Carries out the first `count` collisions of a batch, and returns in how many the collapse guard acted.
using CollisionKernel = std::int64_t (*)(CollisionBatch& batch, std::size_t count, const EpochParameters& epoch);

/// Carries out the collisions among the events of the first `lanes` systems that run side by side.
using MemberKernel = void (*)(MemberEvents& events, std::size_t lanes, const EpochColumns& epochs);

/// A rule, compiled for one instruction set.
struct RuleKernels {
  CollisionKernel in_batch;
  /// This is null for a rule that reads materials, which the lanes do not hold.
  MemberKernel in_members;
};

/// What happens when two balls touch, in the compiled forms that the schedulers call.
///
/// A rule is one file in rules/, which states it once for doubles and vector lanes alike; pair_rule-inl.hpp makes this
/// table from it. Each epoch points to its rule, so the choice costs one indirect call for a batch of collisions, and
/// no rule pays for what another needs. rules/smooth.cpp is the example to follow.
struct PairRule {
  /// Checkpoints store this name, so it must never change.
  std::string_view name;
  /// How many numbers of SideState each ball has. They start at zero.
  std::size_t side_values;
  /// Whether it can change the kinetic energy although the restitution is 1 and no radius grows. Such a rule counts as
  /// inelastic: it gets the collapse guard, and its runs report no energy drift.
  bool exchanges_energy;
  /// Whether the side state is the spin. Walls and obstacles then change it too, and impulses need not be central.
  bool has_spin;

  PairImpulse (*collide)(const CollidingBall& a, const CollidingBall& b, double contact_factor, double time,
                         const Vec3& shift, const EpochParameters& epoch);
  /// Gives the kernels for every instruction set that this processor has, the fastest first.
  std::vector<RuleKernels> (*kernels)(int dimensions);
};

/// The rule of balls without friction that all have one restitution.
extern const PairRule smooth_rule;
/// The rules of balls that obey the epoch's MaterialTable, without spin and with it.
extern const PairRule grain_rule;
extern const PairRule rough_grain_rule;

/// The list of all rules. A program may add its own before it starts a simulation.
std::vector<const PairRule*>& pair_rules();

/// Returns null if no rule in the list has this name.
const PairRule* find_pair_rule(std::string_view name);

}  // namespace carom
