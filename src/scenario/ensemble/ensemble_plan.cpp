#include "scenario/ensemble/ensemble_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "carom/core/error.hpp"
#include "scenario/ensemble/ensemble_keys.hpp"
#include "scenario/ensemble/member_table.hpp"
#include "scenario/model_keys.hpp"
#include "scenario/schema/overrides.hpp"
#include "scenario/schema/setting.hpp"
#include "scenario/schema/sweep_table.hpp"

namespace carom {
namespace {

using Source = SweptKey::Source;

/// An HDF5 dataset may have 32 axes. The replicas take one, and the frames of a trajectory another.
constexpr std::size_t most_grid_keys = 30;

bool is_within(const std::string& path, const std::string& outer) {
  return path == outer || path.starts_with(outer + ".");
}

/// Returns some value that the key admits. It only holds the key's place in the shared scenario, so that conform()
/// passes.
double stand_in(const SweptKey& swept) {
  if (swept.source != Source::random) return swept.at(0);
  const Key& rule = swept.rule;
  for (const double number : {swept.distribution.a, std::round(swept.distribution.a), 1.0, rule.highest, rule.lowest,
                              rule.lowest + 1, rule.highest - 1}) {
    if (rule.admits(number)) return number;
  }
  return (rule.lowest + rule.highest) / 2;
}

}  // namespace

EnsemblePlan::EnsemblePlan(const Scenario::Document& document, SweepHistory history)
    : model_(model_of(document.root)),
      defaults_(document.defaults),
      keys_(keys_of(document.root)),
      tree_(document.root),
      history_(std::move(history)) {
  if (Value* ensemble = tree_.find("ensemble")) {
    conform_value(*ensemble, keys_, *find_key(keys_, "ensemble"), "ensemble");
    read_sweeps(*ensemble, document.folder());
    refuse_conflicts(document);
    count_members(*ensemble);
    for (const SweptKey& swept : swept_) apply_override(tree_, keys_, swept.path, swept.to_value(stand_in(swept)));
  }
  conform(tree_, keys_);
  numbering_ = {replicas_, history_.seed_points};
  seed_ = static_cast<std::uint64_t>(std::get<std::int64_t>(tree_.find("seed")->data));
}

void EnsemblePlan::read_sweeps(Value& ensemble, const std::filesystem::path& folder) {
  const auto read_entries = [&](const char* table_name, const auto& read_entry) {
    Value* const sweep = ensemble.find(table_name);
    if (sweep == nullptr) return;
    flatten_sweep(*sweep);
    for (const Value::Entry& entry : std::get<Value::Table>(sweep->data)) swept_.push_back(read_entry(keys_, entry));
  };
  read_entries("grid", read_grid_entry);
  if (swept_.size() > most_grid_keys) {
    Setting(ensemble, "ensemble")["grid"].complain(
        fmt::format("has {} keys; the limit is {}. List the members in a table", swept_.size(), most_grid_keys));
  }
  if (const auto name = Setting(ensemble, "ensemble").find("table")) {
    table_file_ = name->resolve_file(folder);
    swept_ = read_member_table(*table_file_, keys_, notes_);
  }
  read_entries("random", read_random_entry);
}

/// Refuses a swept key that is also overridden, or that overlaps or excludes another swept key, and a random seed.
void EnsemblePlan::refuse_conflicts(const Scenario::Document& document) const {
  const auto are_rivals = [&](const std::string& path, const SweptKey& swept) {
    const std::size_t name_begins = swept.path.rfind('.') + 1;
    const Key* const other = find_key(keys_, join_path(swept.rule.parent(), path.substr(path.rfind('.') + 1)));
    return other != nullptr && path.starts_with(swept.path.substr(0, name_begins)) &&
           (other->excludes == swept.rule.name() || swept.rule.excludes == other->name());
  };
  for (const SweptKey& swept : swept_) {
    for (const auto& [path, origin] : document.overrides) {
      if (is_within(path, swept.path) || are_rivals(path, swept)) {
        throw InputError(fmt::format("{}: the ensemble varies {} ({}); change its values there, or take it out",
                                     origin.place(), swept.name, swept.origin.place()));
      }
    }
    for (const SweptKey& earlier : std::span(swept_.data(), &swept)) {
      if (is_within(earlier.path, swept.path) || is_within(swept.path, earlier.path) ||
          are_rivals(earlier.path, swept)) {
        throw InputError(fmt::format("{}: {} cannot vary beside {} ({}); keep one of the two", swept.origin.place(),
                                     swept.name, earlier.name, earlier.origin.place()));
      }
    }
    if (swept.path == "seed" && swept.source == Source::random) {
      throw InputError(fmt::format("{}: seed cannot be drawn; each replica has its own already", swept.origin.place()));
    }
  }
}

void EnsemblePlan::count_members(const Value& ensemble) {
  const Value* const replicas = ensemble.find("replicas");
  if (replicas != nullptr) replicas_ = static_cast<std::uint64_t>(std::get<std::int64_t>(replicas->data));
  strides_.assign(swept_.size() - std::ranges::count(swept_, Source::random, &SweptKey::source), 1);
  has_replica_axis_ = replicas != nullptr || strides_.empty();

  auto members = static_cast<double>(replicas_);
  for (std::size_t index = table_file_ ? 1 : strides_.size(); index-- > 0;) {
    strides_[index] = points_;
    points_ *= swept_[index].size();
    members *= static_cast<double>(swept_[index].size());
  }
  if (members > max_members) {
    throw InputError(
        fmt::format("{}: the ensemble has {:.10g} members; the limit is {:g}. Use fewer values or replicas",
                    ensemble.origin.place(), members, max_members));
  }
}

void EnsemblePlan::numbers_of(std::uint64_t member, std::span<double> numbers) const {
  const std::uint64_t point = member / replicas_;
  for (std::size_t index = 0; index < strides_.size(); ++index) {
    numbers[index] = swept_[index].at(point / strides_[index] % swept_[index].size());
  }
  if (!has_draws()) return;
  const std::uint64_t seed = seed_of(member);
  for (std::size_t index = strides_.size(); index < swept_.size(); ++index) {
    const SweptKey& swept = swept_[index];
    RandomStream stream = draw_stream(seed, swept.name);
    const double drawn = swept.distribution.draw(stream);
    numbers[index] = swept.rule.type == Key::Type::integer ? std::round(drawn) : drawn;
  }
}

std::uint64_t EnsemblePlan::seed_of(std::uint64_t member) const {
  const std::uint64_t point = member / replicas_;
  std::uint64_t seed = seed_;
  for (std::size_t index = 0; index < strides_.size(); ++index) {
    const SweptKey& swept = swept_[index];
    if (swept.path == "seed") seed = static_cast<std::uint64_t>(swept.at(point / strides_[index] % swept.size()));
  }
  const auto [seed_point, replica] = numbering_.identity_of(member);
  return member_seed(seed, seed_point, replica);
}

Value EnsemblePlan::tree_of(std::uint64_t member) const {
  Value tree{Value::Table{}, tree_.origin};
  for (const auto& [key, value] : std::get<Value::Table>(tree_.data)) {
    if (key != "ensemble") tree.put(key, value);
  }
  std::vector<double> numbers(swept_.size());
  numbers_of(member, numbers);
  for (std::size_t index = 0; index < swept_.size(); ++index) {
    apply_override(tree, keys_, swept_[index].path, swept_[index].to_value(numbers[index]));
  }
  tree.find("seed")->data = static_cast<std::int64_t>(seed_of(member));
  return tree;
}

std::vector<std::uint64_t> EnsemblePlan::sample() const {
  const std::uint64_t count = std::min<std::uint64_t>(members(), 32);
  std::vector<std::uint64_t> chosen{0};
  for (std::uint64_t index = 1; index < count; ++index) chosen.push_back(index * (members() - 1) / (count - 1));
  if (std::ranges::count(chosen, oldest_member()) == 0) chosen.push_back(oldest_member());
  return chosen;
}

EnsembleLayout EnsemblePlan::layout() const {
  EnsembleLayout layout{
      .model = model_, .defaults = defaults_, .last_axis_is_replica = has_replica_axis_, .replicas = replicas_};
  layout.input_hash = hash_of_table(table_columns());
  if (table_file_) layout.axes.push_back({{"member", ValueKind::integer}, points_});
  for (const SweptKey& swept : swept_) {
    if (swept.source == Source::grid) {
      layout.axes.push_back(
          {swept.quantity(), swept.size(), [&swept](std::uint64_t index) { return swept.at(index); }});
    } else {
      layout.columns.push_back({swept.quantity()});
    }
  }
  if (has_replica_axis_) layout.axes.push_back({{"replica", ValueKind::integer}, replicas_});
  return layout;
}

MemberBlock EnsemblePlan::begin_block(const MemberRange& range, std::vector<double>& numbers) const {
  const std::size_t count = range.count;
  const std::size_t width = swept_.size();
  numbers.resize(count * width);
  for (std::size_t member = 0; member < count; ++member) {
    numbers_of(range.member(member), std::span(numbers).subspan(member * width, width));
  }
  MemberBlock block{.first = range.first, .stride = range.stride};
  for (std::size_t index = 0; index < width; ++index) {
    if (swept_[index].source == Source::grid) continue;
    std::vector<double>& column = block.columns.emplace_back(count);
    for (std::size_t member = 0; member < count; ++member) column[member] = numbers[member * width + index];
  }
  return block;
}

}  // namespace carom
