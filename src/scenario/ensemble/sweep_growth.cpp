#include "scenario/ensemble/sweep_growth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "carom/core/error.hpp"
#include "core/resources.hpp"
#include "scenario/ensemble/member_table.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

/// How one axis of a sweep has grown. The rows of a table are such an axis too.
struct GrownAxis {
  std::uint64_t stored_size = 1;
  std::uint64_t size = 1;
  /// The new index of each stored value. It may be empty if the axis is unchanged.
  std::vector<std::uint64_t> places;
};

using SameEntry = std::function<bool(std::uint64_t stored, std::uint64_t wanted)>;

/// Finds the places of the stored entries, each after the one before. It ends at the first that has none.
void find_in_order(const SameEntry& is_same, GrownAxis& axis) {
  axis.places.clear();
  for (std::uint64_t index = 0; index < axis.size && axis.places.size() < axis.stored_size; ++index) {
    if (is_same(axis.places.size(), index)) axis.places.push_back(index);
  }
}

/// Whether the first stored entry that has no place is among the wanted ones, but too early.
bool is_out_of_order(const SameEntry& is_same, const GrownAxis& axis) {
  for (std::uint64_t index = 0; index < axis.size; ++index) {
    if (is_same(axis.places.size(), index) && !std::ranges::binary_search(axis.places, index)) return true;
  }
  return false;
}

/// The rounding errors of an evenly spaced range are in proportion to its ends, even at a value near zero.
double rounding_of_range(const SweptKey& swept) {
  if (!swept.listed.empty() || swept.spacing.is_logarithmic) return 0;
  return 2e-15 * std::max(std::abs(swept.spacing.from), std::abs(swept.spacing.to));
}

GrownAxis match_grid_values(const SweptKey& stored, const SweptKey& wanted, const std::string& key,
                            const std::string& result) {
  GrownAxis axis{stored.size(), wanted.size()};
  require_memory(100 * static_cast<double>(axis.size), fmt::format("the values of ensemble.grid.{} need", key),
                 "run the new ones under another name");
  SameEntry is_same = [&](std::uint64_t old, std::uint64_t index) {
    if (wanted.is_number()) return stored.at(old) == wanted.at(index);
    return first_difference(wanted.to_value(wanted.at(index)), stored.to_value(stored.at(old))).empty();
  };
  // Exact matches are tried first, since a study of chaos may list values that differ in their last bits.
  find_in_order(is_same, axis);
  if (axis.places.size() < axis.stored_size && wanted.quantity().kind == ValueKind::real) {
    const double rounding = std::max(rounding_of_range(stored), rounding_of_range(wanted));
    is_same = [&, rounding](std::uint64_t old, std::uint64_t index) {
      return std::abs(stored.at(old) - wanted.at(index)) <= std::max(rounding, 1e-13 * std::abs(stored.at(old)));
    };
    find_in_order(is_same, axis);
  }
  if (axis.places.size() == axis.stored_size) return axis;

  const double lost = stored.at(axis.places.size());
  const std::string shown = stored.is_number() ? fmt::to_string(lost) : to_inline_toml(stored.to_value(lost));
  const std::string fault = is_out_of_order(is_same, axis)
                                ? fmt::format("has {} in another order than the stored sweep", shown)
                                : fmt::format("lacks {}, which the stored sweep has", shown);
  const bool are_ranges = stored.listed.empty() && wanted.listed.empty() && stored.size() > 1;
  throw InputError(fmt::format(
      "cannot resume {}: ensemble.grid.{} {}; keep the stored values in their order and add others anywhere{}, or "
      "choose another name with -o",
      result, key, fault,
      are_ranges ? fmt::format(" (with the stored ends, count = {} would do)", 2 * stored.size() - 1) : ""));
}

