// Reads LAMMPS data files, as described in https://docs.lammps.org/read_data.html. Such a file holds one configuration:
// a title, a header with counts and the box, and sections such as Atoms, Masses and Velocities. The columns of Atoms
// depend on the atom style, which the file need not name, and the boundary is not in the file at all. Atoms may come in
// any order, and are sorted by id.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/lammps/data_outline.hpp"
#include "formats/readers.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Reads the sections that have a row for each atom, once DataOutline has found them and settled the atom style.
class DataReader {
 public:
  explicit DataReader(const std::filesystem::path& path)
      : name_(path.string()), outline_(path, file_), style_(outline_.atom_style(file_)) {}

  StartFile read() {
    file_.has_z = true;
    file_.first_type = 1;
    file_.omits_boundary = !file_.boundary;
    file_.has_radii = diameter_ || flag_;
    file_.has_masses = mass_ || weighs_by_density_ || outline_.has("Masses");
    outline_.for_rows("Atoms", [&](const WordLines& row) { read_atom(row); });
    require_all_rows("Atoms", ids_.size());
    // In a system without atom ids, LAMMPS writes 0 for every id.
    has_ids_ = std::ranges::count(ids_, 0) != std::ssize(ids_);
    if (has_ids_) file_.sort_by_id(ids_, name_);
    if (outline_.has("Velocities")) read_velocities();
    if (outline_.has("Ellipsoids") && weighs_by_density_) read_ellipsoids();
    if (outline_.has("Bonds")) read_bonds();
    for (const auto& [type, label] : outline_.labels()) species_of(type);
    note_what_is_left_out();
    return std::move(file_);
  }

 private:
  std::int32_t species_of(std::int64_t type) {
    const auto [known, is_new] = species_.emplace(type, static_cast<std::int32_t>(species_.size()));
    if (is_new) {
      const auto label = outline_.labels().find(type);
      file_.species_labels.push_back(label != outline_.labels().end() ? label->second : std::to_string(type));
      file_.type_numbers.push_back(type);
    }
    return known->second;
  }

  void require_all_rows(const std::string& section, std::size_t rows) const {
    if (rows == outline_.atoms()) return;
    throw InputError(fmt::format("{}:{}: the section {} has {} rows, and the header has {} atoms; correct either",
                                 name_, outline_.sections().at(section), section, rows, outline_.atoms()));
  }

