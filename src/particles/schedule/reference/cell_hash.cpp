#include "particles/schedule/reference/cell_hash.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "collide/sleeper.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

CellHash::CellHash(const State& state)
    : epoch_(state.epoch), residents_(state.size()), heads_(std::bit_ceil(2 * state.size())) {
  // The range is a little more than a diameter, so that a centre may stray slightly outside its cell.
  const double range = 2.002 * state.scales.largest_radius * epoch_.reach + 1e-10 * farthest_coordinate(epoch_);

  // Cells as wide as the mean spacing are crowded if the particles fill only a part of the box.
  constexpr double crowded = 4;
  double width = std::max(range, state.scales.spacing);
  while (fill(state, width) > crowded && width > range) width = std::max(range, width / 2);

  for (int axis = 0; axis < epoch_.dimensions; ++axis) {
    const bool single = epoch_.walled[axis] && counts_[axis] == 1;
    reach_[axis] = single ? 0 : static_cast<std::int64_t>(std::ceil(range / widths_[axis]));
  }
  const std::int64_t along = reach_[0] + (epoch_.is_tilted ? 2 : 0);
  for (std::int64_t z = -reach_[2]; z <= reach_[2]; ++z) {
    for (std::int64_t y = -reach_[1]; y <= reach_[1]; ++y) {
      for (std::int64_t x = -along; x <= along; ++x) offsets_.push_back({x, y, z});
    }
  }
}

double CellHash::fill(const State& state, double width) {
  for (int axis = 0; axis < epoch_.dimensions; ++axis) {
    counts_[axis] = std::max<std::int64_t>(static_cast<std::int64_t>(epoch_.size[axis] / width), 1);
    widths_[axis] = epoch_.size[axis] / static_cast<double>(counts_[axis]);
  }
  std::ranges::fill(heads_, none);
  std::vector<Index> occupancy(heads_.size());
  double pairs = 0;
  for (Index id = 0; id < residents_.size(); ++id) {
    if (is_absorbed(state.flight(id))) continue;
    const Vec3 position = position_at(state.flight(id), state.now, epoch_);
    Resident& resident = residents_[id];
    for (int axis = epoch_.dimensions - 1; axis >= 0; --axis) locate(resident, axis, position, state.now);
    insert(id);
    pairs += occupancy[bucket_of(resident.cell)]++;
  }
  return 2 * pairs / static_cast<double>(residents_.size());
}

void CellHash::locate(Resident& resident, int axis, const Vec3& position, double now) const {
  const double slid = axis == 0 ? resident.periods[1] * tilt_at(now, epoch_) : 0;
  std::int64_t& cell = resident.cell[axis];
  cell = static_cast<std::int64_t>(std::floor((position[axis] - epoch_.origin[axis] - slid) / widths_[axis]));
  if (epoch_.walled[axis]) cell = std::clamp<std::int64_t>(cell, 0, counts_[axis] - 1);
  resident.periods[axis] = wrap(cell, axis);
}

void CellHash::insert(Index id) {
  Index& head = heads_[bucket_of(residents_[id].cell)];
  residents_[id].next = head;
  head = id;
}

double CellHash::predict_crossing(Index id, const Flight& flight, double now) {
  if (is_asleep(flight, epoch_)) return never;
  Resident& resident = residents_[id];
  Vec3 position = position_at(flight, now, epoch_);
  Vec3 velocity = velocity_at(flight, now, epoch_);
  position[0] -= resident.periods[1] * tilt_at(now, epoch_);
  velocity[0] -= resident.periods[1] * epoch_.image_speed;
  double soonest = never;
  if (epoch_.image_speed != 0 && std::min(resident.cell[1], counts_[1] - 1 - resident.cell[1]) < reach_[1]) {
    soonest = 0.99 * widths_[0] / (std::abs(epoch_.image_speed) * static_cast<double>(reach_[1]));
    resident.exit_face = no_face;
  }
  // Faces are numbered like walls. Under gravity a particle can fall back through the face that it just crossed.
  for (int face = 0; face < 2 * epoch_.dimensions; ++face) {
    const int axis = axis_of(face);
    const std::int64_t plane = resident.cell[axis] + face % 2;
    if (epoch_.walled[axis] && (plane == 0 || plane == counts_[axis])) continue;
    const double coordinate =
        epoch_.origin[axis] + static_cast<double>(plane) * widths_[axis] + resident.periods[axis] * epoch_.period[axis];
    const double sign = inward_sign(face);
    // Each face lies a little outside its cell, or a particle that turns round on one could cross it without end.
    const double gap = sign * (position[axis] - coordinate) + 1e-4 * widths_[axis];
    const double delay = time_to_close(gap, sign * velocity[axis], sign * epoch_.gravity[axis]);
    if (delay < soonest) {
      soonest = delay;
      resident.exit_face = face;
    }
  }
  return now + soonest;
}

void CellHash::cross(Index id, const Flight& flight, double now) {
  Resident& resident = residents_[id];
  if (resident.exit_face == no_face) return;
  Index* link = &heads_[bucket_of(resident.cell)];
  while (*link != id) link = &residents_[*link].next;
  *link = resident.next;

  const int axis = axis_of(resident.exit_face);
  resident.cell[axis] += resident.exit_face % 2 == 0 ? -1 : 1;
  const double crossed = wrap(resident.cell[axis], axis);
  resident.periods[axis] += crossed;
  if (axis == 1 && crossed != 0 && epoch_.is_tilted) locate(resident, 0, position_at(flight, now, epoch_), now);
  insert(id);
}

}  // namespace carom
