#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ensemble/layout.hpp"
#include "ensemble/member_numbering.hpp"
#include "scenario/document.hpp"
#include "scenario/ensemble/swept_key.hpp"

namespace carom {

/// Says which members a scenario has, and how they differ. A scenario without [ensemble] has one member.
///
/// A point is one combination of a grid's values, or one row of a table, and each point has the same number of
/// replicas. Members are numbered point by point, with the replica varying fastest. A member's values and seed are
/// computed from its number alone, so any thread or rank can run any member, and nothing but a table's rows is stored
/// for each. Only a sweep that has grown needs a list of the numbers from which its points take their seeds.
class EnsemblePlan {
 public:
  /// Throws InputError.
  explicit EnsemblePlan(const Scenario::Document& document, SweepHistory history = {});
  EnsemblePlan(const EnsemblePlan&) = delete;
  EnsemblePlan& operator=(const EnsemblePlan&) = delete;
  ~EnsemblePlan() = default;

  [[nodiscard]] const std::string& model() const { return model_; }
  [[nodiscard]] Defaults defaults() const { return defaults_; }
  [[nodiscard]] Keys keys() const { return keys_; }
  [[nodiscard]] std::uint64_t members() const { return points_ * replicas_; }
  [[nodiscard]] std::uint64_t replicas() const { return replicas_; }
  [[nodiscard]] const SweepHistory& history() const { return history_; }
  [[nodiscard]] const MemberNumbering& numbering() const { return numbering_; }
  /// The member that was the first before the sweep grew.
  [[nodiscard]] std::uint64_t oldest_member() const { return numbering_.number_of({}).value_or(0); }
  [[nodiscard]] bool is_ensemble() const { return tree_.find("ensemble") != nullptr; }
  [[nodiscard]] const std::vector<SweptKey>& swept() const { return swept_; }
  [[nodiscard]] bool has_draws() const { return !swept_.empty() && swept_.back().source == SweptKey::Source::random; }

  /// The conformed scenario that the members share. Each swept key holds a placeholder value.
  [[nodiscard]] const Value& tree() const { return tree_; }

  /// Fills `numbers` with one member's number for each swept key. A drawn number may be outside its key's range.
  void numbers_of(std::uint64_t member, std::span<double> numbers) const;
  [[nodiscard]] std::uint64_t seed_of(std::uint64_t member) const;

  /// Returns the scenario of one member alone, with its own values and seed. It has not been conformed.
  [[nodiscard]] Value tree_of(std::uint64_t member) const;

  /// Returns a few members, spread evenly from the first to the last, for checks and estimates before the run. The
  /// oldest member is among them.
  [[nodiscard]] std::vector<std::uint64_t> sample() const;

  /// Returns the result's axes, and a column for each swept key that is not an axis. The axes compute their coordinates
  /// from this plan, so the plan must outlive the layout.
  [[nodiscard]] EnsembleLayout layout() const;

  /// Begins the block of results for a range of members, with the columns that layout() declares. `numbers` receives
  /// what numbers_of() gives for each member in turn.
  [[nodiscard]] MemberBlock begin_block(const MemberRange& range, std::vector<double>& numbers) const;

  [[nodiscard]] const std::optional<std::filesystem::path>& table_file() const { return table_file_; }
  /// The swept keys that come from the table, if there is one.
  [[nodiscard]] std::span<const SweptKey> table_columns() const {
    return std::span(swept_).first(table_file_ ? strides_.size() : 0);
  }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  void read_sweeps(Value& ensemble, const std::filesystem::path& folder);
  void refuse_conflicts(const Scenario::Document& document) const;
  void count_members(const Value& ensemble);

  std::string model_;
  Defaults defaults_;
  std::vector<Key> keys_;
  Value tree_;
  SweepHistory history_;
  MemberNumbering numbering_;
  /// The keys of the grid or the table come first, and the random ones after them.
  std::vector<SweptKey> swept_;
  /// For each key of the grid or the table, the number of consecutive points that share one of its values.
  std::vector<std::uint64_t> strides_;
  std::uint64_t points_ = 1;
  std::uint64_t replicas_ = 1;
  bool has_replica_axis_ = false;
  std::uint64_t seed_ = 1;
  std::optional<std::filesystem::path> table_file_;
  std::vector<std::string> notes_;
};

}  // namespace carom
