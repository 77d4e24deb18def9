// Reads plain and extended XYZ, as specified in https://github.com/libAtoms/extxyz and as ASE and OVITO write it. A
// frame is the number of particles, a comment line, and one row for each particle. In plain XYZ a row is a species, x,
// y and z. In extended XYZ the comment line holds key=value pairs, which give the box and name the columns. Programs
// disagree on those names, so several are accepted for each quantity.
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "formats/counted_frames.hpp"
#include "formats/readers.hpp"
#include "formats/type_columns.hpp"

namespace carom {
namespace {

/// Returns the length of the word, quoted text or array with which `text` begins.
std::size_t length_of_item(std::string_view text) {
  const std::size_t kind = std::string_view("\"'{[").find(text.front());
  if (kind == std::string_view::npos) return std::min(text.find_first_of(" \t=", 1), text.size());
  const char closer = std::string_view("\"'}]")[kind];
  int depth = 1;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == closer) {
      if (--depth == 0) return at + 1;
    } else if (text[at] == text.front()) {
      ++depth;
    }
  }
  // The mark is never closed, so it is just an apostrophe or the like in a free comment.
  return 1;
}

/// The key=value pairs of a frame's comment line; other text in the line is ignored. The values are views into the
/// line, so they are valid only until the reader moves on.
class XyzComment {
 public:
  explicit XyzComment(const WordLines& lines) : lines_(lines) {
    std::string_view rest = trim(lines.line());
    const auto take = [&] {
      const std::string_view item = rest.substr(0, rest.empty() ? 0 : length_of_item(rest));
      rest = trim(rest.substr(item.size()));
      return item.size() > 1 && (item.front() == '"' || item.front() == '\'') ? item.substr(1, item.size() - 2) : item;
    };
    while (!rest.empty()) {
      const std::string key = to_lower(take());
      if (!rest.starts_with('=')) continue;
      rest = trim(rest.substr(1));
      values_[key] = take();
    }
  }

  /// Returns the value of `key`, which must be given in lower case.
  [[nodiscard]] std::optional<std::string_view> find(const std::string& key) const {
    const auto found = values_.find(key);
    return found != values_.end() ? std::optional(found->second) : std::nullopt;
  }

  /// Returns the entries of an array, or none if the key is absent. Their number must be one of `counts`.
  [[nodiscard]] std::vector<std::string_view> entries(std::string_view key,
                                                      std::initializer_list<std::size_t> counts) const {
    std::vector<std::string_view> words;
    const auto value = find(to_lower(key));
    if (!value) return words;
    split_words(*value, words, " \t,[]{}");
    if (std::ranges::count(counts, words.size()) == 0)
      lines_.refuse(fmt::format("{} has {} entries; give {}", key, words.size(), *counts.begin()));
    return words;
  }

 private:
  const WordLines& lines_;
  std::map<std::string, std::string_view> values_;
};

Boundary boundary_of_flag(const WordLines& lines, std::string_view word) {
  const std::string flag = to_lower(word);
  if (flag == "t" || flag == "true" || flag == "1") return Boundary::periodic;
  if (flag == "f" || flag == "false" || flag == "0") return Boundary::walls;
  lines.refuse(fmt::format("pbc has {}; use T or F", quote(word)));
}

void read_xyz_box(const WordLines& lines, const XyzComment& comment, StartFile& file) {
  // A lattice is a matrix or only its diagonal, in three dimensions or two.
  const std::vector<std::string_view> lattice = comment.entries("Lattice", {9, 4, 3, 2});
  const std::size_t axes = lattice.size() % 3 == 0 ? 3 : 2;
  std::array<Vec3, 3> edges{};
  for (std::size_t at = 0; at < lattice.size(); ++at)
    edges[lattice.size() > axes ? at / axes : at][at % axes] = lines.real(lattice[at]);
  file.set_box(edges, lines.place());
  std::ranges::transform(comment.entries("Origin", {3, 2}), file.origin.begin(),
                         [&](std::string_view word) { return lines.real(word); });

  const std::vector<std::string_view> flags = comment.entries("pbc", {3, 2, 1});
  if (!flags.empty()) file.boundary.emplace();
  for (std::size_t axis = 0; axis < 3 && !flags.empty(); ++axis)
    (*file.boundary)[axis] = boundary_of_flag(lines, flags[std::min(axis, flags.size() - 1)]);

  for (const char* key : {"dimensions", "dimension"}) {
    if (comment.find(key) == "2") file.dimensions = 2;
    if (comment.find(key) == "3") file.dimensions = 3;
  }
}

