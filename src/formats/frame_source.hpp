#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/start_file.hpp"

// The functions here report a faulty file by throwing InputError.
namespace carom {

/// What is known about a trajectory before any of its particles are read. It takes a few numbers for each frame.
struct FrameIndex {
  /// The number of whole frames.
  std::size_t frames = 0;
  /// The frames' times and step numbers. A list is of use only if it has an entry for every frame.
  std::vector<double> times;
  std::vector<double> steps;
  /// Whether a text file ends without a line end, so that its last number may have lost digits.
  bool lacks_last_line_end = false;
  /// Remarks on the file as a whole, such as that its last frame is cut short.
  std::vector<std::string> notes;

  /// Only a result of Carom has these two: its scenario as TOML, and the stage of each frame.
  std::string config;
  std::vector<std::int64_t> stages;
  /// Such a result also has its bonds, its obstacles, and for each stage their roles, the shear rate, the walls and the
  /// sources. The conditions are empty if matter flows in no stage.
  std::vector<Obstacle> obstacles;
  std::vector<Conditions> conditions;
  std::vector<Bond> bonds;
  /// The number of particles in each frame, if sinks or sources can change it.
  std::vector<std::size_t> sizes;

  void add_frame(std::optional<double> time, std::optional<double> step);
};

/// A trajectory of any format that is open for reading, one frame at a time.
class FrameSource {
 public:
  explicit FrameSource(FrameIndex index) : index_(std::move(index)) {}
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  virtual ~FrameSource() = default;

  [[nodiscard]] const FrameIndex& index() const { return index_; }

  /// Ask for frames in rising order, since a text file can go back only by beginning again at its top.
  virtual StartFile read(std::size_t frame) = 0;

 private:
  FrameIndex index_;
};

/// Opens a file of any format that read_start_file() reads. It has at least one frame.
std::unique_ptr<FrameSource> open_frames(const std::filesystem::path& path);

}  // namespace carom
