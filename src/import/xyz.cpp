// Extended XYZ, as ASE, QUIP and OVITO write it.
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "import/start_file.hpp"
#include "io/word_lines.hpp"

namespace carom {
namespace {

/// The pairs key=value of a comment line, with keys in lower case. A value may be in quotes or brackets.
std::map<std::string, std::string_view> read_pairs(std::string_view line) {
  std::map<std::string, std::string_view> pairs;
  const auto take = [&] {
    line = trim(line);
    const std::size_t bracket = line.empty() ? std::string_view::npos : std::string_view("\"'{[").find(line.front());
    const bool is_enclosed = bracket != std::string_view::npos;
    const std::string_view closer =
        line.starts_with("[[") ? "]]" : std::string_view("\"'}]").substr(is_enclosed ? bracket : 0, 1);
    std::size_t end = is_enclosed ? line.find(closer, 1) : line.find_first_of(" \t=", 1);
    while (is_enclosed && end != std::string_view::npos && line[end - 1] == '\\') end = line.find(closer, end + 1);
    end = std::min(end, line.size());
    const std::string_view word = line.substr(0, end).substr(is_enclosed ? 1 : 0);
    line = trim(line.substr(std::min(end + (is_enclosed ? closer.size() : 0), line.size())));
    return word;
  };
  while (!trim(line).empty()) {
    const std::string key = to_lower(take());
    if (!line.starts_with('=')) continue;
    line.remove_prefix(1);
    pairs[key] = take();
  }
  return pairs;
}

std::vector<std::string_view> entries_of(const WordLines& lines, std::string_view key, std::string_view value,
                                         std::size_t count) {
  std::vector<std::string_view> words;
  split_words(value, words, " \t,[]");
  if (words.size() != count) lines.refuse(fmt::format("{} has {} entries; give {}", key, words.size(), count));
  return words;
}

void read_xyz_box(const WordLines& lines, std::map<std::string, std::string_view>& pairs, StartFile& file) {
  if (pairs.contains("lattice")) {
    std::array<Vec3, 3> edges{};
    for (std::size_t at = 0; const std::string_view word : entries_of(lines, "Lattice", pairs["lattice"], 9)) {
      edges[at / 3][at % 3] = lines.real(word);
      ++at;
    }
    file.set_box(edges, lines.place());
  }
  if (pairs.contains("origin")) {
    std::ranges::transform(entries_of(lines, "Origin", pairs["origin"], 3), file.origin.begin(),
                           [&](std::string_view word) { return lines.real(word); });
  }
  if (!pairs.contains("pbc") || !file.size) return;
  std::ranges::transform(
      entries_of(lines, "pbc", pairs["pbc"], 3), file.boundary.emplace().begin(), [&](std::string_view word) {
        const std::string flag = to_lower(word);
        if (flag != "t" && flag != "true" && flag != "1" && flag != "f" && flag != "false" && flag != "0")
          lines.refuse(fmt::format("pbc has {}; use T or F", quote(word)));
        return flag.front() == 't' || flag == "1" ? Boundary::periodic : Boundary::walls;
      });
}

/// Where each property begins in a row.
class XyzColumns {
 public:
  XyzColumns(const WordLines& lines, std::string_view properties) : lines_(lines) {
    std::vector<std::string_view> parts;
    split_words(properties, parts, ":");
    if (parts.size() % 3 != 0) {
      lines.refuse(
          fmt::format("Properties is {}; write name:type:columns, as in species:S:1:pos:R:3", quote(properties)));
    }
    for (std::size_t at = 0; at < parts.size(); at += 3) {
      const double columns = lines.real(parts[at + 2]);
      if (!(columns >= 1 && columns <= 1e6))
        lines.refuse(fmt::format("the property {} has {} columns; give 1 or more", quote(parts[at]), columns));
      places_[to_lower(parts[at])] = {width_, static_cast<std::size_t>(columns)};
      width_ += static_cast<std::size_t>(columns);
    }
  }

  [[nodiscard]] std::size_t width() const { return width_; }

  [[nodiscard]] std::optional<std::size_t> find(std::initializer_list<const char*> names, std::size_t columns) const {
    for (const char* name : names) {
      const auto found = places_.find(name);
      if (found == places_.end()) continue;
      if (found->second.second != columns)
        lines_.refuse(fmt::format("the property {} has {} columns; give {}", name, found->second.second, columns));
      return found->second.first;
    }
    return std::nullopt;
  }

 private:
  const WordLines& lines_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> places_;
  std::size_t width_ = 0;
};

void read_xyz_frame(WordLines lines, StartFile& file) {
  const std::uint64_t count = lines.count_at(0);
  require_room_for(static_cast<double>(count), lines.place());
  lines.next("a comment");
  auto pairs = read_pairs(lines.line());
  read_xyz_box(lines, pairs, file);
  const bool is_plain = !pairs.contains("properties");
  const XyzColumns columns(lines, is_plain ? "species:S:1:pos:R:3" : pairs["properties"]);
  const auto position = columns.find({"pos", "position", "positions"}, 3);
  if (!position) lines.refuse("Properties has no positions; add pos:R:3");
  const auto species = columns.find({"type_name", "species", "type", "element", "z"}, 1);
  const auto velocity = columns.find({"velo", "vel", "velocity", "velocities"}, 3);
  const auto motion = velocity ? velocity : columns.find({"momenta", "momentum"}, 3);
  const auto radius = columns.find({"radius", "radii"}, 1);
  const auto size = radius ? radius : columns.find({"diameter", "diameters"}, 1);
  const auto mass = columns.find({"mass", "masses"}, 1);
  file.has_velocities = motion.has_value();
  file.has_momenta = motion && !velocity;
  file.has_radii = size.has_value();
  file.has_masses = mass.has_value();

  file.particles.resize(count);
  for (Particle& particle : file.particles) {
    lines.next("a particle");
    lines.require_words(columns.width(),
                        is_plain ? "a species, x, y and z. Name further columns with Properties= in the comment line"
                                 : "those that Properties names");
    file.lines.push_back(lines.line_number());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      particle.position[axis] = lines.real_at(*position + axis);
      if (motion) particle.velocity[axis] = lines.real_at(*motion + axis);
    }
    if (size) particle.radius = lines.real_at(*size) / (radius ? 1 : 2);
    if (mass) particle.mass = lines.real_at(*mass);
    if (species) particle.species = file.species_of(lines.words()[*species]);
  }
  const bool has_type_zero = std::ranges::count(file.species_labels, "0") > 0;
  file.first_type = has_type_zero ? 0 : 1;
}

}  // namespace

StartFile read_start_xyz(std::string_view text, const std::string& name, std::int64_t frame) {
  StartFile file;
  file.has_z = true;
  std::vector<WordLines> frames;
  for (WordLines lines(text, name); lines.next_with_words();) {
    lines.require_words(1, "the number of particles, which begins a frame");
    const WordLines first = lines;
    if (lines.skip(first.count_at(0) + 1)) {
      frames.push_back(first);
    } else if (frames.empty()) {
      first.refuse(fmt::format("the frame is to have {} particles, and the file ends at line {}; correct the count",
                               first.count_at(0), lines.line_number()));
    } else {
      file.notes.push_back(first.place() + ": ignoring the last frame, which is cut short");
    }
  }
  read_xyz_frame(frames[choose_frame(frame, frames.size(), name)], file);
  return file;
}

}  // namespace carom
