#include "scenario/particles/bond_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "core/hash.hpp"
#include "core/text.hpp"
#include "formats/csv/lists.hpp"
#include "particles/start/molecules.hpp"
#include "particles/state/event.hpp"
#include "particles/state/geometry.hpp"
#include "particles/validation/pair_faults.hpp"

namespace carom {
namespace {

using Lengths = std::array<double, 2>;

/// Collects the bonds, and refuses each that is faulty with the place where it was written.
class BondReader {
 public:
  BondReader(const Setting& root, Start& start)
      : root_(root),
        start_(start),
        recipe_(start.recipe),
        geometry_(geometry_of(recipe_.given.box)),
        particles_(static_cast<std::int64_t>(recipe_.particle_count() / recipe_.copy_count())),
        knows_positions_(!recipe_.places_any() && !recipe_.regrows) {}

  void read_chains() {
    const std::vector<Setting> tables = root_.elements_of("species");
    for (std::size_t species = 0; species < tables.size(); ++species) {
      if (tables[species].has("chain")) read_chain(tables[species], static_cast<std::int32_t>(species));
    }
  }

  /// Reads a [[bond]] that lists its own pairs.
  void read_list(const Setting& table, const std::filesystem::path& folder) {
    if (const auto type = table.find("type"))
      type->refuse("that picks bonds of start.file. Leave it out, or leave out the `pairs` or the `file`");
    const Lengths lengths = read_lengths(table["length"]);
    for (const Setting& pair : table.elements_of("pairs")) {
      const std::vector<Setting> ends = pair.elements();
      if (ends.size() != 2) pair.refuse("give two particles, as in [0, 1]");
      add({ends[0].integer(), ends[1].integer()}, lengths, [&] { return pair.place(); });
    }
    if (!table.has("file")) return;
    const std::filesystem::path path = table["file"].resolve_file(folder);
    for (const ListedPair& row : read_pairs_file(path))
      add(row.particles, lengths, [&] { return fmt::format("{}:{}", path.string(), row.line); });
    has_read_files_ = true;
  }

  /// Takes the start file's bonds, apart from those that the scenario has itself. The `tables` give their lengths.
  void read_start_file(const std::vector<Setting>& tables) {
    FileBonds file = std::move(start_.file_bonds);
    // A run that an earlier release has begun had no bonds.
    if (recipe_.defaults == Defaults::of_format_1 || (root_["start"].has("bonds") && !root_["start"]["bonds"].flag()))
      file = {};
    if (!tables.empty() && file.rows.empty())
      tables.front().complain("lists no pairs, and no start file has bonds; give `pairs` or a `file`");
    for (const Setting& table : tables) give_lengths(table, file);
    index_bonds();
    std::erase_if(file.rows,
                  [&](const FileBonds::Row& row) { return places_.contains(key_of(row.first, row.second)); });
    if (file.rows.empty() || !guess_lengths(file)) return;
    for (const FileBonds::Row& row : file.rows) {
      const Lengths lengths = file.types[row.type].lengths.value();
      add({row.first, row.second}, lengths, [&] { return start_.file->string(); });
    }
    has_read_files_ = true;
  }

  /// Lets a resumed run notice that a file has other bonds.
  void hash_files() const {
    if (!has_read_files_) return;
    Hasher hasher;
    hasher.add(start_.input_hash);
    for (const auto& [first, second, shortest, longest] : recipe_.bonds) {
      hasher.add(key_of(first, second));
      hasher.add(shortest);
      hasher.add(longest);
    }
    start_.input_hash = hasher.value();
  }

 private:
  static std::uint64_t key_of(std::int32_t a, std::int32_t b) {
    return rank_of(static_cast<Index>(a), static_cast<Index>(b));
  }

  [[nodiscard]] std::optional<std::string> fault_of(const Lengths& lengths) const {
    const std::optional<std::string> fault = bond_lengths_fault(lengths[0], lengths[1]);
    return fault ? fault : reach_fault(lengths[1], geometry_);
  }

