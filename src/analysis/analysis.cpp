#include "analysis/analysis.hpp"

#include "collide/wall.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

void AnalysisSubject::note_travelling_walls(const Conditions& conditions) {
  for (int wall = 0; wall < wall_count; ++wall)
    travelled[wall] = travelled[wall] || travels(conditions.walls[wall], axis_of(wall));
}

Bounds AnalysisSubject::room_in(const Snapshot& snapshot) const {
  Bounds room{{}, box.size};
  Bounds now = snapshot.bounds;
  for (int wall = 0; wall < wall_count; ++wall) {
    if (travelled[wall]) place_of_wall(wall, room) = place_of_wall(wall, now);
  }
  return room;
}

}  // namespace carom
