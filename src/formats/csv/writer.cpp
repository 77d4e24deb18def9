// Writes CSV as in RFC 4180, in UTF-8: either one of a result's tables, or one frame with the columns that a start file
// has. Numbers have all the digits needed to read back the same bits. CSV cannot hold the box, so a note gives it.
#include <fmt/ranges.h>

#include <cmath>
#include <variant>

#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

/// Writes one cell, of any type that a table may hold. NaN becomes an empty cell, and text is quoted where it must be.
struct CsvField {
  Sink& sink;

  void operator()(double number) const {
    if (!std::isnan(number)) sink.print("{}", number);
  }
  void operator()(std::integral auto number) const { sink.print("{}", number); }

  void operator()(std::string_view text) const {
    // A leading apostrophe keeps a spreadsheet from taking the text for a formula.
    const bool needs_guard = is_like_formula(text);
    // Some spreadsheets split at semicolons and tabs too.
    if (!needs_guard && text.find_first_of("\",;\t\r\n") == std::string_view::npos) {
      sink.write(text);
      return;
    }
    sink.write(needs_guard ? "\"'" : "\"");
    for (const char& letter : text) sink.write(letter == '"' ? "\"\"" : std::string_view(&letter, 1));
    sink.write("\"");
  }
};

std::string note_on_lost_box(const ChosenFrames& frames) {
  const Box box = frames.trajectory.box(frames.numbers.front());
  const Vec3 size = frames.trajectory.bounds(frames.numbers.front()).size();
  const std::string sides =
      fmt::format("[{}]", fmt::join(std::span(size).first(static_cast<std::size_t>(box.dimensions)), ", "));
  if (box.tilt == 0) {
    return fmt::format("a CSV file cannot hold the box; to start from it, set box.size = {} and box.boundary = {}",
                       sides, frames.boundary_as_toml());
  }
  return fmt::format(
      "a CSV file cannot hold the box, which has the size {} and the tilt {}; no key sets a tilt, so to go on from "
      "this frame, name the result itself as start.file",
      sides, box.tilt);
}

}  // namespace

std::uint64_t write_csv(ResultTable& table, std::span<const std::size_t> frames, Sink& sink) {
  const auto write_line = [&](const auto& cell_in) {
    for (std::size_t column = 0; column < table.columns().size(); ++column) {
      if (column > 0) sink.write(",");
      std::visit(CsvField{sink}, cell_in(column));
    }
    sink.write("\n");
  };
  write_line([&](std::size_t column) { return TableColumn::Cell(table.columns()[column].name()); });

  std::uint64_t written = 0;
  const auto write_row = [&](std::uint64_t row) {
    write_line([&](std::size_t column) { return table.cell(row, column); });
    ++written;
  };
  for (std::uint64_t first = 0; first < table.rows(); first += std::max<std::uint64_t>(table.frames(), 1)) {
    if (table.frames() == 0) write_row(first);
    for (const std::size_t frame : frames) write_row(first + frame);
  }
  sink.close();
  return written;
}

void write_start_csv(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  const auto axes = static_cast<std::size_t>(trajectory.box().dimensions);
  const auto along_axes = [&](const auto& values) {
    return fmt::format("{}", fmt::join(std::span(values).first(axes), ","));
  };
  const std::size_t frame = frames.numbers.front();
  const Bounds bounds = trajectory.bounds(frame);
  frames.notes.push_back(note_on_lost_box(frames));
  if (std::ranges::any_of(trajectory.species_names(), [](const std::string& name) { return trim(name) != name; }))
    frames.notes.emplace_back("as a start, a CSV file loses the spaces before and after a species' name");

  const bool has_velocity = frames.have("velocity");
  const bool has_image = frames.have("image");
  const bool has_spin = frames.offer_spins();
  // A disk turns about z alone.
  const auto about_axes = [&](const auto& values) {
    return fmt::format("{}", fmt::join(std::span(values).last(axes == 2 ? 1 : 3), ","));
  };
  sink.write(along_axes(std::array{"x", "y", "z"}));
  if (has_velocity) sink.print(",{}", along_axes(std::array{"vx", "vy", "vz"}));
  if (has_spin) sink.print(",{}", about_axes(std::array{"wx", "wy", "wz"}));
  if (has_image) sink.print(",{}", along_axes(std::array{"ix", "iy", "iz"}));
  sink.print(",radius,mass,species{}\n", trajectory.changes_number() ? ",id" : "");
  const std::vector<std::int32_t> ids = trajectory.ids(frame);
  trajectory.for_particles_with_spins(frame, [&](std::size_t row, const Particle& particle, const Vec3& spin) {
    sink.write(along_axes(particle.position - bounds.low));
    if (has_velocity) sink.print(",{}", along_axes(particle.velocity));
    if (has_spin) sink.print(",{}", about_axes(spin));
    if (has_image) sink.print(",{}", along_axes(particle.image));
    sink.print(",{},{},", particle.radius, particle.mass);
    CsvField{sink}(std::string_view(trajectory.species_names()[particle.species]));
    if (trajectory.changes_number()) sink.print(",{}", ids[row]);
    sink.write("\n");
  });
  sink.close();
}

}  // namespace carom
