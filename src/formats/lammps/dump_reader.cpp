// Reads LAMMPS text dumps, as described in https://docs.lammps.org/dump.html. A dump is a series of frames, each made
// of items that begin with "ITEM:": the step, the number of atoms, the box, and the atoms under a line that names their
// columns. Positions may be scaled to the box or unwrapped. Atoms may come in any order, and are sorted by id.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "formats/readers.hpp"
#include "formats/text/name_words.hpp"
#include "formats/text/word_lines.hpp"
#include "formats/type_columns.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Finds the columns that Carom uses among those that ITEM: ATOMS names, and reads them from each row. A note lists the
/// other columns.
class DumpColumns {
 public:
  DumpColumns(const WordLines& header, StartFile& file)
      : names_(header.words().begin() + 2, header.words().end()), is_used_(names_.size()) {
    find_positions(header);
    file.has_angular_momenta = !find_spins("omega") && find_spins("angmom");
    for (int axis = 0; axis < 3; ++axis) {
      velocity_[axis] = use(std::string("v") + axis_names[axis]);
      image_[axis] = use(std::string("i") + axis_names[axis]);
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (position_.columns[axis] && !velocity_[axis] && (velocity_[0] || velocity_[1] || velocity_[2])) {
        header.refuse(fmt::format("the column v{} is missing; dump a velocity along every axis, or along none",
                                  axis_names[axis]));
      }
    }
    using enum TypeColumns::Role;
    for (const auto& [name, role] :
         {std::pair("type", number), std::pair("typelabel", label), std::pair("element", element)}) {
      if (const Column column = use(name)) types_.add(name, *column, role);
    }
    file.has_z = position_.columns[2].has_value();
    file.has_velocities = velocity_[0].has_value();
    file.has_radii = radius_ || diameter_;
    file.has_masses = mass_.has_value();
    for (int axis = 0; axis < 3; ++axis) file.has_images[axis] = image_[axis] || unwrapped_.columns[axis];
    std::vector<std::string> unused;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (!is_used_[column]) unused.push_back(names_[column]);
    }
    file.leave_out(header.place(), "the columns", unused);
  }

  void read(const WordLines& row, StartFile& file) {
    row.require_words(names_.size(), "those that ITEM: ATOMS names");
    Particle& particle = file.particles.emplace_back();
    Vec3 spin{};
    for (int axis = 0; axis < 3; ++axis) {
      if (spin_[axis]) spin[axis] = row.real_at(*spin_[axis]);
      if (position_.columns[axis]) particle.position[axis] = position_.at(row, axis, file);
      if (velocity_[axis]) particle.velocity[axis] = row.real_at(*velocity_[axis]);
      particle.image[axis] = image_at(row, axis, file);
    }
    file.set_spin(file.particles.size() - 1, spin);
    if (diameter_) particle.radius = row.real_at(*diameter_) / 2;
    if (radius_) particle.radius = row.real_at(*radius_);
    if (mass_) particle.mass = row.real_at(*mass_);
    types_.read(row.words());
    file.ids.push_back(id_ ? static_cast<std::int64_t>(row.count_at(*id_)) : 0);
    file.lines.push_back(row.line_number());
  }

  [[nodiscard]] const TypeColumns& types() const { return types_; }

 private:
  using Column = std::optional<std::size_t>;

  /// One of the four ways in which a dump gives positions: as lengths or as fractions of the box, and wrapped or
  /// unwrapped.
  struct Coordinates {
    std::array<Column, 3> columns;
    bool is_scaled = false;
    bool is_wrapped = true;

    [[nodiscard]] double at(const WordLines& row, int axis, const StartFile& file) const {
      const double value = row.real_at(*columns[axis]);
      if (!is_scaled) return value;
      const double lean = axis == 0 && file.tilt != 0 ? row.real_at(*columns[1]) * file.tilt : 0;
      return file.origin[axis] + value * file.size.value_or(Vec3{})[axis] + lean;
    }
  };

  /// Returns the index of the column with this name, if there is one, and marks the column as used.
  Column use(std::string_view name) {
    const auto column = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (column == names_.size()) return std::nullopt;
    is_used_[column] = true;
    return column;
  }

  /// A dump may give positions in several ways at once. Later suffixes win, so plain x y z is preferred.
  void find_positions(const WordLines& header) {
    for (const std::string_view suffix : {"su", "s", "u", ""}) {
      Coordinates found{.is_scaled = suffix.starts_with('s'), .is_wrapped = !suffix.ends_with('u')};
      for (int axis = 0; axis < 3; ++axis) found.columns[axis] = use(axis_names[axis] + std::string(suffix));
      if (!found.columns[0] || !found.columns[1]) continue;
      position_ = found;
      if (!found.is_wrapped) unwrapped_ = found;
    }
    if (!position_.columns[0]) header.refuse("the dump has no positions; write x y z, xs ys zs or xu yu zu");
  }

  /// Returns whether there is any column of this `quantity`. A dump of disks may well have only that about z.
  bool find_spins(const std::string& quantity) {
    for (int axis = 0; axis < 3; ++axis) spin_[axis] = use(quantity + axis_names[axis]);
    return spin_[0] || spin_[1] || spin_[2];
  }

  /// Takes the image from its column, or else from the difference between the unwrapped and the wrapped position.
  [[nodiscard]] std::int32_t image_at(const WordLines& row, int axis, const StartFile& file) const {
    if (!position_.is_wrapped || !position_.columns[axis]) return 0;
    if (image_[axis]) return row.integer_at(*image_[axis]);
    if (!unwrapped_.columns[axis] || !file.size) return 0;
    const double lean = axis == 0 && file.tilt != 0 ? image_at(row, 1, file) * file.tilt : 0;
    const double periods = (unwrapped_.at(row, axis, file) - position_.at(row, axis, file) - lean) / (*file.size)[axis];
    return std::abs(periods) < 1e9 ? static_cast<std::int32_t>(std::lround(periods)) : 0;
  }

  std::vector<std::string> names_;
  std::vector<bool> is_used_;
  Coordinates position_, unwrapped_;
  std::array<Column, 3> velocity_, spin_, image_;
  Column id_ = use("id"), radius_ = use("radius"), diameter_ = use("diameter"), mass_ = use("mass");
  TypeColumns types_;
};