/// The layout of a row, from a text such as "species:S:1:pos:R:3", which gives each property's name, type and number of
/// columns. It remembers which properties were asked for, so that a note can list the others.
class XyzProperties {
 public:
  struct Property {
    std::string name;
    std::size_t first;
    std::size_t columns;
    bool is_used = false;
  };

  XyzProperties(const WordLines& lines, std::string_view text) : lines_(lines) {
    std::vector<std::string_view> parts;
    split_words(text, parts, ":");
    if (parts.size() % 3 != 0)
      lines.refuse(fmt::format("Properties is {}; write name:type:columns, as in species:S:1:pos:R:3", quote(text)));
    for (std::size_t at = 0; at < parts.size(); at += 3) {
      const double columns = lines.real(parts[at + 2]);
      if (!(columns >= 1 && columns <= 1e6))
        lines.refuse(fmt::format("the property {} has {} columns; give 1 or more", quote(parts[at]), columns));
      properties_.push_back({to_lower(parts[at]), width_, static_cast<std::size_t>(columns)});
      width_ += properties_.back().columns;
    }
  }

  [[nodiscard]] std::size_t width() const { return width_; }

  /// Returns the first of `names` that the file has, or null, and marks it as used. It must have from `least` to `most`
  /// columns.
  const Property* use(std::initializer_list<const char*> names, std::size_t least = 1, std::size_t most = 1) {
    for (const char* name : names) {
      const auto found = std::ranges::find(properties_, name, &Property::name);
      if (found == properties_.end()) continue;
      if (found->columns < least || found->columns > most)
        lines_.refuse(fmt::format("the property {} has {} columns; give {}", name, found->columns, most));
      found->is_used = true;
      return &*found;
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<std::string> unused() const {
    std::vector<std::string> names;
    for (const Property& property : properties_) {
      if (!property.is_used) names.push_back(property.name);
    }
    return names;
  }

 private:
  const WordLines& lines_;
  std::vector<Property> properties_;
  std::size_t width_ = 0;
};

/// Picks out the properties that Carom uses, and reads them from each row of a frame.
class XyzRows {
 public:
  XyzRows(const WordLines& lines, XyzProperties& properties, StartFile& file) {
    position_ = properties.use({"pos", "position", "positions"}, 2, 3);
    if (position_ == nullptr) lines.refuse("Properties has no positions; add pos:R:3");
    motion_ = properties.use({"velo", "vel", "velocity", "velocities"}, 2, 3);
    if (motion_ == nullptr) {
      motion_ = properties.use({"momenta", "momentum"}, 2, 3);
      file.has_momenta = motion_ != nullptr;
    }
    // Carom's exports hold the images under both names, and neither should be reported as ignored.
    for (const char* name : {"image", "map_shift"}) {
      if (const auto* image = properties.use({name}, 1, 3); image != nullptr && image->columns > 1) image_ = image;
    }
    spin_ = properties.use({"omega", "angular_velocity", "angular_velocities", "angularvelocity"}, 1, 3);
    if (spin_ != nullptr && spin_->columns == 2)
      lines.refuse(fmt::format("the property {} has 2 columns; give 3, or 1 for disks", spin_->name));
    file.has_scalar_spins = spin_ != nullptr && spin_->columns == 1;
    size_ = properties.use({"radius", "radii", "diameter", "diameters"});
    mass_ = properties.use({"mass", "masses"});
    id_ = properties.use({"id"}, 1, SIZE_MAX);
    using enum TypeColumns::Role;
    for (const auto& [name, role] :
         {std::pair("type_name", label), std::pair("species", element), std::pair("type", number),
          std::pair("element", element), std::pair("z", element)}) {
      if (const auto* property = properties.use({name})) types_.add(name, property->first, role);
    }
    file.has_z = position_->columns == 3;
    file.has_velocities = motion_ != nullptr;
    file.has_radii = size_ != nullptr;
    file.has_masses = mass_ != nullptr;
    if (image_ != nullptr) std::fill_n(file.has_images.begin(), image_->columns, true);
  }

  void read(const WordLines& row, Particle& particle) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto has_axis = [&](const auto* property) { return property != nullptr && axis < property->columns; };
      if (has_axis(position_)) particle.position[axis] = row.real_at(position_->first + axis);
      if (has_axis(motion_)) particle.velocity[axis] = row.real_at(motion_->first + axis);
      if (has_axis(image_)) particle.image[axis] = row.integer_at(image_->first + axis);
    }
    if (size_ != nullptr) particle.radius = row.real_at(size_->first) / (size_->name.starts_with("diameter") ? 2 : 1);
    if (mass_ != nullptr) particle.mass = row.real_at(mass_->first);
    types_.read(row.words());
  }

