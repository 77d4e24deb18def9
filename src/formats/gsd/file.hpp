#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/gsd/layout.hpp"

namespace carom {

/// A GSD file of the schema "hoomd" that is open for reading. It holds the index and the chunks' names, and reads a
/// chunk only when asked, so one frame of a long trajectory costs little. A frame that lacks a chunk takes the first
/// frame's, as the schema prescribes. Every offset is checked against the file's size, and faults throw InputError.
class GsdFile {
 public:
  /// `name` is the file's path.
  explicit GsdFile(const std::string& name);

  /// The number of whole frames, and whether a further one was cut short.
  [[nodiscard]] std::size_t frames() const;
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

  /// Whether any frame after the first has a chunk of this name of its own.
  [[nodiscard]] bool renews(std::string_view name) const;

  /// Returns a chunk's values, row by row, or none if the chunk is absent. The chunk must have the given shape.
  [[nodiscard]] std::vector<double> numbers(std::string_view name, std::uint64_t frame, std::uint64_t rows,
                                            std::uint32_t columns) const;
  [[nodiscard]] double scalar(std::string_view name, std::uint64_t frame, double otherwise) const;

  /// Returns the rows of a chunk that holds one text in each row, or none if the chunk is absent.
  [[nodiscard]] std::vector<std::string> texts(std::string_view name, std::uint64_t frame) const;

  /// Throws InputError, which calls the file damaged.
  [[noreturn]] void refuse(std::string_view fault) const;

 private:
  void drop_cut_frames();

  /// Returns null if the chunk is absent. The first frame's chunk stands in only if it has the right number of `rows`.
  [[nodiscard]] const GsdEntry* find(std::string_view name, std::uint64_t frame,
                                     std::optional<std::uint64_t> rows) const;

  template <class Element>
  [[nodiscard]] std::vector<Element> read(std::uint64_t place, std::uint64_t count) const;

  /// Reads a chunk as the template argument that `type` picks, counting from 1 as GSD's type codes do.
  template <class Stored, class... Later>
  [[nodiscard]] std::vector<double> converted(const GsdEntry& entry, int type) const;

  mutable std::ifstream stream_;
  std::string name_;
  std::uint64_t size_ = 0;
  bool is_cut_short_ = false;
  /// They are in the order of their frames.
  std::vector<GsdEntry> entries_;
  std::vector<std::string> names_;
};

}  // namespace carom
