// Recognises the format of a start file, and calls its reader. Binary formats are known by their first bytes, and text
// formats by their suffix or by keywords in their first 64 kB. Any other file is read as CSV.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <system_error>
#include <utility>
#include <variant>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/readers.hpp"
#include "formats/text/text_file.hpp"
#include "formats/text/words.hpp"
#include "results/hdf5/hdf5.hpp"

namespace carom {
namespace {

using namespace std::string_view_literals;

/// The reader of a format that holds a single frame.
using FrameReader = StartFile (*)(const std::filesystem::path&);

struct BinaryFormat {
  StartFile (*read)(const std::filesystem::path&, std::int64_t frame);
  std::unique_ptr<FrameSource> (*open)(const std::filesystem::path&);
};

using StartFormat = std::variant<FrameReader, BinaryFormat, TextFormat>;

class SingleFrame final : public FrameSource {
 public:
  explicit SingleFrame(std::filesystem::path path) : FrameSource({.frames = 1}), path_(std::move(path)) {}
  StartFile read(std::size_t /*frame*/) override { return read_start_file(path_, 0); }

 private:
  std::filesystem::path path_;
};

void refuse_compressed(std::string_view head, const std::string& name) {
  constexpr std::array unpackers{std::pair("\x1f\x8b"sv, "gunzip"), std::pair("BZh"sv, "bunzip2"),
                                 std::pair("\xfd\x37zXZ"sv, "unxz"), std::pair("\x28\xb5\x2f\xfd"sv, "unzstd")};
  for (const auto& [mark, program] : unpackers) {
    if (head.starts_with(mark))
      throw InputError(fmt::format("{} is compressed; unpack it with {}, and name the unpacked file", name, program));
  }
}

std::optional<StartFormat> binary_format_of(const std::filesystem::path& path, const std::string& suffix) {
  // This format has no signature, so its first bytes could happen to be those of any other.
  if (suffix == ".xyzd") return read_start_xyzd;
  const std::string name = path.string();
  std::string head(8, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  if (head == "\xdf\x65\xdf\x65\xdf\x65\xdf\x65") return BinaryFormat{read_start_gsd, open_gsd_frames};
  if (hdf5::is_hdf5(name)) return BinaryFormat{read_start_h5md, open_h5md_frames};
  if (to_lower(name).ends_with(".xml.bz2")) return read_dynamo_configuration;
  refuse_compressed(head, name);
  if (suffix == ".gsd" || suffix == ".h5md" || suffix == ".h5") {
    throw InputError(
        fmt::format("{} does not begin as a {} file does; it may be damaged, so write it again", name, suffix));
  }
  return std::nullopt;
}

std::optional<StartFormat> text_format_of(const std::filesystem::path& path, const std::string& suffix) {
  if (suffix == ".csv" || suffix == ".tsv") return std::nullopt;
  std::string text;
  for (TextStream stream(path); text.size() < 65536 && stream.append_to(text);) {
  }
  const std::string_view top = std::string_view(text).substr(std::min(text.find_first_not_of(" \t\n"), text.size()));
  const auto holds = [&](std::string_view word) { return top.find(word) != std::string_view::npos; };
  const bool begins_with_count = integer_in(trim(top.substr(0, top.find('\n')))).has_value();

  if (top.starts_with("ITEM:")) return lammps_dump_format();
  if (suffix == ".xml" || holds("<DynamOconfig")) return read_dynamo_configuration;
  if (suffix == ".sph" && !holds("xlo")) return sph_format();
  if (suffix.ends_with("xyz") || (begins_with_count && (holds("Properties") || holds("Lattice")))) return xyz_format();
  if (holds("xlo") || holds("bvec") || suffix == ".data" || suffix == ".lmp") return read_lammps_data;
  return std::nullopt;
}

/// Returns nothing for CSV.
std::optional<StartFormat> foreign_format_of(const std::filesystem::path& path) {
  // A pipe can be read only once, so it cannot be inspected first, and is read as CSV.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return std::nullopt;
  const std::string suffix = to_lower(path.extension().string());
  const std::optional<StartFormat> binary = binary_format_of(path, suffix);
  return binary ? binary : text_format_of(path, suffix);
}

StartFile read_frame_as(const StartFormat& format, const std::filesystem::path& path, std::int64_t frame) {
  if (const auto* text = std::get_if<TextFormat>(&format)) return read_text_frame(*text, path, frame);
  if (const auto* binary = std::get_if<BinaryFormat>(&format)) return binary->read(path, frame);
  choose_frame(frame, 1, path.string());
  return std::get<FrameReader>(format)(path);
}

std::unique_ptr<FrameSource> open_frames_as(const StartFormat& format, const std::filesystem::path& path) {
  if (const auto* text = std::get_if<TextFormat>(&format)) return open_text_frames(*text, path);
  if (const auto* binary = std::get_if<BinaryFormat>(&format)) return binary->open(path);
  return std::make_unique<SingleFrame>(path);
}

/// Of a tilted box, the analyses need more than other formats say: the flow that goes with it.
class UntiltedFrames final : public FrameSource {
 public:
  explicit UntiltedFrames(std::unique_ptr<FrameSource> source)
      : FrameSource(source->index()), source_(std::move(source)) {}

  StartFile read(std::size_t frame) override {
    StartFile file = source_->read(frame);
    file.refuse_foreign_tilt("if it is an export of a sheared run, analyse that run's own result");
    return file;
  }

 private:
  std::unique_ptr<FrameSource> source_;
};

}  // namespace

StartFile read_start_file(const std::filesystem::path& path, std::int64_t frame) {
  const std::optional<StartFormat> foreign = foreign_format_of(path);
  StartFile file = read_frame_as(foreign.value_or(read_start_csv), path, frame);
  file.is_foreign = foreign.has_value();
  return file;
}

std::unique_ptr<FrameSource> open_frames(const std::filesystem::path& path) {
  std::unique_ptr<FrameSource> source = open_frames_as(foreign_format_of(path).value_or(read_start_csv), path);
  choose_frame(0, source->index().frames, path.string());
  return std::make_unique<UntiltedFrames>(std::move(source));
}

}  // namespace carom
