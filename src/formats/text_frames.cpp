#include "formats/text_frames.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "carom/core/error.hpp"

namespace carom {
namespace {

class TextFrames final : public FrameSource {
 public:
  TextFrames(const TextFormat& format, const std::filesystem::path& path, TextIndex found)
      : FrameSource(std::move(found.index)),
        format_(format),
        first_lines_(std::move(found.first_lines)),
        lines_(path) {}

  StartFile read(std::size_t frame) override {
    if (lines_.line_number() >= first_lines_[frame]) lines_ = WordLines(lines_.name());
    lines_.go_to(first_lines_[frame]);
    StartFile file = format_.read(lines_);
    file.is_foreign = true;
    return file;
  }

 private:
  TextFormat format_;
  std::vector<std::size_t> first_lines_;
  WordLines lines_;
};

TextIndex scan_text(const TextFormat& format, const std::filesystem::path& path, std::size_t most_frames) {
  WordLines lines(path);
  TextIndex found = format.scan(lines, most_frames);
  found.index.lacks_last_line_end = !lines.has_line_end() && found.index.notes.empty();
  return found;
}

/// A file that was cut within its last word has as many words as it should, so only reading the frame can tell.
void drop_unreadable_last_frame(const TextFormat& format, const std::filesystem::path& path, TextIndex& found) {
  WordLines lines(path);
  lines.go_to(found.first_lines.back());
  const std::string place = lines.place();
  try {
    format.read(lines);
  } catch (const InputError&) {
    FrameIndex& index = found.index;
    found.first_lines.pop_back();
    --index.frames;
    for (std::vector<double>* stamps : {&index.times, &index.steps})
      stamps->resize(std::min(stamps->size(), index.frames));
    index.lacks_last_line_end = false;
    index.notes.push_back(place + ": ignoring the last frame, which is cut short");
  }
}

}  // namespace

StartFile read_text_frame(const TextFormat& format, const std::filesystem::path& path, std::int64_t frame) {
  TextFrames frames(format, path, scan_text(format, path, frame < 0 ? SIZE_MAX : static_cast<std::size_t>(frame) + 1));
  const FrameIndex& index = frames.index();
  StartFile file = frames.read(choose_frame(frame, index.frames, path.string()));
  file.notes.insert(file.notes.begin(), index.notes.begin(), index.notes.end());
  return file;
}

std::unique_ptr<FrameSource> open_text_frames(const TextFormat& format, const std::filesystem::path& path) {
  TextIndex found = scan_text(format, path, SIZE_MAX);
  if (found.index.lacks_last_line_end && found.index.frames > 1) drop_unreadable_last_frame(format, path, found);
  return std::make_unique<TextFrames>(format, path, std::move(found));
}

}  // namespace carom