  [[nodiscard]] Vec3 spin_in(const WordLines& row) const {
    if (spin_ == nullptr) return {};
    if (spin_->columns == 1) return {0, 0, row.real_at(spin_->first)};
    return {row.real_at(spin_->first), row.real_at(spin_->first + 1), row.real_at(spin_->first + 2)};
  }

  [[nodiscard]] std::optional<std::int64_t> id_in(const WordLines& row) const {
    return id_ != nullptr ? whole_number_in(row.words()[id_->first]) : std::nullopt;
  }

  [[nodiscard]] const TypeColumns& types() const { return types_; }

 private:
  const XyzProperties::Property* position_ = nullptr;
  const XyzProperties::Property* motion_ = nullptr;
  const XyzProperties::Property* spin_ = nullptr;
  const XyzProperties::Property* image_ = nullptr;
  const XyzProperties::Property* size_ = nullptr;
  const XyzProperties::Property* mass_ = nullptr;
  const XyzProperties::Property* id_ = nullptr;
  TypeColumns types_;
};

/// Extended XYZ has the keys Time and step, and LAMMPS writes the comment "Atoms. Timestep: 100".
FrameStamp stamp_in_xyz_comment(const WordLines& lines) {
  const XyzComment comment(lines);
  const auto number = [&](const char* key) {
    const std::string_view value = comment.find(key).value_or("");
    return real_in(value.substr(0, value.find_last_not_of(",;") + 1));
  };
  FrameStamp stamp{number("time"), comment.find("step") ? number("step") : number("timestep")};
  const std::vector<std::string_view>& words = lines.words();
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (words[at - 1] == "Time:") stamp.time = real_in(words[at]);
    if (words[at - 1] == "Timestep:") stamp.step = real_in(words[at]);
  }
  return stamp;
}

TextIndex scan_xyz(WordLines& lines, std::size_t most_frames) {
  return scan_counted_frames(lines, most_frames, stamp_in_xyz_comment);
}

StartFile read_xyz_frame(WordLines& lines) {
  StartFile file;
  begin_counted_frame(lines, file);
  const std::string place = lines.place();
  const XyzComment comment(lines);
  read_xyz_box(lines, comment, file);
  const bool is_plain = !comment.find("properties");
  XyzProperties properties(lines, comment.find("properties").value_or("species:S:1:pos:R:3"));
  XyzRows rows(lines, properties, file);

  bool has_unnamed_columns = false;
  for (Particle& particle : file.particles) {
    lines.next("a particle");
    if (is_plain && lines.words().size() > properties.width()) {
      has_unnamed_columns = true;
    } else {
      lines.require_words(properties.width(), is_plain ? "a species, x, y and z" : "those that Properties names");
    }
    file.lines.push_back(lines.line_number());
    rows.read(lines, particle);
    file.set_spin(file.lines.size() - 1, rows.spin_in(lines));
    if (const auto id = rows.id_in(lines)) file.ids.push_back(*id);
  }
  if (file.ids.size() != file.particles.size()) file.ids.clear();
  rows.types().assign(file, place);
  file.leave_out(place, "the properties", properties.unused());
  if (has_unnamed_columns) {
    file.notes.push_back(place +
                         ": ignoring the columns after z, which have no names. To have them read, name them in this "
                         "line, as in Properties=species:S:1:pos:R:3:radius:R:1");
  }
  return file;
}

}  // namespace

TextFormat xyz_format() { return {scan_xyz, read_xyz_frame}; }

}  // namespace carom
