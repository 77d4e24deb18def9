#include "collide/triangle_tree.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace carom {
namespace {

constexpr std::size_t triangles_in_leaf = 2;

using Matrix3 = std::array<Vec3, 3>;

/// The eigenvectors of a symmetric matrix, by Jacobi's rotations. That of the least eigenvalue comes first.
Matrix3 principal_axes(Matrix3 matrix) {
  Matrix3 axes{Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  for (int turn = 0; turn < 15; ++turn) {
    const int p = turn % 3;
    const int q = (turn + 1) % 3;
    if (!(std::abs(matrix[p][q]) > 1e-12 * (matrix[p][p] + matrix[q][q]))) continue;
    const double cotangent = (matrix[q][q] - matrix[p][p]) / (2 * matrix[p][q]);
    const double tangent = std::copysign(1.0, cotangent) / (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
    if (!std::isfinite(tangent)) continue;
    const double cosine = 1 / std::sqrt(tangent * tangent + 1);
    const auto rotate = [&](auto& first, auto& second) {
      const auto turned = (first - second * tangent) * cosine;
      second = (second + first * tangent) * cosine;
      first = turned;
    };
    rotate(axes[p], axes[q]);
    rotate(matrix[p], matrix[q]);
    for (Vec3& row : matrix) rotate(row[p], row[q]);
  }
  const Vec3 values{matrix[0][0], matrix[1][1], matrix[2][2]};
  std::swap(axes[0], axes[std::ranges::min_element(values) - values.begin()]);
  return axes;
}

Vec3 components_along(const Matrix3& axes, const Vec3& vector) {
  return {dot(vector, axes[0]), dot(vector, axes[1]), dot(vector, axes[2])};
}

Vec3 from_components(const Matrix3& axes, const Vec3& parts) {
  return axes[0] * parts[0] + axes[1] * parts[1] + axes[2] * parts[2];
}

/// How long a ball that reaches into a flat box is safe from all that the box holds, because it is on its way out. Its
/// centre is at the signed `height` over the box along the `axis`, at the `delay`. The normal of any contact then lies
/// in a cone around the axis, and the ball may be leaving along all of those. This spares the descent to the very
/// triangle that it has just hit.
double safe_time(const Passage& passage, double delay, const Vec3& axis, double height) {
  const Vec3 up = height < 0 ? axis * -1 : axis;
  const Vec3 velocity = passage.velocity + passage.gravity * delay;
  const double rising = dot(velocity, up) - std::abs(passage.swelling);
  if (!(rising > 0)) return 0;
  const double radius = passage.radius + passage.swelling * delay;
  // Until it is clear of the box, gravity may take at most half of that speed.
  const double change = std::sqrt(squared_norm(passage.gravity)) * 2 * (radius - std::abs(height)) / rising;
  const double sideways = std::sqrt(squared_norm(cross(velocity, up))) + change + 2 * std::abs(passage.swelling);
  const double slope = std::sqrt(std::max(radius * radius - height * height, 0.0)) / std::abs(height);
  if (change > rising / 2 || rising - change <= sideways * (slope + 1e-6)) return 0;
  return time_to_close(std::abs(height) - radius, dot(velocity, up) - passage.swelling, dot(passage.gravity, up));
}

/// The directions in which the corners of a sample of the `items` spread most and least.
Matrix3 axes_of_patch(const auto& items) {
  const Vec3 base = items.front().corners[0];
  Vec3 sum{};
  Matrix3 moments{};
  double count = 0;
  // The stride is odd, since neighbours in a file often come in unlike pairs.
  for (std::size_t at = 0; at < items.size(); at += items.size() / 256 | 1U) {
    for (const Vec3& corner : items[at].corners) {
      const Vec3 offset = corner - base;
      sum = sum + offset;
      for (int axis = 0; axis < 3; ++axis) moments[axis] = moments[axis] + offset * offset[axis];
      ++count;
    }
  }
  for (int axis = 0; axis < 3; ++axis) moments[axis] = moments[axis] - sum * (sum[axis] / count);
  return principal_axes(moments);
}

}  // namespace

/// A triangle while the tree is built.
struct TriangleTree::Item {
  Mesh::Triangle corners;
  /// The middle of its extent along each axis of the node that is being split.
  Vec3 middle;
  std::uint32_t index;
};

TriangleTree::TriangleTree(std::span<const Surface> surfaces) {
  std::vector<Item> items;
  for (std::uint32_t index = 0; index < surfaces.size(); ++index) {
    const Surface& own = surfaces[index];
    if (own.kind != Surface::Kind::triangle) continue;
    items.push_back({{own.origin, own.origin + own.along, own.origin + own.across}, {}, index});
    bounds_ = {per_axis_min(bounds_.low, own.low), per_axis_max(bounds_.high, own.high)};
  }
  if (items.empty()) return;
  slack_ = 1e-12 * std::sqrt(squared_norm(bounds_.low) + squared_norm(bounds_.high));
  nodes_.resize(1);
  build(0, items);
}

void TriangleTree::build(std::uint32_t node, std::span<Item> items) {
  const Matrix3 axes = axes_of_patch(items);
  Bounds whole{{never, never, never}, {-never, -never, -never}};
  Bounds middles = whole;
  for (Item& item : items) {
    const Vec3 a = components_along(axes, item.corners[0]);
    const Vec3 b = components_along(axes, item.corners[1]);
    const Vec3 c = components_along(axes, item.corners[2]);
    const Bounds own{per_axis_min(a, per_axis_min(b, c)), per_axis_max(a, per_axis_max(b, c))};
    item.middle = (own.low + own.high) * 0.5;
    whole = {per_axis_min(whole.low, own.low), per_axis_max(whole.high, own.high)};
    middles = {per_axis_min(middles.low, item.middle), per_axis_max(middles.high, item.middle)};
  }
  nodes_[node] = {from_components(axes, (whole.low + whole.high) * 0.5), axes,
                  whole.size() * 0.5 + Vec3{slack_, slack_, slack_}};
  if (items.size() <= triangles_in_leaf) {
    nodes_[node].first = static_cast<std::uint32_t>(triangles_.size());
    nodes_[node].count = static_cast<std::uint32_t>(items.size());
    for (const Item& item : items) triangles_.push_back(item.index);
    return;
  }
  const Vec3 spread = middles.size();
  const auto axis = std::ranges::max_element(spread) - spread.begin();
  const std::size_t half = (items.size() + 2) / 4 * 2;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](const Item& item) { return item.middle[axis]; });
  const auto children = static_cast<std::uint32_t>(nodes_.size());
  nodes_[node].first = children;
  nodes_.resize(children + 2);
  build(children, items.first(half));
  build(children + 1, items.subspan(half));
}

