#include "formats/lammps/data_outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/text/name_words.hpp"
#include "particles/state/geometry.hpp"

namespace carom {

/// A row may begin with a type's label, but it always holds a number, and a heading never does.
bool DataOutline::is_heading(const WordLines& lines) {
  return std::ranges::none_of(lines.words(), [](std::string_view word) {
    return std::string_view("0123456789+-.").find(word.front()) != std::string_view::npos;
  });
}

DataOutline::DataOutline(const std::filesystem::path& path, StartFile& file) : lines_(path, '#') {
  scan(file);
  if (atoms_ == 0 || !has("Atoms")) lines_.refuse("the file has no atoms; give their number, and a section Atoms");
  require_room_for(static_cast<double>(atoms_), lines_.name());

  if (has("Atom Type Labels")) {
    for_rows("Atom Type Labels", [&](const WordLines& row) {
      row.require_words(2, "a type and its label");
      add_label(row, row.integer_at(0), std::string(row.words()[1]));
    });
  }
  if (has("Masses")) read_masses();
}

void DataOutline::scan(StartFile& file) {
  lines_.next("a title");
  const bool is_caroms = lines_.line().find("written by Carom") != std::string_view::npos;
  std::array<Vec3, 3> edges{};
  std::size_t heading_line = 0;
  bool is_in_velocities = false;
  while (lines_.skip(1)) {
    if (lines_.words().empty()) {
      if (is_caroms && sections_.empty()) read_carom_comment(lines_, file);
    } else if (is_heading(lines_)) {
      // LAMMPS passes over the line after a heading, so some files name the columns there.
      if (lines_.line_number() == heading_line + 1) continue;
      heading_line = lines_.line_number();
      const std::string heading = fmt::format("{}", fmt::join(lines_.words(), " "));
      const bool is_new = sections_.emplace(heading, heading_line).second;
      if (is_new && heading == "Atoms") style_comment_ = lines_.comment();
      is_in_velocities = is_new && heading == "Velocities";
    } else if (sections_.empty()) {
      read_header_line(lines_, edges, file);
    } else if (is_in_velocities) {
      velocity_columns_ = lines_.words().size();
    }
  }
  file.set_box(edges, lines_.name());
}

void DataOutline::read_header_line(const WordLines& lines, std::array<Vec3, 3>& edges, StartFile& file) {
  const std::vector<std::string_view>& words = lines.words();
  const auto three_numbers = [&] { return Vec3{lines.real_at(0), lines.real_at(1), lines.real_at(2)}; };
  if (words.size() == 2 && words[1] == "atoms") atoms_ = lines.count_at(0);
  if (words.size() == 2 && words[1] == "bonds") bonds_ = lines.count_at(0);
  if (words.size() == 3 && words[1] == "atom" && words[2] == "types") types_ = lines.integer_at(0);
  if (words.size() == 6 && words[3] == "xy") {
    edges[1][0] = lines.real_at(0);
    edges[2][0] = lines.real_at(1);
    edges[2][1] = lines.real_at(2);
  }
  if (words.size() == 5 && words[4] == "origin") file.origin = three_numbers();
  for (int axis = 0; axis < 3 && words.size() == 4; ++axis) {
    if (words[3] == "abc"[axis] + std::string("vec")) edges[axis] = three_numbers();
    if (words[2] != axis_names[axis] + std::string("lo")) continue;
    file.origin[axis] = lines.real_at(0);
    edges[axis][axis] = lines.real_at(1) - lines.real_at(0);
  }
}

/// LAMMPS takes the dimension, the boundary and the type labels from its input script, not from the data file. Carom's
/// exports keep them in comments in the header, so that the file alone is a complete start.
void DataOutline::read_carom_comment(const WordLines& lines, StartFile& file) {
  std::vector<std::string_view> words;
  split_words(lines.comment(), words);
  if (words.size() == 2 && words[0] == "dimension") file.dimensions = words[1] == "2" ? 2 : 3;
  if (words.size() == 4 && words[0] == "boundary") {
    std::ranges::transform(std::span(words).last(3), file.boundary.emplace().begin(),
                           [](std::string_view flag) { return flag == "p" ? Boundary::periodic : Boundary::walls; });
  }
  if (words.size() == 3 && words[0] == "type" && integer_in(words[1]))
    labels_[*integer_in(words[1])] = name_in_word(words[2]);
  if (words.size() == 3 && words[0] == "bond" && integer_in(words[1])) bond_labels_[*integer_in(words[1])] = words[2];
}

void DataOutline::add_label(const WordLines& lines, std::int64_t type, const std::string& label) {
  if (!types_by_label_.emplace(label, type).second)
    lines.refuse(fmt::format("the label {} is also another type's; give each its own", quote(label)));
  labels_[type] = label;
}

void DataOutline::read_masses() {
  std::map<std::int64_t, std::string> commented;
  std::set<std::string> names;
  for_rows("Masses", [&](const WordLines& row) {
    if (row.words().size() < 2) row.require_words(2, "a type and its mass");
    const std::optional<std::int64_t> type = type_in(row.words()[0]);
    if (!type) return;  // No atom can have this type, so its mass is not needed.
    masses_[*type] = row.real_at(1);
    const std::string_view name = row.comment();
    if (!name.empty() && name.find_first_of(" \t") == std::string_view::npos && !real_in(name) && !is_garbled(name)) {
      commented[*type] = name;
      names.emplace(name);
    }
  });
  // ASE and OVITO write each type's name as a comment after its mass.
  if (labels_.empty() && names.size() == masses_.size()) labels_ = std::move(commented);
}

std::optional<std::int64_t> DataOutline::type_in(std::string_view word) const {
  if (const auto type = whole_number_in(word))
    return *type >= 0 && *type <= types_.value_or(*type) ? type : std::nullopt;
  const auto labelled = types_by_label_.find(word);
  return labelled != types_by_label_.end() ? std::optional(labelled->second) : std::nullopt;
}

bool DataOutline::is_plausible(const AtomStyle& style, const WordLines& row) const {
  const std::vector<std::string_view>& words = row.words();
  if (!style.fits(words.size()) || !(type_in(words[*style.find("type")]) > 0)) return false;
  if (const auto molecule = style.find("molecule"); molecule && !whole_number_in(words[*molecule])) return false;
  if (const auto diameter = style.find("diameter")) {
    if (!(real_in(words[*diameter]) >= 0 && real_in(words[*style.find("density")]) > 0)) return false;
  }
  return std::ranges::all_of(std::span(words).subspan(style.columns.size()),
                             [](std::string_view image) { return whole_number_in(image).has_value(); });
}

std::vector<AtomStyle> DataOutline::plausible_styles(bool& types_differ) {
  std::vector<AtomStyle> styles = common_atom_styles();
  for (const auto& [section, style] : {std::pair("Bodies", "body"), std::pair("Ellipsoids", "ellipsoid"),
                                       std::pair("Lines", "line"), std::pair("Triangles", "tri")}) {
    if (has(section)) styles = {*atom_style_in(style)};
  }
  if (has("Bonds")) std::erase_if(styles, [](const AtomStyle& style) { return !style.find("molecule"); });
  std::vector<std::string> last_row;
  for_rows("Atoms", [&](const WordLines& row) {
    last_row.assign(row.words().begin(), row.words().end());
    std::erase_if(styles, [&](const AtomStyle& style) { return !is_plausible(style, row); });
    if (styles.empty()) {
      row.refuse(
          "the section Atoms names no style, and this row fits none of the likely ones; correct the row, or name the "
          "style in the heading, as in Atoms # electron or Atoms # hybrid sphere dipole");
    }
    types_differ =
        types_differ || row.words()[*styles.front().find("type")] != row.words()[*styles.back().find("type")];
  });
  // LAMMPS refuses masses by type for a style with densities, and of these styles only "sphere" has angular velocities,
  // which make seven columns in Velocities.
  const auto prefer = [&](const auto& is_likely) {
    if (std::ranges::any_of(styles, is_likely)) std::erase_if(styles, std::not_fn(is_likely));
  };
  const bool is_of_spheres = velocity_columns_ == 7 || !has("Masses");
  prefer([&](const AtomStyle& style) { return (style.name == "sphere") == is_of_spheres; });
  // Programs write a charge with a decimal point, and a type without one.
  if (!last_row.empty())
    prefer([&](const AtomStyle& style) { return integer_in(last_row[*style.find("type")]).has_value(); });
  return styles;
}

AtomStyle DataOutline::atom_style(StartFile& file) {
  if (std::optional<AtomStyle> named = atom_style_in(style_comment_)) return std::move(*named);
  bool types_differ = false;
  const std::vector<AtomStyle> styles = plausible_styles(types_differ);
  if (styles.empty()) throw InputError(fmt::format("{}: the section Atoms has no rows; add them", lines_.name()));
  const AtomStyle& first = styles.front();
  const AtomStyle& last = styles.back();
  const std::string place = fmt::format("{}:{}", lines_.name(), sections_.at("Atoms"));
  if (first.find("x") != last.find("x") || (types_differ && first.find("type") != last.find("type"))) {
    throw InputError(
        fmt::format("{0}: the section Atoms names no style, and its rows fit both {1} and {2}; write the "
                    "heading as Atoms # {1} or Atoms # {2}",
                    place, first.name, last.name));
  }
  if (first.name != "atomic") {
    file.notes.push_back(
        fmt::format("{0}: the section Atoms names no style, and is read as {1} ({2}). If it has another, "
                    "name that in the heading, as in Atoms # {1}",
                    place, first.name, fmt::join(first.columns, " ")));
  }
  return first;
}

}  // namespace carom