/// Returns the `written` entry of the grid or, if rounding has moved a stored value, a list that has the stored bits.
Value with_stored_bits(const Value& written, const SweptKey& stored, const SweptKey& wanted, const GrownAxis& axis) {
  bool has_moved = false;
  for (std::uint64_t old = 0; old < axis.stored_size && wanted.is_number(); ++old)
    has_moved = has_moved || stored.at(old) != wanted.at(axis.places[old]);
  if (!has_moved) return written;
  Value::List values;
  values.reserve(axis.size);
  for (std::uint64_t index = 0; index < axis.size; ++index) values.push_back(wanted.to_value(wanted.at(index)));
  for (std::uint64_t old = 0; old < axis.stored_size; ++old) values[axis.places[old]].data = stored.at(old);
  return {std::move(values), written.origin};
}

/// Compares the points of a wanted ensemble with those of a stored one. Wherever the wanted ones are a growth of the
/// stored ones, it writes them into both resolved scenarios. Any difference that then remains is one to refuse.
class PointMatcher {
 public:
  PointMatcher(const EnsemblePlan& plan, Value& resolved, Value& stored, const std::string& result)
      : plan_(plan), resolved_(resolved), stored_(stored), result_(result) {}

  [[nodiscard]] const std::vector<GrownAxis>& axes() const { return axes_; }

  void match_grid() {
    Value* const wanted_grid = resolved_.find("ensemble")->find("grid");
    Value* const stored_grid = stored_.find("ensemble")->find("grid");
    if (wanted_grid == nullptr || stored_grid == nullptr) return;
    std::vector<const SweptKey*> shared;
    // The plan has the grid's keys first, in their written order.
    for (std::size_t index = 0; const Value::Entry& entry : std::get<Value::Table>(wanted_grid->data)) {
      const SweptKey& swept = plan_.swept()[index++];
      Value* const stored_entry = stored_grid->find(entry.key);
      if (stored_entry == nullptr) continue;
      shared.push_back(&swept);
      GrownAxis& axis = axes_.emplace_back(GrownAxis{swept.size(), swept.size()});
      if (first_difference(entry.value, *stored_entry).empty()) continue;
      const SweptKey old = read_grid_entry(plan_.keys(), {entry.key, *stored_entry});
      axis = match_grid_values(old, swept, entry.key, result_);
      Value kept = std::exchange(*stored_entry, entry.value);
      if (axis.size > axis.stored_size) kept = with_stored_bits(entry.value, old, swept, axis);
      grid_entries_.push_back({entry.key, std::move(kept)});
    }
    for (const SweptKey* swept : shared) share_placeholder(*swept);
  }

  /// Gives the scenario that goes on the grid values with the stored bits. They are kept out of the comparison, since a
  /// long list is slow to write and to parse.
  void restore_grid(Value& root) {
    for (Value::Entry& entry : grid_entries_)
      root.find("ensemble")->find("grid")->put(entry.key, std::move(entry.value));
  }

  /// Returns the bits in which the hash of the table has changed.
  std::uint64_t match_table(const std::vector<std::optional<std::uint64_t>>& stored_rows) {
    if (!plan_.table_file() || stored_.find("ensemble")->find("table") == nullptr) return 0;
    const std::span<const SweptKey> columns = plan_.table_columns();
    const std::vector<std::uint64_t> rows = hashes_of_rows(columns);
    GrownAxis& axis = axes_.emplace_back(GrownAxis{rows.size(), rows.size()});
    if (!stored_rows.empty()) {
      axis.stored_size = stored_rows.size();
      // A row that is unknown is taken to follow the one before. The hash of the whole table shows whether it does.
      const SameEntry is_same = [&](std::uint64_t old, std::uint64_t row) {
        return stored_rows[old].value_or(rows[row]) == rows[row];
      };
      find_in_order(is_same, axis);
      if (axis.places.size() < axis.stored_size) refuse_table(axis.places.size(), is_out_of_order(is_same, axis));
    }
    for (const SweptKey& column : columns) share_placeholder(column);
    if (axis.size == axis.stored_size) return 0;
    return hash_of_table(columns) ^ hash_of_table(with_rows(columns, plan_.keys(), axis.places));
  }

