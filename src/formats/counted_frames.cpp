#include "formats/counted_frames.hpp"

#include <fmt/format.h>

#include "carom/core/error.hpp"

namespace carom {
namespace {

std::uint64_t particles_in_frame(const WordLines& lines) {
  lines.require_words(1, "the number of particles, which begins a frame. Check the count of the frame before");
  // Some writers of .sph files put an ampersand before it.
  const auto marked = lines.words()[0].starts_with('&') ? integer_in(lines.words()[0].substr(1)) : std::nullopt;
  return marked >= 0 ? static_cast<std::uint64_t>(*marked) : lines.count_at(0);
}

/// Moves from a frame's second line to its last. Returns false if the file ends first, or in the middle of a row.
bool pass_counted_rows(WordLines& lines, std::uint64_t particles) {
  if (particles == 0) return true;
  if (!lines.skip(1)) return false;
  const std::size_t width = lines.words().size();
  return particles == 1 || (lines.skip(particles - 1) && (lines.has_line_end() || lines.words().size() >= width));
}

}  // namespace

TextIndex scan_counted_frames(WordLines& lines, std::size_t most_frames, FrameStamp (*stamp_in)(const WordLines&)) {
  TextIndex found;
  while (found.index.frames < most_frames && lines.next_with_words()) {
    if (lines.words()[0].starts_with('#')) continue;
    const std::size_t first_line = lines.line_number();
    const std::string place = lines.place();
    const std::uint64_t particles = particles_in_frame(lines);
    const std::optional<FrameStamp> stamp = lines.skip(1) ? std::optional(stamp_in(lines)) : std::nullopt;
    if (stamp && pass_counted_rows(lines, particles)) {
      found.first_lines.push_back(first_line);
      found.index.add_frame(stamp->time, stamp->step);
    } else if (found.first_lines.empty()) {
      throw InputError(
          fmt::format("{}: the frame is to have {} particles, and the file ends in line {}; correct the count", place,
                      particles, lines.line_number()));
    } else {
      found.index.notes.push_back(place + ": ignoring the last frame, which is cut short");
    }
  }
  return found;
}

void begin_counted_frame(WordLines& lines, StartFile& file) {
  const std::uint64_t particles = particles_in_frame(lines);
  require_room_for(static_cast<double>(particles), lines.place());
  file.particles.resize(particles);
  lines.next("the frame's second line");
}

}  // namespace carom
