// Writes GSD 2, the binary trajectory format of HOOMD-blue, with the schema "hoomd" 1.4, as described under "HOOMD
// Schema" in https://gsd.readthedocs.io. The schema stores single precision, in a periodic box that is centred on the
// origin. The time and the walls, for which it has no place, go into chunks under log/.
#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <vector>

#include "core/vector_math.hpp"
#include "formats/file_bonds.hpp"
#include "formats/gsd/layout.hpp"
#include "formats/writers.hpp"

namespace carom {
namespace {

/// Lays out the chunks of a GSD file. The data go first, and the names and the index after them, so that the file can
/// be written from front to back. Only the header is filled in afterwards.
class GsdWriter {
 public:
  /// These are GSD's codes for the types of numbers.
  enum Type : std::uint8_t { uint8 = 1, uint32 = 3, uint64 = 4, int8 = 5, int32 = 7, float32 = 9, float64 = 10 };

  explicit GsdWriter(Sink& sink) : sink_(sink) { sink.write(std::string(header_bytes, '\0')); }

  /// Enters a chunk in the index. The caller must then write its values to the sink.
  void begin_chunk(const std::string& name, Type type, std::uint64_t rows, std::uint32_t columns = 1) {
    const auto id = static_cast<std::uint16_t>(std::ranges::find(names_, name) - names_.begin());
    if (id == names_.size()) names_.push_back(name);
    entries_.push_back({frame_, rows, sink_.size(), columns, id, type, 0});
  }

  template <class Values>
  void write_chunk(const std::string& name, Type type, const Values& values, std::uint64_t rows = 1) {
    begin_chunk(name, type, rows);
    sink_.write_bytes_of(values);
  }

  void end_frame() { ++frame_; }

  void close() {
    GsdHeader header{.magic = 0x65DF65DF65DF65DF,
                     .schema_version = 0x10004,
                     .version = 0x20000,
                     .application = {"Carom"},
                     .schema = {"hoomd"}};
    std::string names;
    for (const std::string& name : names_) names.append(name).push_back('\0');
    header.name_entries = names.size() / 64 + 1;
    names.resize(64 * header.name_entries);
    sink_.write(std::string(8 - sink_.size() % 8, '\0'));  // Readers map the index, so it must be aligned.
    header.names_place = sink_.size();
    sink_.write(names);

    std::ranges::sort(entries_, {}, [](const GsdEntry& entry) { return std::pair(entry.frame, entry.name); });
    entries_.emplace_back();
    header.index_place = sink_.size();
    header.index_entries = entries_.size();
    for (const GsdEntry& entry : entries_) sink_.write_bytes_of(entry);
    sink_.close({reinterpret_cast<const char*>(&header), sizeof header});
  }

 private:
  static constexpr std::size_t header_bytes = 256;

  Sink& sink_;
  std::uint64_t frame_ = 0;
  std::vector<std::string> names_;
  std::vector<GsdEntry> entries_;
};

using Floats = std::array<float, 3>;

Floats in_single_precision(const Vec3& vector) {
  return {static_cast<float>(vector[0]), static_cast<float>(vector[1]), static_cast<float>(vector[2])};
}

void write_gsd_count(const Trajectory& trajectory, std::size_t frame, GsdWriter& gsd) {
  gsd.write_chunk("particles/N", GsdWriter::uint32, static_cast<std::uint32_t>(trajectory.size(frame)));
}

void write_gsd_names(const std::string& chunk, const std::vector<std::string>& names, GsdWriter& gsd, Sink& sink) {
  std::size_t width = 1;
  for (const std::string& name : names) width = std::max(width, name.size() + 1);
  gsd.begin_chunk(chunk, GsdWriter::int8, names.size(), static_cast<std::uint32_t>(width));
  for (const std::string& name : names) sink.write(name + std::string(width - name.size(), '\0'));
}

void write_gsd_constants(const Trajectory& trajectory, std::size_t frame, GsdWriter& gsd, Sink& sink) {
  gsd.write_chunk("configuration/dimensions", GsdWriter::uint8, static_cast<std::uint8_t>(trajectory.box().dimensions));
  std::array<std::uint8_t, 3> is_periodic{};
  std::ranges::transform(trajectory.box().boundary, is_periodic.begin(),
                         [](Boundary kind) { return kind == Boundary::periodic; });
  gsd.write_chunk(gsd_periodic_chunk, GsdWriter::uint8, is_periodic, 3);
  write_gsd_count(trajectory, frame, gsd);
  write_gsd_names("particles/types", trajectory.species_names(), gsd, sink);

  const FileBonds bonds = typed_bonds(trajectory.bonds());
  if (bonds.rows.empty()) return;
  std::vector<std::string> types(bonds.types.size());
  std::ranges::transform(bonds.types, types.begin(), &FileBonds::Type::name);
  gsd.write_chunk("bonds/N", GsdWriter::uint32, static_cast<std::uint32_t>(bonds.rows.size()));
  write_gsd_names("bonds/types", types, gsd, sink);
  gsd.begin_chunk("bonds/typeid", GsdWriter::uint32, bonds.rows.size());
  for (const FileBonds::Row& row : bonds.rows) sink.write_bytes_of(row.type);
  gsd.begin_chunk("bonds/group", GsdWriter::uint32, bonds.rows.size(), 2);
  for (const FileBonds::Row& row : bonds.rows) sink.write_bytes_of(std::array{row.first, row.second});
}

/// A frame's box as GSD has it: centred on the origin, in single precision, and of height 0 for disks.
class CentredBox {
 public:
  CentredBox(const Bounds& bounds, const Box& box) : box_(box), low_(bounds.low), size_(bounds.size()) {
    if (box.dimensions == 2) size_[2] = 0;
    sides_ = in_single_precision(size_);
  }

