#include "scenario/file_species.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "io/text_file.hpp"
#include "io/typed_number.hpp"

namespace carom {
namespace {

std::optional<double> as_number(const std::string& label) { return parse_number(label, '.'); }

/// Numbers are sorted, so that 0, 1, 2 stay as they are; words keep the order in which they appear.
std::vector<std::string> names_from_labels(std::vector<std::string> labels) {
  if (labels.empty()) return {"0"};
  if (std::ranges::all_of(labels, [](const std::string& label) { return as_number(label) >= 0; })) {
    std::ranges::stable_sort(labels, {}, as_number);
  }
  return labels;
}

/// By name, in any letter case if none is exact; or by index, if no name is a number.
std::optional<std::size_t> find_species(const std::string& label, const std::vector<std::string>& names) {
  auto found = std::ranges::find(names, label);
  if (found == names.end()) found = std::ranges::find(names, to_lower(label), to_lower);
  const std::optional<double> number = as_number(label);
  if (found == names.end() && number) found = std::ranges::find(names, number, as_number);
  if (found != names.end()) return found - names.begin();
  if (std::ranges::any_of(names, [](const std::string& name) { return as_number(name).has_value(); }))
    return std::nullopt;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (number == static_cast<double>(index)) return index;
  }
  return std::nullopt;
}

/// Another program's types are seldom the scenario's names. A lone table takes them all. Otherwise tables take numbered
/// types in their order, and named ones too if the tables have no names.
std::optional<std::size_t> find_foreign_species(const StartFile& file, std::size_t label,
                                                const std::vector<std::string>& names) {
  bool are_unnamed = true;
  for (std::size_t index = 0; index < names.size(); ++index)
    are_unnamed = are_unnamed && names[index] == std::to_string(index);
  const std::optional<double> number = as_number(file.species_labels[label]);
  if (names.size() == 1) return 0;
  if (!are_unnamed && (!number || std::ranges::count(names, number, as_number) > 0))
    return find_species(file.species_labels[label], names);
  if (!number) return file.species_labels.size() == names.size() ? std::optional(label) : std::nullopt;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const bool is_by_order = are_unnamed || !as_number(names[index]);
    if (is_by_order && *number == static_cast<double>(index) + file.first_type) return index;
  }
  return std::nullopt;
}

void assign_by_label(StartFile& file, const std::string& file_name, const std::vector<std::string>& names,
                     bool are_its_own) {
  std::vector<std::optional<std::size_t>> indices;
  indices.reserve(file.species_labels.size());
  for (const std::string& label : file.species_labels) {
    indices.push_back(file.is_foreign && !are_its_own ? find_foreign_species(file, indices.size(), names)
                                                      : find_species(label, names));
  }
  for (std::size_t row = 0; row < file.particles.size(); ++row) {
    std::int32_t& species = file.particles[row].species;
    const std::optional<std::size_t> index = indices[species];
    if (!index) {
      throw InputError(
          fmt::format("{}: species is {}; use a name of the scenario's [[species]] ({}), or add a table of that name",
                      file.place(file_name, row), quote(file.species_labels[species]), fmt::join(names, ", ")));
    }
    species = static_cast<std::int32_t>(*index);
  }
}

/// The first table takes the first rows, and so on. A total that does not match is refused later.
void assign_by_count(StartFile& file, const std::string& file_name, const std::vector<Setting>& tables) {
  std::size_t row = 0;
  for (std::int32_t species = 0; std::cmp_less(species, tables.size()); ++species) {
    const auto count = tables[species].find("count");
    if (!count && std::cmp_less(species + 1, tables.size())) {
      tables[species].complain(
          fmt::format("has no count, and {} has no species column to tell its rows by; add either", file_name));
    }
    const bool is_last = std::cmp_equal(species + 1, tables.size());
    for (std::int64_t taken = 0; row < file.particles.size() && (is_last || taken < count->integer()); ++taken) {
      file.particles[row++].species = species;
    }
  }
}

}  // namespace

std::vector<std::string> assign_species(StartFile& file, const std::string& file_name,
                                        const std::vector<Setting>& tables) {
  constexpr std::size_t most_species = 10'000;
  if (file.species_labels.size() > most_species) {
    throw InputError(fmt::format("{}: the species column has {} different labels; use at most {}", file_name,
                                 file.species_labels.size(), most_species));
  }
  if (const auto label = std::ranges::find_if(file.species_labels, is_garbled); label != file.species_labels.end()) {
    throw InputError(fmt::format("{}: some letters of the species {} cannot be read; save the file as UTF-8", file_name,
                                 quote(*label)));
  }
  std::vector<std::string> names;
  names.reserve(tables.size());
  for (const Setting& table : tables) names.push_back(table["name"].text());
  if (tables.empty()) names = names_from_labels(file.species_labels);

  if (file.species_labels.empty()) {
    assign_by_count(file, file_name, tables);
  } else {
    assign_by_label(file, file_name, names, tables.empty());
  }

  for (std::int32_t species = 0; std::cmp_less(species, tables.size()); ++species) {
    const auto rows = std::ranges::count(file.particles, species, &Particle::species);
    const Setting count = tables[species].resolve("count", std::int64_t{rows});
    if (count.integer() != rows) {
      count.refuse(fmt::format("{} has {} rows of this species. Use that count, or leave it out", file_name, rows));
    }
  }
  return names;
}

}  // namespace carom
