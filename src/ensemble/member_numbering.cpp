#include "ensemble/member_numbering.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace carom {
namespace {

/// A permutation leaves all numbers beyond its entries as they are.
std::uint64_t permuted(std::span<const std::uint64_t> permutation, std::uint64_t number) {
  return number < permutation.size() ? permutation[number] : number;
}

}  // namespace

MemberNumbering::MemberNumbering(std::uint64_t replicas, std::vector<std::uint64_t> seed_points)
    : replicas_(replicas), seed_points_(std::move(seed_points)), points_(seed_points_.size()) {
  for (std::uint64_t point = 0; point < seed_points_.size(); ++point) points_[seed_points_[point]] = point;
}

MemberIdentity MemberNumbering::identity_of(std::uint64_t member) const {
  return {permuted(seed_points_, member / replicas_), member % replicas_};
}

std::optional<std::uint64_t> MemberNumbering::number_of(const MemberIdentity& identity) const {
  if (identity.replica >= replicas_) return std::nullopt;
  return permuted(points_, identity.seed_point) * replicas_ + identity.replica;
}

std::vector<std::uint64_t> grown_seed_points(std::span<const std::uint64_t> seed_points,
                                             std::span<const std::uint64_t> places, std::uint64_t points) {
  const std::uint64_t old_points = places.size();
  if (seed_points.empty() && places.back() + 1 == old_points) return {};
  std::vector<std::uint64_t> grown(points);
  std::iota(grown.begin(), grown.end(), std::uint64_t{0});
  // The old points have all the numbers below their count. Each that has moved beyond those leaves its index free, and
  // as many new points have come to lie among them.
  auto freed = std::ranges::lower_bound(places, old_points);
  for (std::uint64_t point = 0; point < old_points; ++point) {
    if (!std::ranges::binary_search(places, point)) grown[point] = *freed++;
    grown[places[point]] = permuted(seed_points, point);
  }
  return grown;
}

}  // namespace carom
