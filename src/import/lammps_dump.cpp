// The data files of LAMMPS' atom style sphere, and its text dumps. Particles are put in the order of their ids.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "import/start_file.hpp"
#include "io/word_lines.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

StartFile empty_lammps_file() {
  StartFile file;
  file.has_z = true;
  file.first_type = 1;
  return file;
}

void sort_by_id(std::vector<std::uint64_t>& ids, StartFile& file, const std::string& name) {
  std::vector<std::uint32_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0U);
  if (!std::ranges::is_sorted(ids)) std::ranges::stable_sort(order, {}, [&](std::uint32_t row) { return ids[row]; });
  const auto reorder = [&]<class Element>(std::vector<Element>& values) {
    std::vector<Element> sorted(values.size());
    std::ranges::transform(order, sorted.begin(), [&](std::uint32_t row) { return values[row]; });
    values = std::move(sorted);
  };
  reorder(ids);
  reorder(file.particles);
  reorder(file.lines);
  if (const auto twin = std::ranges::adjacent_find(ids); twin != ids.end()) {
    const auto row = static_cast<std::size_t>(twin - ids.begin());
    throw InputError(fmt::format("{}: the id {} is also on line {}; give each atom its own", file.place(name, row + 1),
                                 *twin, file.lines[row]));
  }
}

/// Row by row, a dump's columns that Carom uses.
class DumpColumns {
 public:
  explicit DumpColumns(const WordLines& header) : names_(header.words().begin() + 2, header.words().end()) {
    for (const char* suffix : {"su", "s", "u", ""}) {
      if (!find(std::string("x") + suffix)) continue;
      for (int axis = 0; axis < 3; ++axis) position_[axis] = find(axis_names[axis] + std::string(suffix));
      is_scaled_ = suffix[0] == 's';
      is_wrapped_ = !std::string_view(suffix).ends_with('u');
    }
    if (!position_[0] || !position_[1]) header.refuse("the dump has no positions; write x y z, xs ys zs or xu yu zu");
    for (int axis = 0; axis < 3; ++axis) {
      velocity_[axis] = find(std::string("v") + axis_names[axis]);
      image_[axis] = is_wrapped_ ? find(std::string("i") + axis_names[axis]) : std::nullopt;
    }
    for (int axis = 0; axis < 3; ++axis) {
      if (position_[axis] && !velocity_[axis] && (velocity_[0] || velocity_[1] || velocity_[2])) {
        header.refuse(fmt::format("the column v{} is missing; dump a velocity along every axis, or along none",
                                  axis_names[axis]));
      }
    }
  }

  void describe(StartFile& file) const {
    file.has_z = position_[2].has_value();
    file.has_velocities = velocity_[0].has_value();
    file.has_radii = radius_ || diameter_;
    file.has_masses = mass_.has_value();
  }

  void read(const WordLines& row, StartFile& file, std::vector<std::uint64_t>& ids) const {
    row.require_words(names_.size(), "those that ITEM: ATOMS names");
    Particle& particle = file.particles.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      if (position_[axis]) particle.position[axis] = row.real_at(*position_[axis]);
      if (position_[axis] && is_scaled_)
        particle.position[axis] = file.origin[axis] + particle.position[axis] * file.size.value_or(Vec3{})[axis];
      if (velocity_[axis]) particle.velocity[axis] = row.real_at(*velocity_[axis]);
      if (image_[axis]) particle.image[axis] = row.integer_at(*image_[axis]);
    }
    if (diameter_) particle.radius = row.real_at(*diameter_) / 2;
    if (radius_) particle.radius = row.real_at(*radius_);
    if (mass_) particle.mass = row.real_at(*mass_);
    if (type_) particle.species = file.species_of(row.words()[*type_]);
    ids.push_back(id_ ? row.count_at(*id_) : ids.size());
    file.lines.push_back(row.line_number());
  }

 private:
  using Column = std::optional<std::size_t>;

  [[nodiscard]] Column find(std::string_view name) const {
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() ? Column() : Column(found - names_.begin());
  }

  std::vector<std::string_view> names_;
  std::array<Column, 3> position_, velocity_, image_;
  Column id_ = find("id"), radius_ = find("radius"), diameter_ = find("diameter"), mass_ = find("mass");
  Column type_ = find("type") ? find("type") : find("element");
  bool is_scaled_ = false;
  bool is_wrapped_ = true;
};

