#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <span>
#include <string>

#include "export/sink.hpp"
#include "io/result_table.hpp"
#include "io/trajectory.hpp"

// Other programs' formats, which docs/other-tools.md describes. Each function closes its sink.
namespace carom {

/// Frames that all have positions.
struct ChosenFrames {
  const Trajectory& trajectory;
  std::span<const std::size_t> numbers;
  /// Where the file will be.
  std::filesystem::path folder;

  [[nodiscard]] bool have(const std::string& field) const {
    return std::ranges::all_of(numbers, [&](std::size_t frame) { return trajectory.has(field, frame); });
  }
};

void write_xyz(const ChosenFrames& frames, Sink& sink);
void write_lammps_dump(const ChosenFrames& frames, Sink& sink);
void write_gsd(const ChosenFrames& frames, Sink& sink);
/// Throws InputError if the sidecar could not point to the frames.
void write_xdmf(const ChosenFrames& frames, Sink& sink);

/// `frames` picks among the table's, if it has any. Returns the number of rows.
std::uint64_t write_csv(ResultTable& table, std::span<const std::size_t> frames, Sink& sink);

}  // namespace carom
