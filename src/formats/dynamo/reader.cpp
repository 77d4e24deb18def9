// Reads DynamO's XML configuration files of version 1.5, following the program at https://github.com/dynamomd/DynamO.
// Such a file describes a whole simulation. Carom takes the particles, their species, masses, sizes and spins, and the
// box; a note names whatever else the file sets up, for the scenario to give. Particles have no size of their own in
// DynamO, so it is derived from the interactions that apply to them.
#include <bzlib.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "formats/dynamo/ranges.hpp"
#include "formats/readers.hpp"
#include "formats/text/text_file.hpp"
#include "formats/text/words.hpp"

namespace carom {
namespace {

std::string unpacked_bzip2(const std::string& name, std::uintmax_t most_bytes) {
  const std::unique_ptr<BZFILE, void (*)(BZFILE*)> file(BZ2_bzopen(name.c_str(), "rb"), BZ2_bzclose);
  std::string text;
  std::array<char, 65536> piece{};
  for (int size = 1; size > 0;) {
    size = file ? BZ2_bzread(file.get(), piece.data(), piece.size()) : -1;
    if (size < 0) throw DynamoFault("it cannot be unpacked as bzip2; copy the whole file again");
    text.append(piece.data(), static_cast<std::size_t>(size));
    if (text.size() > most_bytes) {
      throw DynamoFault(fmt::format("it unpacks to over {}; use a machine with more memory",
                                    format_bytes(static_cast<double>(most_bytes))));
    }
  }
  return text;
}

double number_in(const pugi::xml_node& node, const char* attribute) {
  if (const auto number = real_in(trim(node.attribute(attribute).value()))) return *number;
  throw DynamoFault(fmt::format("an element <{}> has {} for {}; give a finite number", node.name(),
                                quote(node.attribute(attribute).value()), attribute));
}

Vec3 vector_in(const pugi::xml_node& parent, const char* name) {
  const pugi::xml_node node = parent.child(name);
  if (node.empty()) throw DynamoFault(fmt::format("an element <{}> has no <{}>; add one", parent.name(), name));
  return {number_in(node, "x"), number_in(node, "y"), number_in(node, "z")};
}

std::string type_of(const pugi::xml_node& node) { return node.attribute("Type").value(); }

/// Builds a StartFile from the parsed XML. Species are read first, then the interactions that give the radii, and then
/// the walls, whose places depend on those radii.
class DynamoReader {
 public:
  DynamoReader(const pugi::xml_node& root, const std::string& name)
      : simulation_(root.child("Simulation")), name_(name) {
    for (const pugi::xml_node& point : root.child("ParticleData").children("Pt")) points_.push_back(point);
    if (points_.empty())
      throw DynamoFault("it has no <ParticleData>; name one of DynamO's configurations, not its output");
  }

  StartFile read() {
    file_.has_z = file_.has_velocities = file_.has_radii = file_.has_masses = true;
    for (const pugi::xml_node& point : points_)
      file_.particles.push_back({.position = vector_in(point, "P"), .velocity = vector_in(point, "V"), .species = -1});
    read_species();
    read_interactions();
    read_spins();
    read_box();
    for (const pugi::xml_node& local : simulation_.child("Locals").children("Local")) {
      if (!read_wall(local)) leave_out(local);
    }
    for (const pugi::xml_node& global : simulation_.child("Globals").children("Global")) {
      // The other globals serve DynamO's bookkeeping, and do not change the physics.
      if (const std::string type = type_of(global); type == "Waker" || type == "Francesco") leave_out(global);
    }
    for (const pugi::xml_node& system : simulation_.child("SystemEvents").children("System")) leave_out(system);
    if (type_of(simulation_.child("Dynamics")) != "Newtonian") leave_out(simulation_.child("Dynamics"));
    file_.leave_out(name_, "what the scenario must say for itself:", left_out_);
    return std::move(file_);
  }

 private:
  void leave_out(const pugi::xml_node& node) {
    left_out_.push_back(fmt::format("{} {}", node.name(), quote(type_of(node))));
  }

  /// Returns the value of an attribute for the particle `id`. The attribute is either a number, or the name of an
  /// attribute that each particle has. Returns zero if it is neither.
  [[nodiscard]] double property(const pugi::xml_node& node, const char* attribute, std::size_t id) const {
    const char* const text = node.attribute(attribute).value();
    return real_in(text).value_or(real_in(points_[id].attribute(text).value()).value_or(0));
  }