void read_dump_box(WordLines lines, StartFile& file) {
  const std::vector<std::string_view> heading = lines.words();
  const std::string place = lines.place();
  const bool has_edges = std::ranges::count(heading, "abc") > 0;
  const bool has_tilts = std::ranges::count(heading, "xy") > 0;
  std::array<Vec3, 3> edges{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    lines.next("the box's bounds");
    lines.require_words(2 + (has_edges ? 2 : 0) + (has_tilts ? 1 : 0), "the box's bounds along one axis");
    file.origin[axis] = lines.real_at(has_edges ? 3 : 0);
    edges[axis][axis] = lines.real_at(1) - lines.real_at(0);
    if (has_edges) edges[axis] = {lines.real_at(0), lines.real_at(1), lines.real_at(2)};
    if (has_tilts) edges[axis == 0 ? 1 : 2][axis / 2] = lines.real_at(2);
  }
  file.set_box(edges, place);
  if (heading.size() < 6 || heading.back().size() != 2 || heading.back() == "yz") return;
  std::ranges::transform(std::span(heading).last(3), file.boundary.emplace().begin(),
                         [](std::string_view flags) { return flags == "pp" ? Boundary::periodic : Boundary::walls; });
}

struct DumpFrame {
  std::optional<WordLines> box;
  WordLines atoms;
  std::uint64_t count;
};

std::vector<DumpFrame> find_dump_frames(WordLines lines, StartFile& file) {
  std::vector<DumpFrame> frames;
  std::optional<WordLines> box;
  std::optional<std::uint64_t> count;
  bool is_in_frame = false;
  while (lines.next_with_words()) {
    const auto is_item = [&](std::string_view name) {
      return lines.words().size() > 1 && lines.words()[0] == "ITEM:" && lines.words()[1] == name;
    };
    if (!is_in_frame && lines.words()[0] != "ITEM:")
      lines.refuse("a line that begins with ITEM: should come here; check the NUMBER OF ATOMS");
    is_in_frame = true;
    if (is_item("BOX")) box = lines;
    if (is_item("NUMBER") && lines.next_with_words()) count = lines.count_at(0);
    if (!is_item("ATOMS")) continue;
    if (!count) lines.refuse("ITEM: NUMBER OF ATOMS is missing above this line");
    const DumpFrame frame{box, lines, *count};
    is_in_frame = !lines.skip(*count);
    if (!is_in_frame) frames.push_back(frame);
  }
  if (is_in_frame && frames.empty())
    lines.refuse("the file ends before its first frame does; check the NUMBER OF ATOMS");
  if (is_in_frame) file.notes.push_back(lines.place() + ": ignoring the last frame, which is cut short");
  return frames;
}

class DataReader {
 public:
  DataReader(std::string_view text, const std::string& name) : lines_(text, name), name_(name) {}

  StartFile read() {
    lines_.next("a title");
    bool has_line = lines_.next_with_words('#');
    for (; has_line && !is_heading(); has_line = lines_.next_with_words('#')) read_header_line();
    file_.set_box(edges_, name_);
    std::optional<WordLines> velocities;
    for (; has_line; has_line = lines_.next_with_words('#')) {
      if (lines_.words()[0] == "Velocities") velocities = lines_;
      if (lines_.words()[0] == "Atoms" && ids_.empty()) read_atoms();
    }
    if (ids_.empty()) lines_.refuse("the file has no atoms; give their number, and a section Atoms");
    if (velocities) read_velocities(*velocities);
    return std::move(file_);
  }

 private:
  /// Unlike the lines of the header and of the sections, it begins with no number.
  [[nodiscard]] bool is_heading() const {
    return std::string_view("0123456789+-.").find(lines_.words()[0][0]) == std::string_view::npos;
  }

  void read_header_line() {
    const std::vector<std::string_view>& words = lines_.words();
    if (words.size() == 2 && words[1] == "atoms") count_ = lines_.count_at(0);
    if (words.size() == 6 && words[3] == "xy") {
      edges_[1][0] = lines_.real_at(0);
      edges_[2][0] = lines_.real_at(1);
      edges_[2][1] = lines_.real_at(2);
    }
    if (words.size() == 5 && words[4] == "origin")
      file_.origin = {lines_.real_at(0), lines_.real_at(1), lines_.real_at(2)};
    for (int axis = 0; axis < 3 && words.size() == 4; ++axis) {
      if (words[3] == "abc"[axis] + std::string("vec"))
        edges_[axis] = {lines_.real_at(0), lines_.real_at(1), lines_.real_at(2)};
      if (words[2] != axis_names[axis] + std::string("lo")) continue;
      file_.origin[axis] = lines_.real_at(0);
      edges_[axis][axis] = lines_.real_at(1) - lines_.real_at(0);
    }
  }

