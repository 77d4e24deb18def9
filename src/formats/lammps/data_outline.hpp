#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/lammps/atom_styles.hpp"
#include "formats/start_file.hpp"
#include "formats/text/word_lines.hpp"

namespace carom {

/// What must be known of a LAMMPS data file before its atoms can be read: the header, the line on which each section
/// begins, and the labels and masses of the types. Sections may come in any order, and the meaning of Atoms can depend
/// on later ones, so the constructor scans the whole file once. It keeps no rows of atoms; for_rows() reads them again
/// from the file. Faults throw InputError.
class DataOutline {
 public:
  /// Also sets the box of `file`, and its dimensions and boundary if Carom wrote them in comments.
  DataOutline(const std::filesystem::path& path, StartFile& file);

  [[nodiscard]] std::uint64_t atoms() const { return atoms_; }
  [[nodiscard]] bool has(const std::string& section) const { return sections_.contains(section); }
  [[nodiscard]] const std::map<std::string, std::size_t>& sections() const { return sections_; }
  [[nodiscard]] const std::map<std::int64_t, std::string>& labels() const { return labels_; }
  /// The number of bonds, if the header gives it, and the names that Carom's comments give to their types.
  [[nodiscard]] std::optional<std::uint64_t> bonds() const { return bonds_; }
  [[nodiscard]] const std::map<std::int64_t, std::string>& bond_labels() const { return bond_labels_; }
  [[nodiscard]] const std::map<std::int64_t, double>& masses() const { return masses_; }

  /// Calls `use(lines)` on each row of a section, which the file must have. The file is opened again only if the
  /// section lies behind the last one read, so sections that are read in the file's order take a single pass.
  template <class Use>
  void for_rows(const std::string& section, const Use& use) {
    const std::size_t heading_line = sections_.at(section);
    if (lines_.line_number() > heading_line) lines_ = WordLines(lines_.name(), '#');
    lines_.go_to(heading_line);
    while (lines_.next_with_words()) {
      if (!is_heading(lines_)) {
        use(std::as_const(lines_));
      } else if (lines_.line_number() > heading_line + 1) {
        return;
      }
    }
  }

  /// Returns the type that a number or a label stands for, if the file has such a type.
  [[nodiscard]] std::optional<std::int64_t> type_in(std::string_view word) const;

  /// Returns the style that the heading Atoms names. If it names none, the style is guessed, which takes one more pass
  /// over the atoms, and any guess but "atomic" adds a note to `file`. Rows that fit two styles with different results
  /// are refused.
  [[nodiscard]] AtomStyle atom_style(StartFile& file);

 private:
  static bool is_heading(const WordLines& lines);

  void scan(StartFile& file);
  void read_header_line(const WordLines& lines, std::array<Vec3, 3>& edges, StartFile& file);
  void read_carom_comment(const WordLines& lines, StartFile& file);
  void add_label(const WordLines& lines, std::int64_t type, const std::string& label);
  void read_masses();
  [[nodiscard]] bool is_plausible(const AtomStyle& style, const WordLines& row) const;
  /// Returns the common styles that fit every row of Atoms and the other sections, the likeliest first. Sets
  /// `types_differ` if, in some row, the first and the last style still in question gave different types.
  [[nodiscard]] std::vector<AtomStyle> plausible_styles(bool& types_differ);

  WordLines lines_;
  std::uint64_t atoms_ = 0;
  std::optional<std::uint64_t> bonds_;
  std::map<std::int64_t, std::string> bond_labels_;
  /// The number of atom types, if the header gives it.
  std::optional<std::int64_t> types_;
  /// The line of each section's heading.
  std::map<std::string, std::size_t> sections_;
  std::string style_comment_;
  /// The number of words in the last row of Velocities, which is a hint at the atom style.
  std::size_t velocity_columns_ = 0;
  std::map<std::int64_t, std::string> labels_;
  std::map<std::string, std::int64_t, std::less<>> types_by_label_;
  std::map<std::int64_t, double> masses_;
};

}  // namespace carom
