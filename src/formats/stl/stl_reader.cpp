#include "formats/stl/stl_reader.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/text/word_lines.hpp"

namespace carom {
namespace {

/// A binary file has 80 bytes of any kind and a count. Each triangle then has a normal and three corners in single
/// precision, and two spare bytes.
constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_triangle_bytes = 50;

[[noreturn]] void refuse_triangle_count(const std::string& name, std::size_t most) {
  throw InputError(fmt::format("{} has more than {} triangles; export a coarser mesh", name, most));
}

std::vector<Mesh::Triangle> read_binary_stl(std::ifstream& file, std::size_t count, const std::string& name) {
  std::vector<Mesh::Triangle> triangles(count);
  std::array<char, stl_triangle_bytes> record{};
  for (std::size_t index = 0; index < count; ++index) {
    if (!file.read(record.data(), record.size())) throw InputError(fmt::format("cannot read {} to its end", name));
    std::array<float, 12> numbers{};
    std::memcpy(numbers.data(), record.data(), sizeof(numbers));
    for (std::size_t at = 0; at < 9; ++at) {
      triangles[index][at / 3][at % 3] = numbers[3 + at];
      if (std::isfinite(numbers[3 + at])) continue;
      throw InputError(fmt::format("{}: triangle {}, counted from 0, has the coordinate {}; export the mesh again",
                                   name, index, numbers[3 + at]));
    }
  }
  return triangles;
}

/// Reads the text form word by word, since programs differ in where they break the lines.
class StlText {
 public:
  explicit StlText(const std::filesystem::path& path) : lines_(path) {}

  std::vector<Mesh::Triangle> read(std::size_t most) {
    std::vector<Mesh::Triangle> triangles;
    while (has_word()) {
      if (!takes("solid")) {
        lines_.refuse(fmt::format(R"(found {} where an STL file has "solid"; export the mesh as STL)",
                                  quote(lines_.words()[next_])));
      }
      skip_name();
      while (!takes("endsolid") && !takes("end")) {
        if (triangles.size() == most) refuse_triangle_count(lines_.name(), most);
        triangles.push_back(read_facet());
      }
      skip_name();
    }
    return triangles;
  }

 private:
  bool has_word() {
    if (next_ < lines_.words().size()) return true;
    next_ = 0;
    return lines_.next_with_words();
  }

  /// Returns the next word. `expected` says what that should be.
  std::string_view peek(std::string_view expected) {
    if (!has_word())
      lines_.refuse(fmt::format("the file is cut short; it should go on with {}. Export the mesh again", expected));
    return lines_.words()[next_];
  }

  bool takes(std::string_view keyword) {
    if (to_lower(peek(R"(more facets, or with "endsolid")")) != keyword) return false;
    ++next_;
    return true;
  }

  void require(std::string_view keyword) {
    if (takes(keyword)) return;
    const bool is_polygon = keyword == "endloop" && to_lower(peek("")) == "vertex";
    lines_.refuse(is_polygon ? "a facet has more than three corners; export the mesh as triangles"
                             : fmt::format("found {} where an STL file has {}; export the mesh again", quote(peek("")),
                                           quote(keyword)));
  }

  /// A name runs to the end of its line, unless the first facet follows on that line.
  void skip_name() {
    const std::vector<std::string_view>& words = lines_.words();
    const auto begins_facet = [&] {
      return next_ + 1 < words.size() && to_lower(words[next_]) == "facet" && to_lower(words[next_ + 1]) == "normal";
    };
    while (next_ < words.size() && !begins_facet()) ++next_;
  }

  Mesh::Triangle read_facet() {
    require("facet");
    // Triangles without an area often have a normal that is no number.
    for (int word = 0; word < 4 && to_lower(peek("a normal")) != "outer"; ++word) ++next_;
    require("outer");
    require("loop");
    Mesh::Triangle triangle{};
    for (Vec3& corner : triangle) {
      require("vertex");
      for (double& coordinate : corner) {
        coordinate = lines_.real(peek("a coordinate"));
        ++next_;
      }
    }
    require("endloop");
    require("endfacet");
    return triangle;
  }

  WordLines lines_;
  /// The index of the next word in the present line.
  std::size_t next_ = 0;
};

std::vector<Mesh::Triangle> read_either_stl(const std::filesystem::path& path, std::size_t most) {
  const std::string name = path.string();
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  std::array<char, stl_header_bytes> header{};
  if (error || !file.read(header.data(), header.size())) return StlText(path).read(most);

  // Binary files may begin with "solid" too. But their count has a zero byte, which text has only in UTF-16, and that
  // begins with a byte-order mark.
  std::uint32_t count = 0;
  std::memcpy(&count, &header[80], sizeof(count));
  const std::uintmax_t room = (size - stl_header_bytes) / stl_triangle_bytes;
  const std::string_view start(header.data(), 2);
  if (count != room && (header.back() != 0 || start == "\xff\xfe" || start == "\xfe\xff"))
    return StlText(path).read(most);
  if (count != room) {
    throw InputError(fmt::format("{} {}: as a binary STL file it announces {} triangles, and holds {}; export it again",
                                 name, count > room ? "is cut short" : "is broken", count, room));
  }
  if (count > most) refuse_triangle_count(name, most);
  return read_binary_stl(file, count, name);
}

}  // namespace

std::vector<Mesh::Triangle> read_stl(const std::filesystem::path& path, std::size_t most) {
  std::vector<Mesh::Triangle> triangles = read_either_stl(path, most);
  if (triangles.empty()) throw InputError(fmt::format("{} holds no triangles; export the mesh again", path.string()));
  return triangles;
}

}  // namespace carom