  void read_atom(const WordLines& row) {
    if (!style_.fits(row.words().size())) {
      row.require_words(style_.columns.size(),
                        fmt::format("{}, as in atom_style {}. Correct the row, or the style that "
                                    "the heading Atoms names",
                                    fmt::join(style_.columns, " "), style_.name));
    }
    const std::optional<std::int64_t> type = outline_.type_in(row.words()[type_]);
    if (!type) {
      row.refuse(
          fmt::format("the type is {}; use a number up to the header's atom types, or one of the Atom Type Labels",
                      quote(row.words()[type_])));
    }
    ids_.push_back(static_cast<std::int64_t>(row.count_at(0)));
    file_.lines.push_back(row.line_number());
    Particle& particle = file_.particles.emplace_back(Particle{.species = species_of(*type)});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      particle.position[axis] = row.real_at(x_ + axis);
      if (style_.has_images(row.words().size())) particle.image[axis] = row.integer_at(style_.columns.size() + axis);
    }
    if (file_.has_radii) particle.radius = diameter_ ? row.real_at(*diameter_) / 2 : 0;
    if (flag_ && row.integer_at(*flag_) != 0) {
      particle.radius = 0;
      file_.other_shape = "of the style " + style_.name;
    }
    if (file_.has_masses) particle.mass = mass_of(row, particle.radius, *type);
  }

  [[nodiscard]] double mass_of(const WordLines& row, double radius, std::int64_t type) const {
    if (mass_) return row.real_at(*mass_);
    // LAMMPS computes the mass from a sphere's volume in two dimensions too, and takes a point's density as its mass.
    if (weighs_by_density_) return row.real_at(*density_) * (radius > 0 ? ball_volume(radius, 3) : 1);
    const auto mass = outline_.masses().find(type);
    if (mass == outline_.masses().end())
      row.refuse(fmt::format("the type {} has no mass; add it to the section Masses", type));
    return mass->second;
  }

  /// Calls `use(row, index)` for each row of a section whose rows begin with an atom's id and three numbers. `index` is
  /// that of the atom's particle. Returns the number of rows.
  template <class Use>
  std::size_t for_rows_by_id(const std::string& section, const Use& use) {
    std::vector<bool> is_given(ids_.size());
    std::size_t rows = 0;
    outline_.for_rows(section, [&](const WordLines& row) {
      if (row.words().size() < 4) row.require_words(4, "an id and three numbers");
      const auto id = static_cast<std::int64_t>(row.count_at(0));
      const std::size_t at =
          has_ids_ ? static_cast<std::size_t>(std::ranges::lower_bound(ids_, id) - ids_.begin()) : rows;
      if (at >= ids_.size() || ids_[at] != id || is_given[at])
        row.refuse(fmt::format("the id {} is repeated, or no atom has it; give each atom one row", id));
      is_given[at] = true;
      ++rows;
      use(row, at);
    });
    return rows;
  }

  static Vec3 three_numbers_at(const WordLines& row, std::size_t first) {
    return {row.real_at(first), row.real_at(first + 1), row.real_at(first + 2)};
  }

  /// After its velocity, a sphere has its angular velocity, and an ellipsoid its angular momentum. A hybrid style that
  /// has yet more columns does not say which are which.
  void read_velocities() {
    file_.has_velocities = true;
    file_.has_angular_momenta = weighs_by_density_ && !diameter_;
    bool has_unknown_columns = false;
    const std::size_t rows = for_rows_by_id("Velocities", [&](const WordLines& row, std::size_t index) {
      file_.particles[index].velocity = three_numbers_at(row, 1);
      if (weighs_by_density_ && row.words().size() == 7) {
        file_.set_spin(index, three_numbers_at(row, 4));
      } else if (row.words().size() > 4) {
        has_unknown_columns = true;
      }
    });
    require_all_rows("Velocities", rows);
    if (has_unknown_columns) file_.notes.push_back(name_ + ": ignoring the columns of Velocities after vz");
  }

  /// Atoms gave each ellipsoid its density in place of a mass. This multiplies it by the volume, and makes a ball of an
  /// ellipsoid with three equal diameters.
  void read_ellipsoids() {
    for_rows_by_id("Ellipsoids", [&](const WordLines& row, std::size_t index) {
      const Vec3 diameters = three_numbers_at(row, 1);
      Particle& particle = file_.particles[index];
      particle.mass *= ball_volume(0.5, 3) * diameters[0] * diameters[1] * diameters[2];
      if (diameters[0] == diameters[1] && diameters[1] == diameters[2]) particle.radius = diameters[0] / 2;
    });
  }

  /// A bond's type may be given by its number or by its label.
  void read_bonds() {
    std::map<std::int64_t, std::string> labels = outline_.bond_labels();
    if (outline_.has("Bond Type Labels")) {
      outline_.for_rows("Bond Type Labels", [&](const WordLines& row) {
        row.require_words(2, "a type and its label");
        labels[row.integer_at(0)] = row.words()[1];
      });
    }
    FileBonds& bonds = file_.bonds;
    std::map<std::string, std::int32_t> types;
    outline_.for_rows("Bonds", [&](const WordLines& row) {
      row.require_words(4, "an id, a type, and the ids of two atoms");
      const auto label = labels.find(whole_number_in(row.words()[1]).value_or(-1));
      const auto [type, is_new] = types.try_emplace(label != labels.end() ? label->second : std::string(row.words()[1]),
                                                    static_cast<std::int32_t>(types.size()));
      if (is_new) bonds.types.push_back(bond_type_named(type->first));
      const auto index_at = [&](std::size_t word) {
        const auto found = std::ranges::lower_bound(ids_, static_cast<std::int64_t>(row.count_at(word)));
        if (!has_ids_ || found == ids_.end() || std::cmp_not_equal(*found, row.count_at(word)))
          row.refuse(fmt::format("no atom has the id {}; name two atoms of the section Atoms", row.count_at(word)));
        return static_cast<std::int32_t>(found - ids_.begin());
      };
      bonds.rows.push_back({index_at(2), index_at(3), type->second});
    });
    if (outline_.bonds().value_or(bonds.rows.size()) == bonds.rows.size()) return;
    throw InputError(fmt::format("{}:{}: the section Bonds has {} rows, and the header has {} bonds; correct either",
                                 name_, outline_.sections().at("Bonds"), bonds.rows.size(), *outline_.bonds()));
  }

  void note_what_is_left_out() {
    std::set<std::string_view> used{
        "id", "type", "x", "y", "z", "diameter", "flag", "mass", "Atoms", "Velocities", "Atom Type Labels"};
    if (weighs_by_density_) used.insert({"density", "Ellipsoids"});
    // A hybrid style must have masses by type, although its densities override them.
    if ((!weighs_by_density_ && !mass_) || style_.name.starts_with("hybrid")) used.insert("Masses");
    if (outline_.has("Bonds")) used.insert({"molecule", "Bonds", "Bond Type Labels"});
    std::vector<std::string> columns;
    for (const std::string_view column : style_.columns) {
      if (!used.contains(column)) columns.emplace_back(column);
    }
    file_.leave_out(name_, "the atoms'", columns);
    if (style_.is_open_ended) {
      file_.notes.push_back(
          fmt::format("{}: ignoring the atoms' further columns, which may hold sizes, masses and images. To have them "
                      "read, name the parts of a hybrid style in the heading, as in Atoms # hybrid sphere dipole",
                      name_));
    }
    std::vector<std::string> sections;
    for (const auto& [heading, line] : outline_.sections()) {
      if (!used.contains(heading)) sections.push_back(heading);
    }
    file_.leave_out(name_, "the sections", sections);
  }

  std::string name_;
  StartFile file_;
  DataOutline outline_;
  AtomStyle style_;
  std::size_t type_ = *style_.find("type");
  std::size_t x_ = *style_.find("x");
  std::optional<std::size_t> diameter_ = style_.find("diameter");
  std::optional<std::size_t> density_ = style_.find("density");
  std::optional<std::size_t> mass_ = style_.find("mass");
  std::optional<std::size_t> flag_ = style_.find("flag");
  /// Whether masses follow from the density and a volume. Lines and triangles have a density too, but per length or
  /// area.
  bool weighs_by_density_ = density_ && (diameter_ || style_.name.find("ellipsoid") != std::string::npos);

  std::map<std::int64_t, std::int32_t> species_;
  std::vector<std::int64_t> ids_;
  bool has_ids_ = true;
};

}  // namespace

StartFile read_lammps_data(const std::filesystem::path& path) { return DataReader(path).read(); }

}  // namespace carom