  [[nodiscard]] Lengths read_lengths(const Setting& list) const {
    const std::vector<Setting> numbers = list.elements();
    if (numbers.size() != 2) list.refuse("give the shortest and the longest length, as in [0.9, 1.1]");
    const Lengths lengths{numbers[0].real(), numbers[1].real()};
    if (const auto fault = fault_of(lengths)) list.complain(*fault);
    return lengths;
  }

  /// The ids that a species' particles will have, and their mean diameter. Placed balls come species by species.
  [[nodiscard]] std::pair<std::vector<std::int32_t>, double> beads_of(std::int32_t species) const {
    const SpeciesRecipe& kind = recipe_.species[species];
    const std::vector<Particle>& given = recipe_.given.particles;
    std::size_t earlier = 0;
    for (std::int32_t before = 0; before < species; ++before) earlier += recipe_.species[before].count;
    std::vector<std::int32_t> ids;
    double radius = 0;
    const auto take = [&](std::size_t id, double own_radius) {
      ids.push_back(static_cast<std::int32_t>(earlier + id));
      radius += (own_radius - radius) / static_cast<double>(ids.size());
    };
    for (std::size_t row = 0; row < given.size(); ++row) {
      if (given[row].species == species) take(row, given[row].radius);
    }
    const auto first = static_cast<std::size_t>(
        std::ranges::count_if(given, [&](const Particle& ball) { return ball.species < species; }));
    for (std::size_t ordinal = 0; ordinal < kind.count; ++ordinal) take(first + ordinal, kind.radius_of(ordinal));
    return {std::move(ids), 2 * radius};
  }

  void read_chain(const Setting& table, std::int32_t species) {
    SpeciesRecipe& kind = recipe_.species[species];
    require_memory_for(recipe_.particle_count(), table);
    const auto [beads, diameter] = beads_of(species);
    const Setting chain = table["chain"];
    if (beads.empty()) chain.complain("has no beads, and a source adds single balls only; give the species a count");
    if (kind.cells)
      chain.complain(R"(cannot lie on a lattice of `cells`; leave those out, and use placement = "lattice")");
    const auto length = static_cast<std::size_t>(chain.resolve("length", std::int64_t{std::ssize(beads)}).integer());
    if (beads.size() % length != 0) {
      chain["length"].refuse(
          fmt::format("the species has {} beads in all. Use a count that is a multiple of the length, such as {}",
                      beads.size(), (beads.size() / length + 1) * length));
    }
    const Origin origin = chain.value().origin;
    const auto [shortest, longest] =
        read_lengths(chain.resolve("bond", Value::List{{0.9 * diameter, origin}, {1.1 * diameter, origin}}));
    if (length > 2 && longest < 0.6 * diameter) {
      chain["bond"].refuse(
          fmt::format("beads that are next but one would overlap, since they are {:.6g} wide. Bonds are plain "
                      "lengths, so use about that",
                      diameter));
    }
    kind.chain = Chain{length, shortest, longest};
    const std::size_t first = recipe_.bonds.size();
    append_chain_bonds(*kind.chain, beads, recipe_.bonds);
    for (const Bond& bond : std::span(recipe_.bonds).subspan(first)) check_length(bond, [&] { return chain.place(); });
  }

  void check_length(const Bond& bond, const std::function<std::string()>& place) const {
    if (const auto fault = knows_positions_ ? bond_fault(bond, recipe_.given.particles, geometry_) : std::nullopt) {
      throw InputError(
          fmt::format("{}: the bond of the particles {} and {} {}", place(), bond.first, bond.second, *fault));
    }
  }

  /// Chains alone cannot repeat a pair, so they go without this index, and save its memory.
  void index_bonds() {
    for (std::size_t at = places_.size(); at < recipe_.bonds.size(); ++at)
      places_[key_of(recipe_.bonds[at].first, recipe_.bonds[at].second)] = at;
  }

