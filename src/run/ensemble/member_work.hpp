#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "run/ensemble/member_source.hpp"
#include "run/ensemble/stored_members.hpp"

namespace carom {

/// The members of a run or a shard, cut into blocks. It holds plain values only, and all that is needed to compute any
/// block, so that it can be sent to other processes.
struct MemberWork {
  /// The resolved scenario.
  std::string config;
  Defaults defaults = Defaults::current;
  SweepHistory history;
  MemberRange members;
  std::uint64_t block_size = 1;
  StoredMembers stored;
  std::string member_folder;
  bool files_wait = false;
  std::string checkpoint_folder;
  bool resumes = false;

  [[nodiscard]] std::uint64_t blocks() const { return (members.count + block_size - 1) / block_size; }
  [[nodiscard]] MemberRange block(std::uint64_t index) const;

  /// Runs the stretches of a block that are not among the `stored` members. If the run stops, it returns only what
  /// has been done up to the first gap, or nothing.
  [[nodiscard]] std::optional<std::vector<MemberBlock>> compute(
      std::uint64_t index, const MemberSource& source, const std::function<void(double)>& on_progress,
      const std::function<bool()>& should_stop, const std::function<void(const std::string&)>& on_note = {}) const;

  void transfer(Archive& archive) {
    archive(config, defaults, history, members.first, members.stride, members.count, block_size, stored, member_folder,
            files_wait, checkpoint_folder, resumes);
  }
};

/// Chooses the source's own block size, unless `threads` would then idle or a block would take over half a second, and
/// so hold up commits and stops. It times a few members to find out.
std::uint64_t choose_block_size(const MemberSource& source, const MemberRange& members, int threads);

}  // namespace carom
