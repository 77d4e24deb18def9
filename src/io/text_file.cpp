#include "io/text_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <fstream>
#include <string_view>
#include <system_error>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {
namespace {

std::string read_bytes(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  const auto refuse_size = [&](const std::string& size) {
    throw InputError(
        fmt::format("{} is {}; the limit is {}", path.string(), size, format_bytes(static_cast<double>(most_bytes))));
  };
  std::error_code error;
  if (std::filesystem::is_directory(path, error))
    throw InputError(fmt::format("{} is a folder; name a file", path.string()));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(errno)));

  std::string bytes;
  if (const std::uintmax_t size = std::filesystem::file_size(path, error); !error) {
    if (size > most_bytes) refuse_size(format_bytes(static_cast<double>(size)));
    bytes.reserve(size);
  }
  // Piece by piece, since a pipe has no size.
  std::array<char, 65536> piece{};
  while (file.read(piece.data(), piece.size()) || file.gcount() > 0) {
    bytes.append(piece.data(), static_cast<std::size_t>(file.gcount()));
    if (bytes.size() > most_bytes) refuse_size("too long");
  }
  if (file.bad()) throw InputError(fmt::format("cannot read {} to its end", path.string()));
  return bytes;
}

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  unsigned following = 1;
  if (code >= 0x800) following = code < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xff80U >> following | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80U | (code >> (6 * following) & 0x3fU));
}

std::string from_utf16(std::string_view bytes, bool little_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return little_endian ? second << 8U | first : first << 8U | second;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >= 0xd800 && code < 0xdc00 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code - 0xd800) << 10U | (unit(at) & 0x3ffU));
    }
    append_utf8(text, code);
  }
  return text;
}

bool is_utf8(std::string_view bytes) {
  int awaited = 0;
  for (const char byte : bytes) {
    const int leading_ones = std::countl_one(static_cast<unsigned char>(byte));
    if ((leading_ones == 1) != (awaited > 0) || leading_ones > 4) return false;
    awaited = leading_ones == 1 ? awaited - 1 : std::max(leading_ones - 1, 0);
  }
  return awaited == 0;
}

std::string to_utf8(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    return from_utf16(std::string_view(bytes).substr(2), bytes.front() == '\xff');
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
  if (is_utf8(bytes)) return bytes;
  std::string text;
  for (const char byte : bytes) append_utf8(text, static_cast<unsigned char>(byte));
  return text;
}

}  // namespace

std::string read_text_file(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  std::string text = to_utf8(read_bytes(path, most_bytes));
  if (text.ends_with('\x1a')) text.pop_back();  // DOS marks the end so.
  if (text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is not a text file; save it as plain text, in UTF-8", path.string()));
  }
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\r' && at + 1 < text.size() && text[at + 1] == '\n') continue;
    text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

}  // namespace carom
