#include "particles/state/obstacles.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/vector_math.hpp"

namespace carom {
namespace {

void transfer_shapes(Archive& archive, std::vector<Obstacle>& obstacles) {
  std::vector<std::uint8_t> shapes;
  shapes.reserve(obstacles.size());
  for (const Obstacle& obstacle : obstacles) shapes.push_back(static_cast<std::uint8_t>(obstacle.index()));
  archive(shapes);
  archive.seal();
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (archive.is_loading())
      obstacles.push_back(std::array<Obstacle, 3>{FixedBall{}, Segment{}, Plane{}}.at(shapes[index]));
    if (auto* ball = std::get_if<FixedBall>(&obstacles[index])) archive(ball->center, ball->radius);
    if (auto* segment = std::get_if<Segment>(&obstacles[index])) archive(segment->from, segment->to);
    if (auto* plane = std::get_if<Plane>(&obstacles[index])) archive(plane->point, plane->normal);
  }
}

}  // namespace

Obstacle moved_by(Obstacle obstacle, const Vec3& offset) {
  if (auto* ball = std::get_if<FixedBall>(&obstacle)) ball->center = ball->center + offset;
  if (auto* segment = std::get_if<Segment>(&obstacle)) *segment = {segment->from + offset, segment->to + offset};
  if (auto* plane = std::get_if<Plane>(&obstacle)) plane->point = plane->point + offset;
  return obstacle;
}

bool has_scatterers(std::span<const Obstacle> obstacles) {
  return !std::ranges::all_of(obstacles,
                              [](const Obstacle& obstacle) { return std::holds_alternative<Plane>(obstacle); });
}

void transfer_obstacles(Archive& archive, std::vector<Obstacle>& obstacles) {
  archive.section("obstacles", 1, [&](std::uint32_t /*version*/) {
    transfer_shapes(archive, obstacles);
    archive.seal();
  });
}

}  // namespace carom