  /// The sides, and then the tilts xy, xz and yz, each for a unit of height.
  [[nodiscard]] std::array<Floats, 2> numbers() const { return {sides_, {static_cast<float>(box_.tilt / size_[1])}}; }

  [[nodiscard]] std::array<std::int32_t, 3> image_of(const Particle& particle) const { return in_cell(particle).image; }

  /// GSD's box excludes its upper sides, so a position that rounds to one of them is moved just inside.
  [[nodiscard]] Floats position_of(const Particle& particle) const {
    Floats position = in_single_precision(in_cell(particle).position - low_ - size_ * 0.5);
    for (int axis = box_.tilt == 0 ? 0 : 1; axis < 3; ++axis)
      position[axis] = std::min(position[axis], std::nextafter(sides_[axis] / 2, 0.0F));
    return position;
  }

 private:
  [[nodiscard]] Particle in_cell(const Particle& particle) const {
    return in_leaning_cell(particle, box_, size_[1] / 2);
  }

  Box box_;
  Vec3 low_;
  Vec3 size_;
  Floats sides_{};
};

/// The schema has no place for ids, so they go into the log.
void write_gsd_ids(const Trajectory& trajectory, std::size_t frame, GsdWriter& gsd, Sink& sink) {
  gsd.begin_chunk("log/particles/id", GsdWriter::int32, trajectory.size(frame));
  for (const std::int32_t id : trajectory.ids(frame)) sink.write_bytes_of(id);
}

/// HOOMD turns a particle about each axis that has a moment of inertia, so a disk gets one about z alone.
void write_gsd_moments(const Trajectory& trajectory, std::size_t frame, GsdWriter& gsd, Sink& sink) {
  const Vec3 axes = trajectory.box().dimensions == 2 ? Vec3{0, 0, 1} : Vec3{1, 1, 1};
  gsd.begin_chunk("particles/moment_inertia", GsdWriter::float32, trajectory.size(frame), 3);
  trajectory.for_particles(frame, [&](std::size_t /*id*/, const Particle& particle) {
    sink.write_bytes_of(in_single_precision(axes * trajectory.moment_of_inertia(particle)));
  });
}

/// The chunk holds the quaternion 2 q (0, L), where L is the angular momentum in the particle's own frame. Carom keeps
/// no orientation q, and leaves it at the schema's default of 1.
void write_gsd_spins(const Trajectory& trajectory, std::size_t frame, GsdWriter& gsd, Sink& sink) {
  gsd.begin_chunk("particles/angmom", GsdWriter::float32, trajectory.size(frame), 4);
  trajectory.for_particles_with_spins(frame, [&](std::size_t /*id*/, const Particle& particle, const Vec3& spin) {
    sink.write_bytes_of(0.0F);
    sink.write_bytes_of(in_single_precision(spin * (2 * trajectory.moment_of_inertia(particle))));
  });
}

}  // namespace

void write_gsd(const ChosenFrames& frames, Sink& sink) {
  const Trajectory& trajectory = frames.trajectory;
  frames.note_walls("GSD", "Carom reads them from the file's log, and other programs take every side for periodic");
  GsdWriter gsd(sink);
  const bool has_velocity = frames.have("velocity");
  const bool has_image = frames.have("image");
  const bool has_spin = frames.offer_spins();
  for (const std::size_t& frame : frames.numbers) {
    const auto write_field = [&](const std::string& name, GsdWriter::Type type, const auto& value_of) {
      constexpr std::size_t value_bytes = 4;
      gsd.begin_chunk("particles/" + name, type, trajectory.size(frame), sizeof(value_of(Particle{})) / value_bytes);
      trajectory.for_particles(
          frame, [&](std::size_t /*id*/, const Particle& particle) { sink.write_bytes_of(value_of(particle)); });
    };
    // Readers take a chunk that a frame lacks from the first frame, so constants are written only there.
    const bool is_first = &frame == frames.numbers.data();
    gsd.write_chunk("configuration/step", GsdWriter::uint64, std::uint64_t{frame});
    gsd.write_chunk("log/time", GsdWriter::float64, trajectory.time(frame));
    const CentredBox box(trajectory.bounds(frame), trajectory.box(frame));
    gsd.write_chunk("configuration/box", GsdWriter::float32, box.numbers(), 6);
    if (is_first) write_gsd_constants(trajectory, frame, gsd, sink);
    if (trajectory.changes_number()) {
      if (!is_first) write_gsd_count(trajectory, frame, gsd);
      write_gsd_ids(trajectory, frame, gsd, sink);
    }
    if (is_first || trajectory.species_change()) {
      write_field("typeid", GsdWriter::uint32, [](const Particle& one) { return one.species; });
      write_field("mass", GsdWriter::float32, [](const Particle& one) { return static_cast<float>(one.mass); });
    }
    if (is_first || trajectory.radii_change()) {
      write_field("diameter", GsdWriter::float32,
                  [](const Particle& one) { return static_cast<float>(2 * one.radius); });
      if (has_spin) write_gsd_moments(trajectory, frame, gsd, sink);
    }
    write_field("position", GsdWriter::float32, [&](const Particle& one) { return box.position_of(one); });
    if (has_velocity) {
      write_field("velocity", GsdWriter::float32,
                  [](const Particle& one) { return in_single_precision(one.velocity); });
    }
    if (has_image) write_field("image", GsdWriter::int32, [&](const Particle& one) { return box.image_of(one); });
    if (has_spin) write_gsd_spins(trajectory, frame, gsd, sink);
    gsd.end_frame();
  }
  gsd.close();
}

}  // namespace carom
