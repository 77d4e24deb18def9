#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace carom {

/// A text file as UTF-8 with "\n" line ends, however it was saved: with a byte-order mark, as UTF-16 or Latin-1, or
/// with Windows or old Macintosh line ends. Throws InputError if it cannot be read or is over `most_bytes` long.
std::string read_text_file(const std::filesystem::path& path, std::uintmax_t most_bytes);

}  // namespace carom
