#include "scenario/particles/placed_species.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "particles/start/lattice.hpp"
#include "particles/state/geometry.hpp"
#include "scenario/particles/size_reader.hpp"
#include "scenario/particles/species_reader.hpp"
#include "scenario/particles/start_reader.hpp"

namespace carom {
namespace {

Placement placement_named(const std::string& name) {
  if (name == "random") return Placement::random;
  if (name == "grow") return Placement::grow;
  return name == "lattice" ? Placement::lattice : Placement::automatic;
}

/// Checks that the species which share a perfect lattice have as many particles as it has sites. One of them may leave
/// out its count, and then gets the remaining sites.
void share_lattice(const Setting& cells, const std::vector<Setting>& tables, int dimensions) {
  const std::array counts = cells.counts(dimensions);
  auto sites = static_cast<double>(sites_per_cell(dimensions));
  for (const std::int64_t count : counts) sites *= static_cast<double>(count);
  if (sites > max_particles)
    cells.refuse(fmt::format("that makes {:.0f} particles, and the limit is {}", sites, max_particles));

  auto left = static_cast<std::int64_t>(sites);
  for (const Setting& table : tables) left -= table.has("count") ? table["count"].integer() : 0;
  const auto uncounted = std::ranges::find_if(tables, [](const Setting& table) { return !table.has("count"); });
  if (uncounted != tables.end() && left >= 0) {
    uncounted->resolve("count", left);
  } else if (left != 0) {
    cells.refuse(fmt::format(
        "that lattice has {:.0f} sites, {} to a cell, but the counts add up to {:.0f}. Leave out a count or the cells",
        sites, sites_per_cell(dimensions), sites - static_cast<double>(left)));
  }
}

/// Adds each [[species]] table to the recipe. Listed positions become particles at once. For any other species, the
/// recipe records only the count, the radii and how to place them.
class PlacedSpeciesReader {
 public:
  PlacedSpeciesReader(const Setting& root, StartRecipe& recipe)
      : root_(root),
        start_(root["start"]),
        recipe_(recipe),
        dimensions_(recipe.given.box.dimensions),
        has_sources_(has_source_with_rate(root.value())) {}

  void read(const std::vector<Setting>& tables) {
    start_.resolve("placement", std::string(start_.has("cells") ? "lattice" : "auto"));
    const Agitation usual = read_start_agitation(root_, false);
    if (const auto cells = start_.find("cells")) {
      std::vector<Setting> sharing;
      std::ranges::copy_if(tables, std::back_inserter(sharing), takes_start_cells);
      share_lattice(*cells, sharing, dimensions_);
    }
    for (const Setting& table : tables) {
      table.resolve("radius", 0.5);
      if (!table.has("density")) table.resolve("mass", 1.0);
      SpeciesRecipe kind = read_motion(table, usual, dimensions_);
      if (table.has("positions")) {
        read_positions(table, kind);
      } else if (table["radius"].has("file") && !table.has("cells") && !has_sources_) {
        const SizeReader sizes = sizes_of(table);
        table.resolve("count", std::int64_t{std::ssize(sizes.listed())});
        read_placement(table, kind);
        read_radii(table, sizes, kind);
      } else {
        read_placement(table, kind);
        read_radii(table, sizes_of(table), kind);
      }
      recipe_.species.push_back(std::move(kind));
    }
    recipe_.given.describe = [places = std::move(places_)](std::size_t index) { return places[index]; };
  }

 private:
  /// Whether a species would sit on the lattice of start.cells, because it asks for no other placement.
  static bool takes_start_cells(const Setting& table) {
    return !table.has("positions") && !table.has("cells") &&
           (!table.has("placement") || table["placement"].text() == "auto" || table["placement"].text() == "lattice");
  }

  [[nodiscard]] SizeReader sizes_of(const Setting& table) const {
    return {table["radius"], recipe_, recipe_.species.size()};
  }

  static void read_radii(const Setting& table, const SizeReader& sizes, SpeciesRecipe& kind) {
    kind.radius = sizes.radius_of(0);
    if (!sizes.varies()) return;
    if (kind.count > 0) sizes.require_count(kind.count);
    require_memory_for(static_cast<double>(kind.count), table);
    for (std::size_t particle = 0; particle < kind.count; ++particle)
      kind.radius = std::max(kind.radius, kind.radii.emplace_back(sizes.radius_of(particle)));
  }

  void read_positions(const Setting& table, const SpeciesRecipe& kind) {
    const std::vector<Setting> positions = table["positions"].elements();
    const SizeReader sizes = sizes_of(table);
    sizes.require_count(positions.size());
    for (std::size_t particle = 0; const Setting& position : positions) {
      const double radius = sizes.radius_of(particle++);
      recipe_.given.particles.push_back({.position = position.vector(dimensions_),
                                         .radius = radius,
                                         .mass = kind.mass_at(radius, dimensions_),
                                         .species = static_cast<std::int32_t>(recipe_.species.size())});
      places_.push_back(position.place());
    }
    if (const auto count = table.find("count"); count && std::cmp_not_equal(count->integer(), positions.size())) {
      count->refuse(fmt::format("there are {} positions. Use that count, or leave it out", positions.size()));
    }
  }

  void read_placement(const Setting& table, SpeciesRecipe& kind) const {
    if (table.has("cells")) share_lattice(table["cells"], {table}, dimensions_);
    if (has_sources_) table.resolve("count", std::int64_t{0});
    if (!table.has("count")) table.complain("has no count; give `count`, `positions` or `cells`");
    kind.count = static_cast<std::size_t>(table["count"].integer());
    if (const auto region = table.find("region")) kind.region = read_region(*region, dimensions_);

    const Setting placement = table.find("placement").value_or(start_["placement"]);
    kind.placement = placement_named(placement.text());
    const Setting& holder = table.has("cells") || !takes_start_cells(table) ? table : start_;
    if (const auto cells = holder.find("cells")) {
      if (holder.has("placement") && (kind.placement == Placement::random || kind.placement == Placement::grow)) {
        placement.refuse(fmt::format(R"({} asks for a lattice. Use "lattice", or leave out the cells)", cells->path()));
      }
      kind.cells = cells->counts(dimensions_);
      kind.placement = Placement::lattice;
    }
  }

  Setting root_;
  Setting start_;
  StartRecipe& recipe_;
  int dimensions_;
  bool has_sources_;
  /// Where each listed position was written, for messages about its particle.
  std::vector<std::string> places_;
};

}  // namespace

Region read_region(const Setting& region, int dimensions) {
  if (region.has("center") && region.has("radius"))
    return Ball{region["center"].vector(dimensions), region["radius"].real()};
  if (!region.has("from") || !region.has("to")) region.refuse("give `from` and `to`, or `center` and `radius`");
  const Cuboid cuboid{region["from"].vector(dimensions), region["to"].vector(dimensions)};
  for (int axis = 0; axis < dimensions; ++axis) {
    if (cuboid.to[axis] < cuboid.from[axis]) region.refuse("give the lower corner as `from` and the higher as `to`");
  }
  return cuboid;
}

void read_placed_species(const Setting& root, StartRecipe& recipe) {
  PlacedSpeciesReader(root, recipe).read(read_species_tables(root));
}

}  // namespace carom
