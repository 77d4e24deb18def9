#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "run/ensemble/member_source.hpp"
#include "run/report.hpp"

namespace carom {

/// Gathers the summary of an ensemble or of a hybrid model from its blocks. It keeps only counts, a hash and the first
/// few failures, so its size does not depend on the number of members, nor its contents on how they were computed.
class EnsembleSummary {
 public:
  explicit EnsembleSummary(const MemberSource& source);

  /// Blocks must come in the order of their members. `hash` is hash_of() the block.
  void add(const MemberBlock& block, std::uint64_t hash);

  [[nodiscard]] std::int64_t failed() const { return failed_; }

  /// The summary as it is stored. It leaves out a single member's list of events, which may be of any length.
  [[nodiscard]] Json json() const;
  [[nodiscard]] Json events() const;

 private:
  void add_only_member(Json& json) const;

  const MemberSource& source_;
  std::uint64_t hash_ = 0;
  std::int64_t failed_ = 0;
  std::vector<Failure> first_failures_;
  /// Counts the members that have one of the source's gaps. Gaps whose columns this ensemble lacks are left out.
  struct GapCount {
    std::string meaning;
    std::size_t column;
    std::size_t beside;
    std::uint64_t members = 0;
  };
  std::vector<GapCount> gaps_;
  /// For each of the source's caveats, the indices of its columns, and whether it has applied to a member so far.
  struct CaveatWatch {
    const MemberSource::Caveat* caveat;
    std::vector<std::size_t> columns;
    bool has_applied = false;

    void add(const MemberBlock& block);
  };
  std::vector<CaveatWatch> caveats_;
  std::set<std::string> block_notes_;
  /// If the run has a single member, this holds its events and the first value of each column.
  MemberBlock only_;
};

/// Turns the JSON of a summary into lines for people.
std::string ensemble_summary_text(const Json& summary);

/// Gives a text such as "40960: alpha0 (4096) x replica (10)", from the summary's "members" and "axes".
std::string members_text(const Json& summary);
Json axes_json(const EnsembleLayout& layout);

}  // namespace carom
