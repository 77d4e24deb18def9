// Reads a start from a table with one row for each particle. The columns x and y are required; z, velocities, spins,
// images, radius or diameter, mass and species are optional, and there is no box. People type such tables or save them
// from spreadsheets, so headings are matched loosely, and TextTable accepts many separators and ways to write a number.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/csv/headings.hpp"
#include "formats/readers.hpp"
#include "formats/text/text_table.hpp"

namespace carom {
namespace {

/// The index of each known column, by its plain name.
using Columns = std::map<std::string, std::size_t, std::less<>>;

constexpr std::array<std::string_view, 3> position_names{"x", "y", "z"};
constexpr std::array<std::string_view, 3> velocity_names{"vx", "vy", "vz"};
/// The last of these is a disk's spin, which needs no axis.
constexpr std::array<std::string_view, 4> spin_names{"wx", "wy", "wz", "spin"};
constexpr std::array<std::string_view, 3> image_names{"ix", "iy", "iz"};
constexpr std::array<std::string_view, 4> property_names{"radius", "diameter", "mass", "species"};

bool is_known(std::string_view name) {
  const auto among = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
  return among(position_names) || among(velocity_names) || among(spin_names) || among(image_names) ||
         among(property_names);
}

/// Refuses an unknown heading that looks like a misspelling of a missing column, since ignoring it would lose its
/// values.
void refuse_likely_slip(const TextTable& table, const std::string& heading, const Columns& columns) {
  const bool has_size = columns.contains("radius") || columns.contains("diameter");
  std::vector<std::string> absent;
  for (const std::string_view name : property_names) {
    if (!columns.contains(name) && !(has_size && (name == "radius" || name == "diameter"))) absent.emplace_back(name);
  }
  const std::string name = plain_heading(heading);
  std::optional<std::string> meant = nearest_word(name, absent);
  for (const std::string& candidate : absent) {
    if (!name.empty() && candidate.starts_with(name)) meant = candidate;
  }
  if (meant) table.refuse_misspelt_column(heading, *meant);
}

Columns find_columns(const TextTable& table, std::vector<std::string>& ignored) {
  Columns columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& heading = table.header()[column];
    const std::string name = plain_heading(heading);
    if (!is_known(name)) {
      if (!heading.empty()) ignored.push_back(heading);
    } else if (!columns.emplace(name, column).second) {
      throw InputError(fmt::format("{}: two columns give {}; keep one", table.header_place(), name));
    }
  }
  for (const std::string& heading : ignored) refuse_likely_slip(table, heading, columns);

  const bool any_velocity = columns.contains("vx") || columns.contains("vy") || columns.contains("vz");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (any_velocity && columns.contains(position_names[axis]) && !columns.contains(velocity_names[axis])) {
      throw InputError(fmt::format("{}: the column {} is missing; give a velocity along every axis, or along none",
                                   table.header_place(), velocity_names[axis]));
    }
  }
  return columns;
}

/// Refuses columns of spin that are repeated, incomplete or not in radians. Carom converts no units. That is harmless
/// for lengths and times, which only have to agree with the scenario's, but not for angles.
void refuse_unclear_spins(const TextTable& table, const Columns& columns) {
  if (columns.contains("spin") && columns.contains("wz"))
    throw InputError(fmt::format("{}: two columns give the spin about z; keep one", table.header_place()));
  // A file of disks may have a column z and only the spin about z.
  const bool is_tilted = columns.contains("z") && (columns.contains("wx") || columns.contains("wy"));
  for (const std::string_view name : spin_names) {
    if (is_tilted && name != "spin" && !columns.contains(name)) {
      throw InputError(fmt::format("{}: the column {} is missing; give a spin about every axis, or about z alone",
                                   table.header_place(), name));
    }
    const auto column = columns.find(name);
    if (column == columns.end()) continue;
    const std::string& heading = table.header()[column->second];
    const auto is_named = [&](const char* unit) { return to_lower(heading).find(unit) != std::string::npos; };
    if (std::ranges::none_of(std::array{"deg", "°", "rpm", "rps", "rev", "hz"}, is_named)) continue;
    throw InputError(fmt::format("{}: the column {} is not in radians; convert it to radians for each unit of time",
                                 table.header_place(), quote(heading)));
  }
}

