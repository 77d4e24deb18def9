#include "scenario/particles/box_fitter.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "carom/core/error.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/validation.hpp"
#include "scenario/particles/box_reader.hpp"
#include "scenario/particles/box_sizer.hpp"
#include "scenario/particles/obstacle_reader.hpp"

namespace carom {
namespace {

/// Returns the lowest and the highest coordinate that the balls reach along an axis, if each extends `radii` times its
/// radius from its centre.
std::array<double, 2> reach_of(const std::vector<Particle>& particles, int axis, double radii) {
  std::array reach{never, -never};
  for (const Particle& particle : particles) {
    reach[0] = std::min(reach[0], particle.position[axis] - radii * particle.radius);
    reach[1] = std::max(reach[1], particle.position[axis] + radii * particle.radius);
  }
  return reach;
}

std::string as_toml(const Vec3& vector, int dimensions) {
  return fmt::format("[{:.15g}]", fmt::join(std::span(vector).first(static_cast<std::size_t>(dimensions)), ", "));
}

/// A box in a start file's coordinates.
struct PlacedBox {
  Vec3 origin;
  Vec3 size;

  /// Makes the box hold all `particles` along an axis. It centres the box on 0 if that is enough, and otherwise extends
  /// it to round numbers, since these are suggested to the user.
  void enclose(const std::vector<Particle>& particles, int axis) {
    const auto [lowest, highest] = reach_of(particles, axis, 1);
    if (lowest >= origin[axis] && highest <= origin[axis] + size[axis]) return;
    if (lowest >= -size[axis] / 2 && highest <= size[axis] / 2) {
      origin[axis] = -size[axis] / 2;
      return;
    }
    const double radius = std::ranges::max(particles, {}, &Particle::radius).radius;
    const double grid = radius > 0 ? std::pow(10.0, std::floor(std::log10(2 * radius))) : 1;
    if (lowest < origin[axis]) origin[axis] = grid * std::floor(lowest / grid - 0.5);
    size[axis] = std::max(size[axis], grid * std::ceil((highest - origin[axis]) / grid + 0.5));
  }

  [[nodiscard]] std::string as_keys(int dimensions) const {
    return fmt::format("start.origin = {} and box.size = {}", as_toml(origin, dimensions), as_toml(size, dimensions));
  }
};

/// Places the box among a start file's particles, in the steps that fit_box_to_file() takes. It keeps the box in the
/// file's coordinates until the last step, so that messages can quote the numbers that the user sees in the file.
class BoxFitter {
 public:
  BoxFitter(const Setting& root, const StartFile& file, const std::string& name, StartRecipe& recipe)
      : root_(root),
        file_(file),
        name_(name),
        recipe_(recipe),
        box_(recipe.given.box),
        particles_(recipe.given.particles),
        placed_{file.origin, file.size.value_or(Vec3{})} {
    if (const auto origin = root["start"].find("origin")) {
      const Vec3 given = origin->vector(box_.dimensions);
      std::copy_n(given.begin(), box_.dimensions, placed_.origin.begin());
    }
    if (box_.dimensions == 2) placed_.origin[2] = placed_.size[2] = 0;
  }

  /// Puts a wall at each open side. If balls reach past the side, the wall moves out until it clears them by a radius.
  /// Returns a note if there is an open side, unless the scenario gives both the origin and the size.
  std::optional<std::string> close_open_sides() {
    const bool may_move_origin = !root_["start"].has("origin");
    const bool may_resize = !root_["box"].has("size");
    bool is_open = false;
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      const auto [is_low_open, is_high_open] = file_.is_open[axis];
      if (!is_low_open && !is_high_open) continue;
      is_open = true;
      const auto [lowest, highest] = reach_of(particles_, axis, 1);
      const auto [low_end, high_end] = reach_of(particles_, axis, 2);
      if (is_low_open && may_move_origin && lowest < placed_.origin[axis]) {
        placed_.size[axis] += placed_.origin[axis] - low_end;
        placed_.origin[axis] = low_end;
      }
      if (is_high_open && highest > placed_.origin[axis] + placed_.size[axis])
        placed_.size[axis] = high_end - placed_.origin[axis];
    }
    if (!is_open || (!may_move_origin && !may_resize)) return std::nullopt;
    const PlacedBox used{placed_.origin, may_resize ? placed_.size : root_["box"]["size"].vector(box_.dimensions)};
    return fmt::format(
        "{}: its box has open or shrink-wrapped sides, so Carom has chosen one that holds every ball: {}. "
        "Set those keys for another",
        name_, used.as_keys(box_.dimensions));
  }

  /// Sets the box's size. Returns the factor by which box.packing_fraction stretches the file's own box, and the
  /// positions with it; that is 1 if nothing is stretched.
  double size_box() {
    const Setting table = root_["box"];
    const bool has_own_size = volume_of(placed_.size, box_.dimensions) > 0;
    if (!table.has("size") && !has_own_size && (file_.size || !table.has("packing_fraction"))) refuse_sizeless();
    if (table.has("size") || !has_own_size) {
      placed_.size = box_.size = size_by_keys(std::nullopt);
      return 1;
    }
    box_.size = table.has("packing_fraction") ? size_by_keys(placed_.size) : placed_.size;
    return box_.size[0] / placed_.size[0];
  }