  /// Lists often name each pair from both its ends, so a repeat with the same lengths counts once.
  void add(const std::array<std::int64_t, 2>& ends, const Lengths& lengths, const std::function<std::string()>& place) {
    if (ends[0] == ends[1] || std::ranges::max(ends) >= particles_) {
      throw InputError(fmt::format("{}: the bond joins the particles {} and {}; use two different ones, from 0 to {}",
                                   place(), ends[0], ends[1], particles_ - 1));
    }
    const Bond bond{static_cast<std::int32_t>(ends[0]), static_cast<std::int32_t>(ends[1]), lengths[0], lengths[1]};
    if (const auto fault = fault_of(lengths)) throw InputError(fmt::format("{}: a bond {}", place(), *fault));
    index_bonds();
    if (const auto earlier = places_.find(key_of(bond.first, bond.second)); earlier != places_.end()) {
      if (Lengths{recipe_.bonds[earlier->second].shortest, recipe_.bonds[earlier->second].longest} == lengths) return;
      throw InputError(
          fmt::format("{}: the particles {} and {} have a bond already, with other lengths; keep one of the two",
                      place(), bond.first, bond.second));
    }
    check_length(bond, place);
    recipe_.bonds.push_back(bond);
  }

  void give_lengths(const Setting& table, FileBonds& file) const {
    std::vector<std::string> names;
    bool is_used = false;
    for (FileBonds::Type& type : file.types) {
      if (names.size() < 20) names.push_back(quote(type.name));
      if (table.has("type") && table["type"].text() != type.name) continue;
      type.lengths = read_lengths(table["length"]);
      is_used = true;
    }
    if (!is_used)
      table["type"].refuse(fmt::format("the start file has no such bonds. Use one of {}", fmt::join(names, ", ")));
  }

  /// A type without lengths gets a tenth of its mean length as play to either side, or more if its bonds need that.
  /// Returns false if the box is too small for such bonds.
  bool guess_lengths(FileBonds& file) const {
    std::vector<std::vector<double>> measured(file.types.size());
    for (const auto& [first, second, type] : file.rows) {
      if (!file.types[type].lengths)
        measured[type].push_back(length_of({first, second}, recipe_.given.particles, geometry_));
    }
    std::vector<std::string> guesses;
    for (std::size_t type = 0; type < measured.size(); ++type) {
      if (measured[type].empty()) continue;
      const double mean =
          std::reduce(measured[type].begin(), measured[type].end()) / static_cast<double>(measured[type].size());
      const auto [least, most] = std::ranges::minmax(measured[type]);
      const Lengths lengths{std::min(0.9 * mean, least), std::max(1.1 * mean, most)};
      if (const auto fault = fault_of(lengths)) {
        start_.notes.push_back(fmt::format("{}: ignoring its bonds, since the type {} {}", start_.file->string(),
                                           quote(file.types[type].name), *fault));
        return false;
      }
      file.types[type].lengths = lengths;
      if (guesses.size() < 10) {
        guesses.push_back(
            fmt::format("{} gets {:.4g} to {:.4g}", quote(file.types[type].name), lengths[0], lengths[1]));
      }
    }
    if (guesses.empty()) return true;
    start_.notes.push_back(fmt::format(
        "{}: it gives its bonds no lengths, so from their present ones, the type {}. A [[bond]] with a `length` sets "
        "others, and start.bonds = false leaves them out",
        start_.file->string(), fmt::join(guesses, ", ")));
    return true;
  }

  const Setting& root_;
  Start& start_;
  StartRecipe& recipe_;
  BoxGeometry geometry_;
  /// The number in one copy of the box.
  std::int64_t particles_;
  /// Whether the given particles are all there are, and stay where they are.
  bool knows_positions_;
  /// Where each pair's bond is in the recipe, for the first so many of them.
  std::unordered_map<std::uint64_t, std::size_t> places_;
  bool has_read_files_ = false;
};

}  // namespace

void read_bonds(const Setting& root, const std::filesystem::path& folder, Start& start) {
  BondReader reader(root, start);
  reader.read_chains();
  std::vector<Setting> for_start_file;
  for (const Setting& table : root.elements_of("bond")) {
    if (table.has("pairs") || table.has("file")) {
      reader.read_list(table, folder);
    } else {
      // A table for all types comes first, so that those for one type override it.
      for_start_file.insert(table.has("type") ? for_start_file.end() : for_start_file.begin(), table);
    }
  }
  if (!for_start_file.empty() || !start.file_bonds.rows.empty()) reader.read_start_file(for_start_file);
  reader.hash_files();
}

}  // namespace carom
