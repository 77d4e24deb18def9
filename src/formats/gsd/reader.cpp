// Reads GSD, the binary trajectory format of HOOMD-blue, with the schema "hoomd", as described under "HOOMD Schema" and
// "Shape Visualization" in https://gsd.readthedocs.io. The box is centred on the origin, and a file may leave out any
// chunk that has its default value. Sizes come either from each particle's diameter or from a shape for each type.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "formats/gsd/file.hpp"
#include "formats/gsd/layout.hpp"
#include "formats/gsd/spins.hpp"
#include "formats/readers.hpp"

namespace carom {
namespace {

/// Sets the particles' species, and returns the typeid of each particle.
std::vector<std::size_t> read_gsd_species(const GsdFile& gsd, std::uint64_t frame, StartFile& file) {
  std::vector<std::int32_t> species;
  for (const std::string& type : gsd.texts("particles/types", frame)) species.push_back(file.species_of(type));
  if (species.empty()) species.push_back(file.species_of("A"));
  std::vector<std::size_t> types(file.particles.size());
  for (std::size_t row = 0; const double type : gsd.numbers("particles/typeid", frame, file.particles.size(), 1)) {
    if (!(type >= 0 && type < static_cast<double>(species.size())))
      gsd.refuse(fmt::format("particle {} has the typeid {}, and there are {} types", row, type, species.size()));
    types[row] = static_cast<std::size_t>(type);
    file.particles[row].species = species[types[row]];
    ++row;
  }
  // If all types have numbers for names, those are their type numbers. Otherwise their places in the list are.
  file.number_types_by_labels();
  if (file.type_numbers.empty()) file.number_types_in_order();
  return types;
}

/// What the chunk particles/type_shapes says, in JSON, about one type.
struct TypeShape {
  /// A name such as "Sphere". It is empty for the shape {}, which says nothing.
  std::string kind;
  /// The radius is zero unless the shape is a ball.
  double radius = 0;
};

TypeShape shape_in(const std::string& text, const GsdFile& gsd) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_object()) gsd.refuse(fmt::format("the type shape {} is no JSON object", quote(text)));
  const auto length = [&](const char* key) {
    return json.contains(key) && json[key].is_number() ? json[key].get<double>() : 0;
  };
  if (!json.contains("type") || !json["type"].is_string()) return {};
  TypeShape shape{json["type"].get<std::string>()};
  if (shape.kind == "Sphere") shape.radius = length("diameter") / 2;
  if (shape.kind == "Ellipsoid" && length("a") == length("b") && length("b") == length("c")) shape.radius = length("a");
  return shape;
}

/// HOOMD's hard-particle Monte Carlo gives sizes by type alone, and leaves every diameter at its default of 1.
void read_gsd_shapes(const GsdFile& gsd, std::uint64_t frame, std::span<const std::size_t> types,
                     const std::string& name, StartFile& file) {
  std::vector<TypeShape> shapes;
  for (const std::string& text : gsd.texts("particles/type_shapes", frame)) shapes.push_back(shape_in(text, gsd));
  const bool has_own_sizes =
      std::ranges::any_of(file.particles, [](const Particle& particle) { return particle.radius != 0.5; });
  bool sizes_differ = false;
  for (std::size_t row = 0; row < types.size(); ++row) {
    if (types[row] >= shapes.size() || shapes[types[row]].kind.empty()) continue;
    const TypeShape& shape = shapes[types[row]];
    double& radius = file.particles[row].radius;
    file.has_radii = true;
    if (shape.radius == 0 && shape.kind != "Sphere") file.other_shape = "of the shape " + quote(shape.kind);
    if (shape.radius == 0 || !has_own_sizes) radius = shape.radius;
    sizes_differ = sizes_differ || std::abs(radius - shape.radius) > 1e-6 * shape.radius;
  }
  if (sizes_differ)
    file.notes.push_back(name + ": ignoring the sizes in type_shapes, which differ from the particles' diameters");
}

