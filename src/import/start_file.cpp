#include "import/start_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <fstream>
#include <system_error>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "io/text_file.hpp"
#include "particles/geometry.hpp"

namespace carom {
namespace {

std::optional<StartFile> read_if_recognised(const std::filesystem::path& path, std::int64_t frame) {
  const std::string name = path.string();
  std::ifstream stream(path, std::ios::binary);
  std::string head(8, '\0');
  stream.read(head.data(), std::ssize(head));
  if (head == "\x89HDF\r\n\x1a\n") return read_start_h5md(path, frame);
  if (head == "\xdf\x65\xdf\x65\xdf\x65\xdf\x65") return read_start_gsd(stream, name, frame);
  if (head.starts_with("\x1f\x8b")) throw InputError(fmt::format("{} is compressed; unpack it with gunzip", name));

  const std::string suffix = to_lower(path.extension().string());
  if (suffix == ".gsd" || suffix == ".h5md" || suffix == ".h5") {
    throw InputError(fmt::format("{} does not begin as a {} file does; it may be damaged", name, suffix));
  }
  if (suffix == ".csv" || suffix == ".tsv") return std::nullopt;
  const std::string text = read_text_file(path, static_cast<std::uintmax_t>(available_memory() / 2));
  const std::string_view top = trim(std::string_view(text).substr(0, 65536));
  const std::string_view first_line = trim(top.substr(0, top.find('\n')));
  if (top.starts_with("ITEM:")) return read_lammps_dump(text, name, frame);
  if (suffix.ends_with("xyz") ||
      (!first_line.empty() && first_line.find_first_not_of("0123456789") == std::string_view::npos &&
       top.find("Properties=") != std::string_view::npos)) {
    return read_start_xyz(text, name, frame);
  }
  if (top.find("xlo") == std::string_view::npos && suffix != ".data" && suffix != ".lmp") return std::nullopt;
  choose_frame(frame, 1, name);
  return read_lammps_data(text, name);
}

}  // namespace

std::string StartFile::place(const std::string& name, std::size_t row) const {
  return lines.empty() ? fmt::format("{}, particle {}", name, row) : fmt::format("{}:{}", name, lines[row]);
}

std::int32_t StartFile::species_of(std::string_view label) {
  if (const auto known = species_indices_.find(label); known != species_indices_.end()) return known->second;
  species_labels.emplace_back(label);
  return species_indices_.emplace(label, static_cast<std::int32_t>(species_labels.size() - 1)).first->second;
}

void StartFile::set_box(const std::array<Vec3, 3>& edges, const std::string& place) {
  size = {edges[0][0], edges[1][1], edges[2][2]};
  for (int edge = 0; edge < 3; ++edge) {
    for (int axis = 0; axis < 3; ++axis) {
      // A right angle that has been through a cosine in single precision is a little off.
      if (axis == edge || std::abs(edges[edge][axis]) <= 1e-6 * std::abs(edges[edge][edge])) continue;
      throw InputError(
          fmt::format("{}: the box is skewed (triclinic): its {} edge has the part {} along {}. Carom's box is a "
                      "cuboid; convert the file to an orthogonal cell",
                      place, axis_names[edge], edges[edge][axis], axis_names[axis]));
    }
  }
  if (size == Vec3{}) size.reset();
}

std::size_t choose_frame(std::int64_t frame, std::size_t frames, const std::string& name) {
  const auto count = static_cast<std::int64_t>(frames);
  if (count == 0) throw InputError(fmt::format("{} holds no whole frame; name a file with particles", name));
  if (frame >= -count && frame < count) return static_cast<std::size_t>(frame < 0 ? frame + count : frame);
  throw InputError(fmt::format("start.frame is {}, and {} has {} frame{}; use 0 to {}, or -1 for the last", frame, name,
                               count, count == 1 ? "" : "s", count - 1));
}

void require_room_for(double particles, const std::string& place) {
  if (particles > max_particles) {
    throw InputError(
        fmt::format("{}: there are {:.0f} particles, and the limit is {}", place, particles, max_particles));
  }
  // Asking the system takes longer than reading a small file.
  if (particles > 1e5) {
    require_memory(2 * sizeof(Particle) * particles, fmt::format("{}: {:.0f} particles need", place, particles),
                   "use fewer");
  }
}

StartFile read_start_file(const std::filesystem::path& path, std::int64_t frame) {
  // A pipe can be read only once.
  if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
    if (std::optional<StartFile> file = read_if_recognised(path, frame)) {
      file->is_foreign = true;
      return std::move(*file);
    }
  }
  choose_frame(frame, 1, path.string());
  return read_start_csv(path);
}

}  // namespace carom