/// The heading of the box ends in a letter for each side: p for periodic, f for fixed, and s or m for a side that is
/// shrink-wrapped to the outermost centre.
void read_dump_boundary(const WordLines& heading, StartFile& file) {
  if (heading.words().size() <= 3) return;
  const auto flags = std::span(heading.words()).last(3);
  const auto is_flag = [](std::string_view word) {
    return word.size() == 2 && word.find_first_not_of("pfsm") == std::string_view::npos;
  };
  if (!std::ranges::all_of(flags, is_flag)) {
    // The heading of a tilted box may end before the flags.
    if (flags.back() != "yz" && flags.back() != "origin")
      file.notes.push_back(heading.place() + ": ignoring the boundary, which is not three flags such as pp ff ss");
    return;
  }
  file.boundary.emplace();
  for (std::size_t axis = 0; axis < 3; ++axis) {
    (*file.boundary)[axis] = flags[axis] == "pp" ? Boundary::periodic : Boundary::walls;
    for (std::size_t side = 0; side < 2; ++side)
      file.is_open[axis][side] = flags[axis][side] == 's' || flags[axis][side] == 'm';
  }
}

void read_dump_box(WordLines& lines, StartFile& file) {
  const std::string place = lines.place();
  const bool has_edges = std::ranges::count(lines.words(), "abc") > 0;
  const bool has_tilts = std::ranges::count(lines.words(), "xy") > 0;
  read_dump_boundary(lines, file);
  std::array<Vec3, 3> edges{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    lines.next("the box's bounds");
    lines.require_words(2 + (has_edges ? 2 : 0) + (has_tilts ? 1 : 0), "the box's bounds along one axis");
    file.origin[axis] = lines.real_at(has_edges ? 3 : 0);
    edges[axis][axis] = lines.real_at(1) - lines.real_at(0);
    if (has_edges) edges[axis] = {lines.real_at(0), lines.real_at(1), lines.real_at(2)};
    if (has_tilts) edges[axis == 0 ? 1 : 2][axis / 2] = lines.real_at(2);
  }
  if (has_tilts) {
    // The bounds are then those of the cuboid around the leaning cell.
    file.origin[0] -= std::min(edges[1][0], 0.0);
    edges[0][0] -= std::abs(edges[1][0]);
  }
  file.set_box(edges, place);
}

/// What the items above a frame's atoms say, apart from the box.
struct DumpHeader {
  bool has_box = false;
  std::optional<double> time;
  std::optional<double> step;
  std::optional<std::uint64_t> count;
  /// The words of the line ITEM: NUMBER OF ATOMS, in which Carom's exports name the types.
  std::vector<std::string> count_heading;
};