void read_gsd_box(const GsdFile& gsd, std::uint64_t frame, const std::string& name, StartFile& file) {
  std::vector<double> box = gsd.numbers("configuration/box", frame, 6, 1);
  if (box.empty()) box = {1, 1, 1, 0, 0, 0};
  file.set_box({{{box[0], 0, 0}, {box[3] * box[1], box[1], 0}, {box[4] * box[2], box[5] * box[2], box[2]}}}, name);
  file.origin = Vec3{box[0], box[1], box[2]} * -0.5;
  file.dimensions = gsd.scalar("configuration/dimensions", frame, 3) == 2 || box[2] == 0 ? 2 : 3;
  if (const std::vector<double> flags = gsd.numbers(gsd_periodic_chunk, frame, 3, 1); !flags.empty()) {
    std::ranges::transform(flags, file.boundary.emplace().begin(),
                           [](double is_periodic) { return is_periodic != 0 ? Boundary::periodic : Boundary::walls; });
  }
}

void note_gsd_topology(const GsdFile& gsd, std::uint64_t frame, const std::string& name, StartFile& file) {
  std::vector<std::string> parts;
  for (const std::string group : {"angles", "dihedrals", "impropers", "constraints", "pairs"}) {
    if (gsd.scalar(group + "/N", frame, 0) > 0) parts.push_back(group);
  }
  const std::vector<double> bodies = gsd.numbers("particles/body", frame, file.particles.size(), 1);
  if (std::ranges::any_of(bodies, [](double body) { return body >= 0; })) parts.emplace_back("rigid bodies");
  file.leave_out(name, "its", parts);
}

FileBonds read_gsd_bonds(const GsdFile& gsd, std::uint64_t frame, std::size_t particles) {
  FileBonds bonds;
  const double count = gsd.scalar("bonds/N", frame, 0);
  if (!(count >= 1)) return bonds;
  const auto rows = static_cast<std::uint64_t>(std::min(count, 0x1p40));
  const std::vector<double> ends = gsd.numbers("bonds/group", frame, rows, 2);
  if (ends.empty()) gsd.refuse("it counts bonds, and does not say which particles they join");
  const std::vector<double> types = gsd.numbers("bonds/typeid", frame, rows, 1);
  for (const std::string& type : gsd.texts("bonds/types", frame)) bonds.types.push_back(bond_type_named(type));
  if (bonds.types.empty()) bonds.types.push_back({"0"});
  for (std::size_t row = 0; row < rows; ++row) {
    const auto index_below = [&](double index, std::size_t limit) {
      if (!(index >= 0 && index < static_cast<double>(limit)))
        gsd.refuse(fmt::format("bond {} names a particle or a type {}, and there are only {}", row, index, limit));
      return static_cast<std::int32_t>(index);
    };
    bonds.rows.push_back({index_below(ends[2 * row], particles), index_below(ends[2 * row + 1], particles),
                          index_below(types.empty() ? 0 : types[row], bonds.types.size())});
  }
  return bonds;
}

StartFile read_gsd_frame(const GsdFile& gsd, std::size_t index, const std::string& name) {
  StartFile file;
  file.has_z = true;
  read_gsd_box(gsd, index, name, file);

  const double count = gsd.scalar("particles/N", index, 0);
  if (!(count >= 1)) {
    throw InputError(
        fmt::format("{} has no particles in frame {}; choose another with start.frame or --frames", name, index));
  }
  require_room_for(count, name);
  const auto rows = static_cast<std::size_t>(count);
  const std::vector<double> positions = gsd.numbers("particles/position", index, rows, 3);
  if (positions.empty() && rows > 1) {
    throw InputError(
        fmt::format("{} has no positions in frame {}; choose another with start.frame or --frames", name, index));
  }
  file.particles.resize(rows);
  const auto for_values = [&](const std::vector<double>& values, const auto& assign) {
    const std::size_t columns = values.size() / rows;
    for (std::size_t at = 0; at < values.size(); ++at) assign(file.particles[at / columns], at % columns, values[at]);
    return !values.empty();
  };
  const auto chunk = [&](std::string_view field, std::uint32_t columns) {
    return gsd.numbers(field, index, rows, columns);
  };
  for_values(positions, [](Particle& particle, std::size_t axis, double value) { particle.position[axis] = value; });
  for_values(chunk("particles/image", 3), [](Particle& particle, std::size_t axis, double value) {
    particle.image[axis] = std::abs(value) < 1e9 ? static_cast<std::int32_t>(value) : 0;
  });
  file.has_velocities =
      for_values(chunk("particles/velocity", 3),
                 [](Particle& particle, std::size_t axis, double value) { particle.velocity[axis] = value; });
  file.has_radii = for_values(chunk("particles/diameter", 1), [](Particle& particle, std::size_t /*axis*/,
                                                                 double value) { particle.radius = value / 2; });
  file.has_masses = for_values(chunk("particles/mass", 1),
                               [](Particle& particle, std::size_t /*axis*/, double value) { particle.mass = value; });
  read_gsd_shapes(gsd, index, read_gsd_species(gsd, index, file), name, file);
  note_gsd_topology(gsd, index, name, file);
  return file;
}