  void read_species() {
    for (const pugi::xml_node& kind : simulation_.child("Genus").children("Species")) {
      const std::int32_t species = file_.species_of(kind.attribute("Name").as_string("0"));
      inertia_constants_.resize(file_.species_labels.size(), property(kind, "InertiaConstant", 0));
      const std::vector<bool> is_of_kind = particles_in(kind.child("IDRange"), points_.size());
      for (std::size_t id = 0; id < points_.size(); ++id) {
        Particle& particle = file_.particles[id];
        if (!is_of_kind[id] || particle.species >= 0) continue;
        // A fixed collider has no mass, so the scenario must give it one.
        particle = {particle.position, particle.velocity, 0, property(kind, "Mass", id), species};
        if (examples_.size() == static_cast<std::size_t>(species)) examples_.push_back(id);
      }
      if (type_of(kind) != "Point" && type_of(kind) != "SphericalTop") leave_out(kind);
    }
    if (const auto lone = std::ranges::find(file_.particles, -1, &Particle::species); lone != file_.particles.end()) {
      throw DynamoFault(
          fmt::format("particle {} has no species; widen an IDRange in <Genus>", lone - file_.particles.begin()));
    }
    file_.number_types_in_order();
  }

  /// The element <O> is a particle's angular velocity, and a species' InertiaConstant is I / m.
  void read_spins() {
    for (std::size_t id = 0; id < points_.size(); ++id) {
      if (!points_[id].child("O").empty()) file_.set_spin(id, vector_in(points_[id], "O"));
      const Particle& particle = file_.particles[id];
      file_.add_inertia(inertia_constants_[particle.species] / (particle.radius * particle.radius));
    }
  }

  static bool has_round_core(const std::string& type) {
    return type == "HardSphere" || type.starts_with("SquareWell") || type == "ThinThread" || type == "DSMC";
  }

  void read_interactions() {
    std::vector<bool> has_size(points_.size());
    std::vector<std::pair<pugi::xml_node, PairRange>> interactions;
    for (const pugi::xml_node& interaction : simulation_.child("Interactions").children("Interaction")) {
      const PairRange& pairs =
          interactions.emplace_back(interaction, PairRange(interaction.child("IDPairRange"), points_.size())).second;
      const std::string type = type_of(interaction);
      for (std::size_t id = 0; id < points_.size(); ++id) {
        if (has_size[id] || !pairs.holds(id, id)) continue;
        has_size[id] = true;
        if (has_round_core(type)) {
          file_.particles[id].radius = property(interaction, "Diameter", id) / 2;
        } else {
          file_.other_shape = "of the interaction " + quote(type);
        }
      }
      if (type != "HardSphere") leave_out(interaction);
      note_elasticities(interaction);
    }
    note_contact_distances(interactions);
  }

  void note_elasticities(const pugi::xml_node& interaction) {
    if (const std::string_view value = interaction.attribute("Elasticity").as_string("1"); real_in(value) != 1)
      left_out_.push_back(fmt::format("Elasticity {}", quote(value)));
    const std::string_view value = interaction.attribute("TangentialElasticity").as_string("1");
    const std::optional<double> number = real_in(value);
    if (number == 1) return;
    // DynamO's coefficient is the share of the slip that is kept, and Carom's the share that is reversed.
    left_out_.push_back(fmt::format("TangentialElasticity {}{}", quote(value),
                                    number ? fmt::format(" (tangential_restitution = {})", 0 - *number) : ""));
  }

  /// Looks for non-additive mixtures. For each two species, it compares the distance at which a particle of one meets a
  /// particle of the other with the sum of their radii. Where they differ, the note gives the collisions.contact to
  /// set.
  void note_contact_distances(const std::vector<std::pair<pugi::xml_node, PairRange>>& interactions) {
    examples_.resize(std::min<std::size_t>(examples_.size(), 100));
    for (const std::size_t one : examples_) {
      for (const std::size_t other : examples_) {
        const auto found =
            std::ranges::find_if(interactions, [&](const auto& each) { return each.second.holds(one, other); });
        if (other <= one || found == interactions.end()) continue;
        const double distance =
            (property(found->first, "Diameter", one) + property(found->first, "Diameter", other)) / 2;
        const Particle& first = file_.particles[one];
        const Particle& second = file_.particles[other];
        if (std::abs(distance - first.radius - second.radius) <= 1e-9 * distance) continue;
        left_out_.push_back(fmt::format("collisions.contact = [[{}, {}, {}]]",
                                        quote(file_.species_labels[first.species]),
                                        quote(file_.species_labels[second.species]), distance));
      }
    }
  }