/// Skips the rows of a frame's atoms. Returns false if the file ends first, or in the middle of a row.
bool pass_dump_rows(WordLines& lines, std::uint64_t count) {
  const std::size_t width = lines.words().size() - 2;
  return lines.skip(count) && (lines.has_line_end() || lines.words().size() >= width);
}

/// Returns the first word of the item that the current line begins, if it begins one.
std::string dump_item_in(const WordLines& lines) {
  return std::string(lines.words().size() > 1 && lines.words()[0] == "ITEM:" ? lines.words()[1] : "");
}

/// Adds what the current item says to `header`. Returns true at ITEM: ATOMS, which is a frame's last item.
bool read_dump_item(WordLines& lines, DumpHeader& header) {
  const std::string item = dump_item_in(lines);
  if (item == "ENTRIES") lines.refuse("this dump holds no atoms; name one of the style atom or custom");
  if (item == "BOX") header.has_box = true;
  if (item == "TIME" && lines.next_with_words()) header.time = real_in(lines.words()[0]);
  if (item == "TIMESTEP" && lines.next_with_words()) header.step = real_in(lines.words()[0]);
  if (item == "NUMBER") {
    // Going on would silently merge two frames, and lose the first.
    if (header.count) lines.refuse("the frame before this one has no line that begins with ITEM: ATOMS; restore it");
    header.count_heading.assign(lines.words().begin(), lines.words().end());
    if (lines.next_with_words()) header.count = lines.count_at(0);
  }
  if (item != "ATOMS") return false;
  if (!header.count) lines.refuse("ITEM: NUMBER OF ATOMS is missing; add it above this line");
  if (!header.has_box) lines.refuse("ITEM: BOX BOUNDS is missing; add it above this line");
  return true;
}

TextIndex scan_dump(WordLines& lines, std::size_t most_frames) {
  TextIndex found;
  DumpHeader header;
  // This is zero between frames.
  std::size_t first_line = 0;
  while (found.index.frames < most_frames && lines.next_with_words()) {
    if (first_line == 0 && lines.words()[0] != "ITEM:" && lines.has_line_end())
      lines.refuse("a line that begins with ITEM: should come here; check the NUMBER OF ATOMS");
    if (first_line == 0) first_line = lines.line_number();
    if (!read_dump_item(lines, header) || !pass_dump_rows(lines, header.count.value_or(0))) continue;
    found.first_lines.push_back(std::exchange(first_line, 0));
    found.index.add_frame(header.time, header.step);
    header = {};
  }
  if (first_line == 0) return found;
  if (found.index.frames == 0) lines.refuse("the file ends before its first frame does; check the NUMBER OF ATOMS");
  found.index.notes.push_back(lines.place() + ": ignoring the last frame, which is cut short");
  return found;
}

/// Carom's exports name the types, in order, after "ITEM: NUMBER OF ATOMS # types".
void name_dump_types(std::span<const std::string> heading, StartFile& file) {
  if (heading.size() < 6 || heading[4] != "#" || heading[5] != "types") return;
  const auto names = heading.subspan(6);
  for (std::size_t label = 0; label < file.type_numbers.size(); ++label) {
    const std::int64_t type = file.type_numbers[label];
    if (type >= 1 && type <= std::ssize(names)) file.species_labels[label] = name_in_word(names[type - 1]);
  }
}

StartFile read_dump_frame(WordLines& lines) {
  StartFile file;
  DumpHeader header;
  while (!read_dump_item(lines, header)) {
    if (dump_item_in(lines) == "BOX") read_dump_box(lines, file);
    lines.next("ITEM: ATOMS");
  }
  const std::string place = lines.place();
  const std::uint64_t count = header.count.value_or(0);
  require_room_for(static_cast<double>(count), place);
  DumpColumns columns(lines, file);
  while (file.particles.size() < count) {
    lines.next("an atom");
    columns.read(lines, file);
  }
  columns.types().assign(file, place);
  name_dump_types(header.count_heading, file);
  // All ids are 0 if the dump has no column id, or if the system had no atom ids.
  if (std::ranges::count(file.ids, 0) == std::ssize(file.ids)) {
    file.ids.clear();
    file.is_anonymous = count > 1;
  }
  file.sort_by_id(file.ids, lines.name());
  return file;
}

}  // namespace

TextFormat lammps_dump_format() { return {scan_dump, read_dump_frame}; }

}  // namespace carom
