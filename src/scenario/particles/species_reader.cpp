#include "scenario/particles/species_reader.hpp"

#include <cmath>
#include <set>

#include "collide/epoch_parameters.hpp"

namespace carom {
namespace {

constexpr double molecular_energy = 1e-12;

std::optional<Agitation> agitation_in(const Setting& table) {
  if (const auto speed = table.find("speed")) return Agitation{Agitation::Kind::speed, speed->real()};
  if (const auto temperature = table.find("temperature"))
    return Agitation{Agitation::Kind::temperature, temperature->real()};
  return std::nullopt;
}

Vec3 read_spin(const Setting& spin, int dimensions) {
  if (dimensions == 3) {
    if (!spin.is_list()) spin.refuse("a sphere turns about an axis. Give a vector, as in [0, 0, 1]");
    return spin.vector(3);
  }
  if (!spin.is_list()) return {0, 0, spin.real()};
  const std::vector<Setting> parts = spin.elements();
  if (parts.size() != 3 || parts[0].real() != 0 || parts[1].real() != 0)
    spin.refuse("a disk turns about z alone. Give one number");
  return spin.vector(3);
}

/// This is 1, unless the thermostat or the well shows that energies are in joules. Molecules at one joule would take
/// for ever to reach their first kick.
double usual_temperature(const Setting& root) {
  double energy = 0;
  if (const auto well = root["collisions"].find("well")) energy = std::abs(well->real_or("depth", 0));
  if (const auto bath = root.find("thermostat"); bath && bath->has("temperature")) {
    // A bath near zero that has its own rate, or that rescales at once, may be meant as a quench.
    const bool may_quench = bath->has("rate") || (*bath)["kind"].text() == "rescale";
    if (!may_quench || (energy > 0 && energy < molecular_energy)) energy = (*bath)["temperature"].real();
  }
  return energy > 0 && energy < molecular_energy ? energy : 1;
}

}  // namespace

std::vector<Setting> read_species_tables(const Setting& root) {
  std::vector<Setting> tables = root.elements_of("species");
  std::set<std::string> names;
  for (const Setting& table : tables) {
    const Setting name = table.resolve("name", std::to_string(names.size()));
    if (!names.insert(name.text()).second) name.refuse("an earlier species has that name. Use another");
  }
  return tables;
}

Agitation read_start_agitation(const Setting& root, bool file_has_velocities) {
  const Setting start = root["start"];
  if (!file_has_velocities && !start.has("speed")) start.resolve("temperature", usual_temperature(root));
  return agitation_in(start).value_or(Agitation{Agitation::Kind::given});
}

SpeciesRecipe read_motion(const Setting& table, const Agitation& usual, int dimensions) {
  SpeciesRecipe kind{
      .name = table["name"].text(), .origin = table.place(), .agitation = agitation_in(table).value_or(usual)};
  if (const auto drift = table.find("velocity")) kind.drift = drift->vector(dimensions);
  if (const auto spin = table.find("spin")) kind.spin = read_spin(*spin, dimensions);
  if (const auto density = table.find("density")) kind.density = density->real();
  kind.mass = table.real_or("mass", 1);
  return kind;
}

std::vector<double> read_inertia(const Setting& root, int dimensions) {
  std::vector<double> inertia;
  for (std::size_t species = 0; const Setting& table : root.elements_of("species")) {
    if (table.has("inertia")) {
      inertia.resize(species, inertia_of(0, {}, dimensions));
      inertia.push_back(table["inertia"].real());
    }
    ++species;
  }
  return inertia;
}

}  // namespace carom