 private:
  /// A swept key's first value holds its place in the scenario, and changes if a value is put before it.
  void share_placeholder(const SweptKey& swept) {
    for (Value* tree : {&resolved_, &stored_})
      apply_override(*tree, plan_.keys(), swept.path, swept.to_value(swept.at(0)));
  }

  [[noreturn]] void refuse_table(std::uint64_t row, bool has_moved) const {
    throw InputError(fmt::format(
        "cannot resume {}: ensemble.table {} row {} of the stored sweep, counted from 1; keep the stored columns, and "
        "the stored rows in their order, and add rows anywhere, or choose another name with -o",
        result_, has_moved ? "has moved" : "has lost or changed", row + 1));
  }

  const EnsemblePlan& plan_;
  Value& resolved_;
  Value& stored_;
  const std::string& result_;
  std::vector<GrownAxis> axes_;
  Value::Table grid_entries_;
};

/// A hybrid model keeps events and frames by default only if it has one member. A sweep that has grown from one member
/// goes on keeping them, so that those of the first are not lost.
void keep_output_of_one_member(const Value& written, const Value& stored, Value& resolved) {
  const Value* const given = written.find("output");
  const Value* const kept = stored.find("output");
  for (const char* key : {"events", "frame_interval"}) {
    const bool is_given = given != nullptr && given->find(key) != nullptr;
    if (!is_given && kept != nullptr && kept->find(key) != nullptr) resolved.find("output")->put(key, *kept->find(key));
  }
}

/// The new index of each stored point. The first axis varies slowest.
std::vector<std::uint64_t> places_of_points(std::span<const GrownAxis> axes) {
  std::vector<std::uint64_t> places{0};
  for (const GrownAxis& axis : axes) {
    for (const std::uint64_t outer : std::exchange(places, {})) {
      for (std::uint64_t old = 0; old < axis.stored_size; ++old)
        places.push_back(outer * axis.size + (axis.places.empty() ? old : axis.places[old]));
    }
  }
  return places;
}

}  // namespace

GrownSweep grow_sweep(const Scenario::Document& wanted, const EnsemblePlan& plan, const std::string& wanted_config,
                      const StoredSweep& stored, const std::string& result) {
  Value resolved = parse_toml(wanted_config, wanted.name);
  Value stored_tree = parse_toml(stored.config, result);
  PointMatcher matcher(plan, resolved, stored_tree, result);
  GrownSweep grown{.history = stored.history};
  if (plan.is_ensemble() && stored_tree.find("ensemble") != nullptr && model_of(stored_tree) == plan.model()) {
    matcher.match_grid();
    grown.input_hash_change = matcher.match_table(stored.row_hashes);
    if (plan.model() != particle_model) keep_output_of_one_member(wanted.root, stored_tree, resolved);
  }
  grown.resumption = resume_scenario(wanted, to_toml(resolved), to_toml(stored_tree), result);
  matcher.restore_grid(grown.resumption.document.root);

  for (const GrownAxis& axis : matcher.axes()) grown.stored_points *= axis.stored_size;
  const std::vector<std::uint64_t>& seed_points = stored.history.seed_points;
  if (!seed_points.empty() && seed_points.size() != grown.stored_points)
    throw InputError(fmt::format("{} is damaged: seed_point does not number the points", result));
  const std::uint64_t points = plan.members() / plan.replicas();
  grown.has_more_points = points > grown.stored_points;
  if (grown.has_more_points) {
    require_memory(100 * static_cast<double>(points), fmt::format("renumbering {} points needs", points),
                   "run the new ones under another name");
    grown.history.seed_points = grown_seed_points(seed_points, places_of_points(matcher.axes()), points);
  }
  return grown;
}

}  // namespace carom
