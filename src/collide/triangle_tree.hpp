#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "carom/particles/system.hpp"
#include "collide/convex_gap.hpp"
#include "collide/surface.hpp"

namespace carom {

/// The triangles of all meshes, in a binary tree of boxes (an OBB tree; Gottschalk, Lin and Manocha 1996). Each box is
/// turned to lie flat on its patch of the mesh, so it is far thinner than it is wide. A ball then reaches only a few
/// boxes of each level before it touches the mesh, however small the triangles are beside it. The tree only saves work:
/// no result depends on its shape.
class TriangleTree {
 public:
  /// Takes those of the `surfaces` that are triangles. The searches give their indices in that list.
  explicit TriangleTree(std::span<const Surface> surfaces);

  [[nodiscard]] bool empty() const { return nodes_.empty(); }
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  /// Calls `visit(index)` for each triangle that the ball may touch between the delays `from` and `until`, roughly in
  /// the order in which it comes to them. `visit` may lower `until`.
  void for_passed(Passage passage, double from, const double& until,
                  const std::function<void(std::uint32_t)>& visit) const;

  /// Calls `is_wanted(index)` for each triangle that may be within `distance` of the point, until that returns true.
  /// Returns whether it did.
  bool find_near(const Vec3& point, double distance, const std::function<bool(std::uint32_t)>& is_wanted) const;

  /// Calls `visit(index)` for each triangle that the ray from `point` along `direction` may cross.
  void for_crossed(const Vec3& point, const Vec3& direction, const std::function<void(std::uint32_t)>& visit) const;

 private:
  struct Node {
    Vec3 centre{};
    /// Unit vectors at right angles to each other, and half of the box's side along each. The box is about thinnest
    /// along the first.
    std::array<Vec3, 3> axes{};
    Vec3 halves{};
    /// A leaf has `count` entries of `triangles_`, from `first` on. Any other node has the count 0, and its children
    /// are the nodes `first` and `first` + 1.
    std::uint32_t first = 0;
    std::uint32_t count = 0;

    /// The vector from the box to a point, in components along the box's axes.
    [[nodiscard]] Vec3 excess(const Vec3& point) const;
    /// A delay from `from` on before which the ball cannot touch the box. It may be `never` if it is beyond `until`.
    [[nodiscard]] double entry(const Passage& passage, double from, double until) const;
    [[nodiscard]] bool is_crossed(const Vec3& point, const Vec3& direction) const;
  };

  struct Item;

  void build(std::uint32_t node, std::span<Item> items);

  /// Visits the triangles of the leaves that lie below nodes which all satisfy `enters`, until `is_wanted`.
  template <class Enters, class Wanted>
  bool search(std::uint32_t node, const Enters& enters, const Wanted& is_wanted) const;

  std::vector<Node> nodes_;
  std::vector<std::uint32_t> triangles_;
  Bounds bounds_{{never, never, never}, {-never, -never, -never}};
  /// The boxes are widened by this, which is more than any rounding in their corners.
  double slack_ = 0;
};

}  // namespace carom