  /// Refuses a ball outside the box, with the same tolerance as validate(). That check comes too late to give good
  /// advice: a larger box alone would not take in a ball below the origin, so the message here gives a start.origin
  /// too. It also suggests start.wrap or start.regrow, if one of them would bring every ball inside.
  void refuse_balls_outside(double stretch) const {
    std::optional<Stray> first;
    bool wrapping_helps = true;
    bool pushing_helps = true;
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      if (is_periodic(box_, axis) && is_set("wrap")) continue;
      const double share = is_walled(box_, axis) && !is_set("regrow") ? 1 : 0;
      for (std::size_t row = 0; row < particles_.size(); ++row) {
        const double radius = std::max(particles_[row].radius, 0.0);
        const double place = (particles_[row].position[axis] - placed_.origin[axis]) * stretch;
        const double depth = std::min(place, box_.size[axis] - place);
        if (!(depth < (share - 2 * overlap_tolerance) * radius)) continue;
        if (!first) first = Stray{row, axis, share * radius / stretch};
        wrapping_helps = wrapping_helps && is_periodic(box_, axis);
        pushing_helps = pushing_helps && depth > radius / 2;
      }
    }
    if (!first) return;
    if (wrapping_helps) refuse_stray(*first, ", or start.wrap = true to move it in by whole periods");
    refuse_stray(*first, pushing_helps ? ", or start.regrow = true to have it pushed in" : "");
  }

  void move_into_box(double stretch) {
    for (Particle& particle : particles_) {
      particle.position = (particle.position - placed_.origin) * stretch;
      for (int axis = 0; axis < 3; ++axis) particle.image[axis] = is_periodic(box_, axis) ? particle.image[axis] : 0;
    }
  }

 private:
  /// A ball that is outside the box along an axis. `inset` is how far its centre must stay from the sides.
  struct Stray {
    std::size_t row;
    int axis;
    double inset;
  };

  /// The obstacles are read for good only once the balls are in the box, but a packing fraction needs them now.
  [[nodiscard]] Vec3 size_by_keys(const std::optional<Vec3>& shape) const {
    if (!root_["box"].has("packing_fraction") || !root_.has("obstacle"))
      return read_box_size(root_["box"], box_.dimensions, recipe_.filled_volume(), shape);
    Start trial{recipe_};
    read_obstacles(root_, trial);
    return choose_box_size(root_["box"], trial.recipe, shape);
  }

  [[nodiscard]] bool is_set(const char* flag) const { return root_["start"].has(flag) && root_["start"][flag].flag(); }

  [[noreturn]] void refuse_sizeless() const {
    PlacedBox enough = placed_;
    for (int axis = 0; axis < box_.dimensions; ++axis) {
      if (!(enough.size[axis] > 0)) enough.enclose(particles_, axis);
    }
    root_["box"].complain(fmt::format(
        "has no size, and {} gives none; give box.size, box.packing_fraction or both. Every ball is inside with {}",
        name_, file_.is_from_arrays ? "a large enough box.size" : enough.as_keys(box_.dimensions)));
  }

  [[noreturn]] void refuse_stray(const Stray& stray, std::string_view other_way) const {
    const auto [row, axis, inset] = stray;
    PlacedBox enough = placed_;
    for (int each = 0; each < box_.dimensions; ++each) {
      const auto [lowest, highest] = reach_of(particles_, each, 0);
      const bool holds_centres = lowest >= enough.origin[each] && highest <= enough.origin[each] + enough.size[each];
      if (is_walled(box_, each) || (!is_set("wrap") && !holds_centres)) enough.enclose(particles_, each);
    }
    throw InputError(
        fmt::format("{}: {} is {}, so the ball is outside the box, in which its centre may be from {} to {}; {}set {}, "
                    "which hold every ball{}",
                    file_.place(name_, row), axis_names[axis], particles_[row].position[axis],
                    placed_.origin[axis] + inset, placed_.origin[axis] + placed_.size[axis] - inset,
                    root_["box"].has("packing_fraction") ? "leave out box.packing_fraction and " : "",
                    enough.as_keys(box_.dimensions), other_way));
  }

  const Setting& root_;
  const StartFile& file_;
  const std::string& name_;
  StartRecipe& recipe_;
  Box& box_;
  std::vector<Particle>& particles_;
  PlacedBox placed_;
};

}  // namespace

void fit_box_to_file(const Setting& root, const StartFile& file, const std::string& name, StartRecipe& recipe,
                     std::vector<std::string>& notes) {
  BoxFitter fitter(root, file, name, recipe);
  if (auto note = fitter.close_open_sides()) notes.push_back(std::move(*note));
  const double stretch = fitter.size_box();
  if (!file.is_from_arrays) fitter.refuse_balls_outside(stretch);
  fitter.move_into_box(stretch);
}

}  // namespace carom