  void read_box() {
    file_.size = vector_in(simulation_, "SimulationSize");
    file_.origin = *file_.size * -0.5;
    const std::string kind = type_of(simulation_.child("BC"));
    if (kind == "LE") leave_out(simulation_.child("BC"));
    file_.boundary.emplace();
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_open = kind == "None" || kind == "Null" || kind == (axis == 0 ? "NoXPBC" : "OnlyXPBC");
      (*file_.boundary)[axis] = is_open ? Boundary::walls : Boundary::periodic;
      file_.is_open[axis] = {is_open, is_open};
    }
  }

  /// Makes a wall into a side of the box, if it is perpendicular to an axis and stops every particle's surface at the
  /// same plane. Returns false for any other wall.
  bool read_wall(const pugi::xml_node& wall) {
    if (type_of(wall) != "Wall") return false;
    const Vec3 normal = vector_in(wall, "Norm");
    const std::vector<bool> is_held = particles_in(wall.child("IDRange"), points_.size());
    if (std::ranges::count(normal, 0.0) != 2 || std::ranges::count(is_held, false) > 0) return false;
    // The wall stops the particles' centres at half its own Diameter, which need not equal theirs.
    const auto clearance = [&](std::size_t id) {
      return property(wall, "Diameter", id) / 2 - file_.particles[id].radius;
    };
    for (std::size_t id = 0; id < points_.size(); ++id) {
      if (std::abs(clearance(id) - clearance(0)) > 1e-9 * file_.particles[id].radius) return false;
    }
    const auto axis =
        static_cast<std::size_t>(std::ranges::find_if(normal, [](double part) { return part != 0; }) - normal.begin());
    const std::size_t side = normal[axis] > 0 ? 0 : 1;
    if (std::exchange(has_wall_[axis][side], true)) return false;
    std::array ends{file_.origin[axis], file_.origin[axis] + (*file_.size)[axis]};
    ends[side] = vector_in(wall, "Origin")[axis] + std::copysign(1.0, normal[axis]) * clearance(0);
    file_.origin[axis] = ends[0];
    (*file_.size)[axis] = ends[1] - ends[0];
    if ((*file_.boundary)[axis] == Boundary::periodic) file_.is_open[axis] = {true, true};
    (*file_.boundary)[axis] = Boundary::walls;
    file_.is_open[axis][side] = false;
    for (const char* key : {"Temperature", "Elasticity"}) {
      const pugi::xml_attribute value = wall.attribute(key);
      if (!value.empty() && (key[0] == 'T' || real_in(value.value()) != 1))
        left_out_.push_back(fmt::format("a wall's {} {}", key, quote(value.value())));
    }
    return true;
  }

  pugi::xml_node simulation_;
  const std::string& name_;
  std::vector<pugi::xml_node> points_;
  /// The id of one particle of each species.
  std::vector<std::size_t> examples_;
  /// The InertiaConstant of each species, or zero if it has none.
  std::vector<double> inertia_constants_;
  std::array<std::array<bool, 2>, 3> has_wall_{};
  std::vector<std::string> left_out_;
  StartFile file_;
};

}  // namespace

StartFile read_dynamo_configuration(const std::filesystem::path& path) {
  const std::string name = path.string();
  // The parser's tree takes about five times the text's memory.
  const auto most_bytes = static_cast<std::uintmax_t>(available_memory() / 8);
  try {
    std::string text =
        to_lower(name).ends_with(".bz2") ? unpacked_bzip2(name, most_bytes) : read_text_file(path, most_bytes);
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        !parsed) {
      const auto before = std::string_view(text).substr(0, static_cast<std::size_t>(parsed.offset));
      throw InputError(fmt::format("{}:{}: the XML is faulty: {}; correct it, or copy the whole file again", name,
                                   std::ranges::count(before, '\n') + 1, parsed.description()));
    }
    text = {};
    return DynamoReader(document.child("DynamOconfig"), name).read();
  } catch (const DynamoFault& fault) {
    throw InputError(fmt::format("{}: {}", name, fault.what()));
  }
}

}  // namespace carom