void read_spins(const TextTable& table, const Columns& columns, StartFile& file) {
  refuse_unclear_spins(table, columns);
  file.has_scalar_spins = columns.contains("spin") && !columns.contains("wx") && !columns.contains("wy");
  for (std::size_t at = 0; at < spin_names.size(); ++at) {
    const auto column = columns.find(spin_names[at]);
    for (std::size_t row = 0; column != columns.end() && row < table.row_count(); ++row) {
      Vec3 spin = row < file.angular_velocities.size() ? file.angular_velocities[row] : Vec3{};
      spin[std::min<std::size_t>(at, 2)] = table.number(row, column->second);
      file.set_spin(row, spin);
    }
  }
}

double read_radius(const TextTable& table, std::size_t row, const Columns& columns) {
  const auto radius = columns.find("radius");
  const auto diameter = columns.find("diameter");
  if (diameter == columns.end()) return table.number(row, radius->second);
  const double half = table.number(row, diameter->second) / 2;
  if (radius != columns.end() && table.number(row, radius->second) != half) {
    throw InputError(fmt::format("{}: the radius {} is not half the diameter {}; keep one of the two columns",
                                 table.place(row), table.number(row, radius->second), 2 * half));
  }
  return half;
}

std::int32_t read_image(const TextTable& table, std::size_t row, std::size_t column) {
  const double periods = table.number(row, column);
  if (periods == std::floor(periods) && std::abs(periods) <= INT32_MAX) return static_cast<std::int32_t>(periods);
  throw InputError(fmt::format("{}: {} is {}; give a whole number of periods, or rename the column to have it ignored",
                               table.place(row), table.header()[column], periods));
}

/// Exports put an apostrophe before text that a spreadsheet would take for a formula.
std::string_view without_formula_guard(std::string_view cell) {
  return cell.starts_with('\'') && is_like_formula(cell.substr(1)) ? cell.substr(1) : cell;
}

}  // namespace

StartFile read_start_csv(const std::filesystem::path& path) {
  const auto names_x_and_y = [](std::span<const std::string> cells) {
    return std::ranges::count(cells, "x", plain_heading) > 0 && std::ranges::count(cells, "y", plain_heading) > 0;
  };
  TextTable table(path, names_x_and_y, "the columns x and y, and perhaps z, vx, vy, vz, radius, mass and species");

  StartFile file;
  std::vector<std::string> ignored;
  const Columns columns = find_columns(table, ignored);
  file.leave_out(path.string(), "the columns", ignored);
  file.has_z = columns.contains("z");
  file.has_velocities = columns.contains("vx");
  file.has_radii = columns.contains("radius") || columns.contains("diameter");
  file.has_masses = columns.contains("mass");
  require_room_for(static_cast<double>(table.row_count()), path.string());
  file.lines = table.lines();
  file.particles.resize(table.row_count());

  std::vector<std::size_t> numeric;
  for (const auto& [name, column] : columns) {
    if (name != "species") numeric.push_back(column);
  }
  table.find_decimal_mark(numeric);

  for (std::size_t row = 0; row < table.row_count(); ++row) {
    Particle& particle = file.particles[row];
    const auto read = [&](std::string_view name, double& value) {
      if (const auto column = columns.find(name); column != columns.end()) value = table.number(row, column->second);
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
      read(position_names[axis], particle.position[axis]);
      read(velocity_names[axis], particle.velocity[axis]);
      if (const auto column = columns.find(image_names[axis]); column != columns.end())
        particle.image[axis] = read_image(table, row, column->second);
    }
    read("mass", particle.mass);
    if (file.has_radii) particle.radius = read_radius(table, row, columns);
    if (const auto column = columns.find("species"); column != columns.end())
      particle.species = file.species_of(without_formula_guard(table.text(row, column->second)));
  }
  read_spins(table, columns, file);
  return file;
}

}  // namespace carom
