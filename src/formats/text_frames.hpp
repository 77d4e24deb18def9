#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "formats/frame_source.hpp"
#include "formats/text/word_lines.hpp"

// A trajectory in a text file is gone through twice. The first pass only finds where the frames begin, since a frame's
// number may count from the end. The second reads the frames that are wanted. Every function throws InputError.
namespace carom {

/// What the first pass finds.
struct TextIndex {
  FrameIndex index;
  std::vector<std::size_t> first_lines;
};

/// The two passes of one format.
struct TextFormat {
  /// Goes through the file from its top, until it ends or has given `most_frames`.
  TextIndex (*scan)(WordLines& lines, std::size_t most_frames);
  /// Reads the frame on whose first line `lines` stands.
  StartFile (*read)(WordLines& lines);
};

/// Reads one frame, and no more of the file than it takes to find that. A negative `frame` counts from the end.
StartFile read_text_frame(const TextFormat& format, const std::filesystem::path& path, std::int64_t frame);

std::unique_ptr<FrameSource> open_text_frames(const TextFormat& format, const std::filesystem::path& path);

}  // namespace carom
