#pragma once

#include <cstddef>
#include <optional>

#include "formats/start_file.hpp"
#include "formats/text/word_lines.hpp"
#include "formats/text_frames.hpp"

// In XYZ and .sph files, a frame is a line with the number of particles, a second line, and then one line for each
// particle. The functions here throw InputError.
namespace carom {

struct FrameStamp {
  std::optional<double> time;
  std::optional<double> step;
};

/// Finds where the frames begin. `stamp_in` is shown each frame's second line. A last frame that is cut short is left
/// out, with a note.
TextIndex scan_counted_frames(WordLines& lines, std::size_t most_frames, FrameStamp (*stamp_in)(const WordLines&));

/// Moves from a frame's first line to its second, and resizes `file.particles` to the frame's count.
void begin_counted_frame(WordLines& lines, StartFile& file);

}  // namespace carom
