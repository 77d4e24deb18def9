#include "formats/start_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "formats/text/words.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

std::string StartFile::place(const std::string& name, std::size_t row) const {
  return lines.empty() ? fmt::format("{}, particle {}", name, row) : fmt::format("{}:{}", name, lines[row]);
}

std::int32_t StartFile::species_of(std::string_view label) {
  if (const auto known = species_indices_.find(label); known != species_indices_.end()) return known->second;
  species_labels.emplace_back(label);
  return species_indices_.emplace(label, static_cast<std::int32_t>(species_labels.size() - 1)).first->second;
}

void StartFile::set_spin(std::size_t row, const Vec3& spin) {
  if (row >= angular_velocities.size()) {
    if (spin == Vec3{}) return;
    angular_velocities.resize(row + 1);
  }
  angular_velocities[row] = spin;
}

void StartFile::add_inertia(double factor) {
  if (!(factor > 0 && std::isfinite(factor))) return;
  const auto [least, greatest] = inertia_range.value_or(std::array{factor, factor});
  inertia_range = {std::min(least, factor), std::max(greatest, factor)};
}

void StartFile::number_types_by_labels() {
  std::vector<std::int64_t> numbers;
  for (const std::string& label : species_labels) {
    const std::optional<std::int64_t> number = whole_number_in(label);
    if (!number) return;
    numbers.push_back(*number);
  }
  first_type = std::ranges::count(numbers, 0) > 0 ? 0 : 1;
  type_numbers = std::move(numbers);
}

void StartFile::number_types_in_order() {
  type_numbers.resize(species_labels.size());
  std::iota(type_numbers.begin(), type_numbers.end(), std::int64_t{0});
}

void StartFile::leave_out(const std::string& place, std::string_view kind, std::span<const std::string> parts) {
  constexpr std::size_t most_named = 30;
  if (parts.empty()) return;
  notes.push_back(fmt::format("{}: ignoring {} {}{}", place, kind,
                              fmt::join(parts.first(std::min(parts.size(), most_named)), ", "),
                              parts.size() > most_named ? " and more" : ""));
}

void StartFile::sort_by_id(std::vector<std::int64_t>& keys, const std::string& name, std::size_t first) {
  if (!std::ranges::is_sorted(keys)) {
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return keys[row]; });
    const auto reorder = [&]<class Element>(std::span<Element> values) {
      const std::vector<Element> unsorted(values.begin(), values.end());
      std::ranges::transform(order, values.begin(), [&](std::uint32_t row) { return unsorted[row]; });
    };
    reorder(std::span(particles).subspan(first));
    if (!angular_velocities.empty()) {
      angular_velocities.resize(particles.size());
      reorder(std::span(angular_velocities).subspan(first));
    }
    if (!lines.empty()) reorder(std::span(lines).subspan(first));
    reorder(std::span(keys));
  }
  if (const auto twin = std::ranges::adjacent_find(keys); twin != keys.end()) {
    const std::size_t row = first + static_cast<std::size_t>(twin - keys.begin());
    throw InputError(fmt::format("{}: the id {} is also {}; give each particle its own", place(name, row + 1), *twin,
                                 lines.empty() ? "another's" : fmt::format("on line {}", lines[row])));
  }
}

void StartFile::set_box(const std::array<Vec3, 3>& edges, const std::string& place) {
  size = {edges[0][0], edges[1][1], edges[2][2]};
  for (int edge = 0; edge < 3; ++edge) {
    for (int axis = 0; axis < 3; ++axis) {
      // A box that was computed from right angles in single precision has tiny off-diagonal parts.
      if (axis == edge || std::abs(edges[edge][axis]) <= 1e-6 * std::abs(edges[edge][edge])) continue;
      if (edge == 1 && axis == 0 && std::isfinite(edges[1][0])) {
        tilt = edges[1][0];
        tilt_place = place;
        continue;
      }
      throw InputError(
          fmt::format("{}: the box is skewed (triclinic): its {} edge has the part {} along {}. Carom's box is a "
                      "cuboid; convert the file to an orthogonal cell",
                      place, axis_names[edge], edges[edge][axis], axis_names[axis]));
    }
  }
  if (size == Vec3{}) size.reset();
}

void StartFile::refuse_foreign_tilt(std::string_view other_way) const {
  if (tilt_place.empty()) return;
  throw InputError(
      fmt::format("{}: the box is skewed (triclinic): its y edge has the part {} along x. Carom's box is a cuboid; "
                  "convert the file to an orthogonal cell, or {}",
                  tilt_place, tilt, other_way));
}

std::size_t choose_frame(std::int64_t frame, std::size_t frames, const std::string& name) {
  const auto count = static_cast<std::int64_t>(frames);
  if (count == 0) throw InputError(fmt::format("{} holds no whole frame; name a file with particles", name));
  if (frame >= -count && frame < count) return static_cast<std::size_t>(frame < 0 ? frame + count : frame);
  throw InputError(fmt::format("start.frame is {}, and {} has {}; use 0 to {}, or -1 for the last", frame, name,
                               counted(count, "frame"), count - 1));
}

void require_room_for(double particles, const std::string& place) {
  if (particles > max_particles) {
    throw InputError(
        fmt::format("{}: there are {:.0f} particles, and the limit is {}", place, particles, max_particles));
  }
  // Asking the system for its free memory takes longer than reading a small file.
  if (particles > 1e5) {
    require_memory(2 * sizeof(Particle) * particles, fmt::format("{}: {:.0f} particles need", place, particles),
                   "use fewer");
  }
}

}  // namespace carom
