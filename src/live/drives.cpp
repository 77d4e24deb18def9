#include "live/drives.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <string>

#include "carom/core/error.hpp"
#include "core/vector_math.hpp"

namespace carom::live {
namespace {

struct DriveSlider {
  std::string_view name;
  std::optional<double> Drives::* field;
  /// The scenario's table, and the key in it.
  std::string_view table;
  std::string_view key;
  std::string_view help;
};

constexpr std::array<DriveSlider, 4> drive_sliders{{
    {"shear_rate", &Drives::shear_rate, "box", "shear_rate", "The gradient of the flow."},
    {"wall_speed", &Drives::wall_speed, "wall", "velocity", "Of each wall that has a velocity, in the same direction."},
    {"wall_pressure", &Drives::wall_pressure, "wall", "pressure", "On each wall that bears a set pressure."},
    {"source_rate", &Drives::source_rate, "source", "rate",
     "New balls in a unit of time, from each source with a rate."},
}};

/// Gives a number or a vector this magnitude, unless it is zero.
void give_magnitude(Value& value, double magnitude) {
  auto* const parts = value.as<Value::List>();
  if (parts == nullptr) {
    if (value.number().value_or(0) != 0) value.data = magnitude;
    return;
  }
  double length = 0;
  for (const Value& part : *parts) length = std::hypot(length, part.number().value_or(0));
  if (length == 0) return;
  for (Value& part : *parts) part.data = part.number().value_or(0) / length * magnitude;
}

/// Calls `visit` for each value of the slider's key. A stage may reach that key through tables, lists or a dotted name,
/// so the `path` of the `tree` is matched by its two ends.
template <class Visit>
void for_values_of(const DriveSlider& slider, Value& tree, const std::string& path, const Visit& visit) {
  if (path.starts_with(fmt::format(".{}.", slider.table)) && path.ends_with(fmt::format(".{}", slider.key))) {
    visit(tree);
  } else if (auto* const table = tree.as<Value::Table>()) {
    for (auto& [key, inner] : *table)
      for_values_of(slider, inner, path == ".stage" && key == "set" ? "" : fmt::format("{}.{}", path, key), visit);
  } else if (auto* const list = tree.as<Value::List>()) {
    for (Value& element : *list) for_values_of(slider, element, path, visit);
  }
}

}  // namespace

Drives Drives::or_else(const Drives& other) const {
  Drives both = *this;
  for (const DriveSlider& slider : drive_sliders) {
    if (!(both.*slider.field)) both.*slider.field = other.*slider.field;
  }
  return both;
}

bool Drives::set(std::string_view slider, double value, const Drives& original) {
  for (const DriveSlider& known : drive_sliders) {
    if (known.name != slider || !(original.*known.field)) continue;
    if (known.field != &Drives::shear_rate && !(value > 0))
      throw InputError(fmt::format("{} is {}; use a number above 0", slider, value));
    this->*known.field = value;
    return true;
  }
  return false;
}

Json Drives::sliders(const Drives& original) const {
  Json all = Json::array();
  for (const DriveSlider& slider : drive_sliders) {
    const std::optional<double> usual = original.*slider.field;
    if (!usual) continue;
    const double highest = 4 * std::abs(*usual);
    const bool is_shear = slider.field == &Drives::shear_rate;
    all.push_back({{"name", slider.name},
                   {"value", (this->*slider.field).value_or(is_shear ? 0 : *usual)},
                   {"lowest", is_shear ? -highest : highest / 100},
                   {"highest", highest},
                   {"help", slider.help}});
  }
  return all;
}

void Drives::impose_on(Conditions& conditions) const {
  conditions.shear_rate = shear_rate.value_or(conditions.shear_rate);
  for (Wall& wall : conditions.walls) {
    if (wall_pressure && wall.pressure > 0) wall.pressure = *wall_pressure;
    const double speed = std::sqrt(squared_norm(wall.velocity));
    // Scaling a velocity that is right but for rounding would change the conditions at every step.
    if (wall_speed && speed > 0 && std::abs(speed / *wall_speed - 1) > 1e-12)
      wall.velocity = wall.velocity * (*wall_speed / speed);
  }
  for (ParticleSource& source : conditions.sources) {
    if (source_rate && source.rate > 0) source.rate = *source_rate;
  }
}

void Drives::write_into(Value& root) const {
  if (shear_rate) root.find("box")->put("shear_rate", {*shear_rate, root.origin});
  for (const DriveSlider& slider : drive_sliders) {
    const std::optional<double> wanted = this->*slider.field;
    if (!wanted) continue;
    for_values_of(slider, root, "", [&](Value& value) {
      if (slider.field == &Drives::shear_rate) {
        value.data = *wanted;
      } else {
        give_magnitude(value, *wanted);
      }
    });
  }
}

Drives drives_in(const Conditions& conditions) {
  Drives drives;
  const auto offer = [](std::optional<double>& drive, double value) {
    if (!drive && value != 0) drive = value;
  };
  offer(drives.shear_rate, conditions.shear_rate);
  for (const Wall& wall : conditions.walls) {
    offer(drives.wall_speed, std::sqrt(squared_norm(wall.velocity)));
    offer(drives.wall_pressure, wall.pressure);
  }
  for (const ParticleSource& source : conditions.sources) offer(drives.source_rate, source.rate);
  return drives;
}

}  // namespace carom::live