std::vector<std::string> notes_on_gsd(const GsdFile& gsd, const std::string& name) {
  if (!gsd.is_cut_short()) return {};
  return {fmt::format("{}: ignoring frame {} and any later ones, since the file is cut short", name, gsd.frames())};
}

FrameIndex index_of_gsd(const GsdFile& gsd, const std::string& name) {
  FrameIndex index{.notes = notes_on_gsd(gsd, name)};
  // A damaged index could otherwise claim billions of frames.
  if (std::error_code error; gsd.frames() > std::filesystem::file_size(name, error))
    gsd.refuse("it has more frames than bytes");
  const bool has_times = gsd.renews("log/time") || gsd.frames() == 1;
  for (std::size_t frame = 0; frame < gsd.frames(); ++frame) {
    const std::vector<double> time = has_times ? gsd.numbers("log/time", frame, 1, 1) : std::vector<double>();
    index.add_frame(time.empty() ? std::nullopt : std::optional(time.front()),
                    gsd.scalar("configuration/step", frame, 0));
  }
  return index;
}

/// Unless it is told otherwise, HOOMD writes velocities and images in the first frame alone. By the schema, the later
/// frames then inherit them, which would make a moving system seem to keep them. So a chunk counts in every frame if
/// any later frame has its own, and otherwise at most in the first.
class GsdFrames final : public FrameSource {
 public:
  GsdFrames(std::unique_ptr<GsdFile> gsd, const std::string& name)
      : FrameSource(index_of_gsd(*gsd, name)),
        gsd_(std::move(gsd)),
        name_(name),
        moves_(gsd_->renews("particles/position")),
        renews_velocities_(gsd_->renews("particles/velocity")),
        renews_images_(gsd_->renews("particles/image")) {}

  StartFile read(std::size_t frame) override {
    StartFile file = read_gsd_frame(*gsd_, frame, name_);
    file.is_foreign = true;
    file.has_velocities = renews_velocities_ || (file.has_velocities && (frame == 0 || !moves_));
    file.has_images.fill(renews_images_);
    // Writers leave out what has the default value.
    if (!file.has_radii) file.notes.push_back(name_ + " stores no diameters, so they have GSD's default of 1");
    file.has_radii = file.has_masses = true;
    return file;
  }

 private:
  std::unique_ptr<GsdFile> gsd_;
  std::string name_;
  bool moves_;
  bool renews_velocities_;
  bool renews_images_;
};

}  // namespace

StartFile read_start_gsd(const std::filesystem::path& path, std::int64_t frame) {
  const std::string name = path.string();
  const GsdFile gsd(name);
  const std::size_t index = choose_frame(frame, gsd.frames(), name);
  StartFile file = read_gsd_frame(gsd, index, name);
  read_gsd_spins(gsd, index, name, file);
  file.bonds = read_gsd_bonds(gsd, index, file.particles.size());
  std::ranges::copy(notes_on_gsd(gsd, name), std::back_inserter(file.notes));
  return file;
}

std::unique_ptr<FrameSource> open_gsd_frames(const std::filesystem::path& path) {
  return std::make_unique<GsdFrames>(std::make_unique<GsdFile>(path.string()), path.string());
}

}  // namespace carom
