#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/archive.hpp"
#include "ensemble/layout.hpp"
#include "ensemble/member_numbering.hpp"
#include "results/run_parts.hpp"

namespace carom {

/// How a part of an ensemble numbers its members. Throws InputError.
MemberNumbering numbering_of(const RunPart& part);

/// The members that files hold already, and that are therefore copied and not computed. The files are those of an
/// earlier run, perhaps with fewer points or replicas, or the shards that are to be merged. So resuming and merging are
/// both an ordinary run in which some or all members are found here.
class StoredMembers {
 public:
  StoredMembers() = default;
  /// Members go by this numbering, whatever numbers they have in a file.
  explicit StoredMembers(MemberNumbering numbering) : numbering_(std::move(numbering)) {}

  /// Throws InputError.
  void add(const RunPart& part);

  [[nodiscard]] bool holds(std::uint64_t member) const { return find(member).has_value(); }

  /// Whether a member that has failed in this block is done in the only file that has been added.
  [[nodiscard]] bool has_done_any_failure_of(const MemberBlock& block) const;

  /// One past the last member in the file that was added last.
  [[nodiscard]] std::uint64_t end_of_last_file() const;

  /// Puts a block together from the files, and from the members that they lack, which have been `computed` in order.
  [[nodiscard]] MemberBlock assemble(const MemberRange& range, std::vector<MemberBlock> computed,
                                     const EnsembleLayout& layout) const;

  void transfer(Archive& archive) { archive(numbering_, files_); }

 private:
  struct File {
    std::string path;
    /// It is empty if it is the same as that of the run, so that many shards do not each keep a copy.
    std::optional<MemberNumbering> numbering;
    Shard shard;
    std::uint64_t rows = 0;

    void transfer(Archive& archive) { archive(path, numbering, shard.index, shard.count, rows); }
  };

  struct Place {
    std::size_t file;
    std::uint64_t row;
  };

  [[nodiscard]] std::optional<Place> find(std::uint64_t member) const;

  MemberNumbering numbering_;
  std::vector<File> files_;
};

}  // namespace carom
