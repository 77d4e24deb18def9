#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "formats/frame_source.hpp"
#include "formats/start_file.hpp"
#include "formats/text_frames.hpp"

// There is one reader for each format of docs/start-files.md, and read_start_file() chooses among them. Each reader
// throws InputError. A negative `frame` counts from the end.
namespace carom {

StartFile read_start_csv(const std::filesystem::path& path);
StartFile read_start_h5md(const std::filesystem::path& path, std::int64_t frame);
StartFile read_start_gsd(const std::filesystem::path& path, std::int64_t frame);
StartFile read_start_xyzd(const std::filesystem::path& path);
StartFile read_lammps_data(const std::filesystem::path& path);
/// The file may be plain XML, or compressed with bzip2, as DynamO writes it by default.
StartFile read_dynamo_configuration(const std::filesystem::path& path);

/// A binary format that holds many frames also opens them as a series.
std::unique_ptr<FrameSource> open_h5md_frames(const std::filesystem::path& path);
std::unique_ptr<FrameSource> open_gsd_frames(const std::filesystem::path& path);

/// A text format that holds many frames gives its two passes, which serve starts and series alike.
TextFormat xyz_format();
TextFormat sph_format();
TextFormat lammps_dump_format();

}  // namespace carom
