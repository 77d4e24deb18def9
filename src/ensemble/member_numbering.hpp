#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/archive.hpp"

// A member's number is its place in the result, so it changes when a sweep gains points or replicas. Its seed, its
// checkpoint and its stored results must not change with it, and therefore go by an identity that lasts.
namespace carom {

/// What tells a member from all others, however its sweep grows.
struct MemberIdentity {
  /// The number from which the seeds of the member's grid point or table row are made. In a sweep that has never grown,
  /// this is the index of the point.
  std::uint64_t seed_point = 0;
  std::uint64_t replica = 0;
};

/// Translates between the numbers that members have in one shape of a sweep, and their identities.
class MemberNumbering {
 public:
  MemberNumbering() = default;
  /// `seed_points` has an entry for each point, and is a permutation of their indices. It may be empty if each point's
  /// entry is its own index.
  MemberNumbering(std::uint64_t replicas, std::vector<std::uint64_t> seed_points);

  [[nodiscard]] std::uint64_t replicas() const { return replicas_; }
  [[nodiscard]] MemberIdentity identity_of(std::uint64_t member) const;

  /// Returns nothing if the sweep has too few replicas. If it has too few points, the number lies beyond its last.
  [[nodiscard]] std::optional<std::uint64_t> number_of(const MemberIdentity& identity) const;

  bool operator==(const MemberNumbering&) const = default;
  void transfer(Archive& archive) { archive(replicas_, seed_points_, points_); }

 private:
  std::uint64_t replicas_ = 1;
  std::vector<std::uint64_t> seed_points_;
  /// The inverse of `seed_points_`.
  std::vector<std::uint64_t> points_;
};

/// What a sweep remembers of the runs that led to it. With its scenario, this determines every member.
struct SweepHistory {
  /// These are as for a MemberNumbering.
  std::vector<std::uint64_t> seed_points;
  /// If particle members have gone on from an earlier end, this is the `t_end` from which all take their defaults.
  std::optional<double> first_t_end;

  void transfer(Archive& archive) { archive(seed_points, first_t_end); }
};

/// Returns the seed points of a sweep that has grown to so many `points`. `places` gives the new index of each old
/// point, in rising order. Old points keep their `seed_points`. A new point takes its own index, as in a fresh sweep,
/// unless an old point has that, and then it takes the lowest number that is free.
std::vector<std::uint64_t> grown_seed_points(std::span<const std::uint64_t> seed_points,
                                             std::span<const std::uint64_t> places, std::uint64_t points);

}  // namespace carom