inline Vec3 TriangleTree::Node::excess(const Vec3& point) const {
  const Vec3 parts = components_along(axes, point - centre);
  return parts - per_axis_min(per_axis_max(parts, halves * -1), halves);
}

inline double TriangleTree::Node::entry(const Passage& passage, double from, double until) const {
  // The steps need to be only as fine as the box is wide, since the boxes below it refine them.
  const double width = std::min(halves[1], halves[2]);
  for (int round = 0; round < 6; ++round) {
    const Vec3 away = excess(passage.place(from));
    const double radius = passage.radius + passage.swelling * from;
    const bool touches = squared_norm(away) <= radius * radius;
    if (touches && (round > 0 || away[0] == 0)) break;
    const double distance = std::sqrt(squared_norm(away));
    const double step = touches ? safe_time(passage, from, axes[0], away[0])
                                : passage.step(from, {distance, from_components(axes, away) * (1 / distance)});
    const bool is_fine = !touches && passage.stays_within(width / 2, from, step);
    from += step;
    if (!(from <= until && from < never)) return never;
    if (is_fine) break;
  }
  return from;
}

bool TriangleTree::Node::is_crossed(const Vec3& point, const Vec3& direction) const {
  const Vec3 start = components_along(axes, point - centre);
  const Vec3 heading = components_along(axes, direction);
  double enters = 0;
  double leaves = never;
  for (int axis = 0; axis < 3; ++axis) {
    if (heading[axis] == 0) {
      if (std::abs(start[axis]) > halves[axis]) return false;
      continue;
    }
    const double side = std::copysign(halves[axis], heading[axis]);
    enters = std::max(enters, (-side - start[axis]) / heading[axis]);
    leaves = std::min(leaves, (side - start[axis]) / heading[axis]);
  }
  return enters <= leaves;
}

void TriangleTree::for_passed(Passage passage, double from, const double& until,
                              const std::function<void(std::uint32_t)>& visit) const {
  // The ball is enlarged by more than the rounding of its place and of the clock.
  passage.radius += 1e-9 * passage.radius + 1e-12 * std::sqrt(squared_norm(passage.offset));
  // The tree is balanced, and each level leaves at most one node waiting.
  std::array<std::pair<double, std::uint32_t>, 40> waiting;
  std::size_t count = 0;
  waiting[count++] = {nodes_.front().entry(passage, from, until), 0};
  while (count > 0) {
    const auto [entry, index] = waiting[--count];
    if (entry > until || entry == never) continue;
    const Node& node = nodes_[index];
    if (node.count > 0) {
      for (std::uint32_t at = node.first; at < node.first + node.count; ++at) visit(triangles_[at]);
      continue;
    }
    for (const std::uint32_t child : {node.first, node.first + 1})
      waiting[count++] = {nodes_[child].entry(passage, entry, until), child};
    if (waiting[count - 2].first < waiting[count - 1].first) std::swap(waiting[count - 2], waiting[count - 1]);
  }
}

template <class Enters, class Wanted>
bool TriangleTree::search(std::uint32_t node, const Enters& enters, const Wanted& is_wanted) const {
  const Node& own = nodes_[node];
  if (!enters(own)) return false;
  if (own.count > 0)
    return std::ranges::any_of(std::span(triangles_).subspan(own.first, own.count), std::cref(is_wanted));
  return search(own.first, enters, is_wanted) || search(own.first + 1, enters, is_wanted);
}

bool TriangleTree::find_near(const Vec3& point, double distance,
                             const std::function<bool(std::uint32_t)>& is_wanted) const {
  return search(
      0, [&](const Node& node) { return squared_norm(node.excess(point)) <= distance * distance; }, is_wanted);
}

void TriangleTree::for_crossed(const Vec3& point, const Vec3& direction,
                               const std::function<void(std::uint32_t)>& visit) const {
  const auto pass_on = [&](std::uint32_t index) {
    visit(index);
    return false;
  };
  search(0, [&](const Node& node) { return node.is_crossed(point, direction); }, pass_on);
}

}  // namespace carom