  void next_row(WordLines& lines, std::uint64_t row, std::string_view section) const {
    if (lines.next_with_words('#') && lines.words().size() > 3) return;
    lines.refuse(fmt::format("the section {} ends after {} rows, and the header has {} atoms; correct either", section,
                             row, count_));
  }

  void read_atoms() {
    const std::string_view hint =
        trim(lines_.line().substr(std::min(lines_.line().find('#'), lines_.line().size() - 1) + 1));
    const bool is_atomic = hint == "atomic";
    if (!hint.empty() && !hint.starts_with("sphere") && !is_atomic) {
      lines_.refuse(
          fmt::format("the atom style is {}; write the file with atom_style sphere, or as a dump", quote(hint)));
    }
    require_room_for(static_cast<double>(count_), lines_.place());
    file_.has_radii = file_.has_masses = !is_atomic;
    const std::size_t x = is_atomic ? 2 : 4;
    for (std::uint64_t row = 0; row < count_; ++row) {
      next_row(lines_, row, "Atoms");
      const bool has_images = lines_.words().size() == x + 6;
      if (!has_images) {
        lines_.require_words(x + 3,
                             is_atomic ? "id type x y z" : "id type diameter density x y z, as in atom_style sphere");
      }
      ids_.push_back(lines_.count_at(0));
      file_.lines.push_back(lines_.line_number());
      Particle& particle = file_.particles.emplace_back(Particle{.species = file_.species_of(lines_.words()[1])});
      for (std::size_t axis = 0; axis < 3; ++axis) {
        particle.position[axis] = lines_.real_at(x + axis);
        if (has_images) particle.image[axis] = lines_.integer_at(x + 3 + axis);
      }
      if (is_atomic) continue;
      // LAMMPS weighs them as spheres in two dimensions too, and takes a point's density for its mass.
      particle.radius = lines_.real_at(2) / 2;
      particle.mass = lines_.real_at(3) * (particle.radius > 0 ? ball_volume(particle.radius, 3) : 1);
    }
    if (WordLines after = lines_; after.next_with_words('#') && after.words().size() >= x + 3) {
      after.refuse(fmt::format("the section Atoms has more rows than the header's {} atoms; correct either", count_));
    }
    sort_by_id(ids_, file_, name_);
  }

  void read_velocities(WordLines lines) {
    file_.has_velocities = true;
    std::vector<bool> is_given(ids_.size());
    for (std::uint64_t row = 0; row < count_; ++row) {
      next_row(lines, row, "Velocities");
      const std::uint64_t id = lines.count_at(0);
      const auto at = static_cast<std::size_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
      if (at == ids_.size() || ids_[at] != id || is_given[at])
        lines.refuse(fmt::format("the id {} is repeated, or no atom has it; give each atom one velocity", id));
      is_given[at] = true;
      file_.particles[at].velocity = {lines.real_at(1), lines.real_at(2), lines.real_at(3)};
    }
  }

  WordLines lines_;
  const std::string& name_;
  StartFile file_ = empty_lammps_file();
  std::array<Vec3, 3> edges_{};
  std::uint64_t count_ = 0;
  std::vector<std::uint64_t> ids_;
};

}  // namespace

StartFile read_lammps_dump(std::string_view text, const std::string& name, std::int64_t frame) {
  StartFile file = empty_lammps_file();
  const std::vector<DumpFrame> frames = find_dump_frames({text, name}, file);
  auto [box, atoms, count] = frames[choose_frame(frame, frames.size(), name)];
  if (!box) atoms.refuse("ITEM: BOX BOUNDS is missing above this line");
  read_dump_box(*box, file);
  require_room_for(static_cast<double>(count), atoms.place());
  const DumpColumns columns(atoms);
  columns.describe(file);
  std::vector<std::uint64_t> ids;
  while (ids.size() < count) {
    atoms.next("an atom");
    columns.read(atoms, file, ids);
  }
  sort_by_id(ids, file, name);
  return file;
}

StartFile read_lammps_data(std::string_view text, const std::string& name) { return DataReader(text, name).read(); }

}  // namespace carom
