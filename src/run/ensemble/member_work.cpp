#include "run/ensemble/member_work.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/stopwatch.hpp"

namespace carom {

MemberRange MemberWork::block(std::uint64_t index) const {
  return {members.member(index * block_size), members.stride, std::min(block_size, members.count - index * block_size)};
}

std::optional<std::vector<MemberBlock>> MemberWork::compute(
    std::uint64_t index, const MemberSource& source, const std::function<void(double)>& on_progress,
    const std::function<bool()>& should_stop, const std::function<void(const std::string&)>& on_note) const {
  const MemberRange range = block(index);
  std::vector<MemberBlock> pieces;
  for (std::uint64_t begin = 0, end = 0; begin < range.count; begin = end + 1) {
    for (end = begin; end < range.count && !stored.holds(range.member(end));) ++end;
    if (end == begin) continue;
    auto piece = source.run({{range.member(begin), range.stride, end - begin},
                             member_folder,
                             files_wait,
                             checkpoint_folder,
                             resumes,
                             on_progress,
                             should_stop,
                             on_note});
    if (!piece) return pieces.empty() ? std::nullopt : std::optional(std::move(pieces));
    if (pieces.emplace_back(std::move(*piece)).status.size() < end - begin) break;
  }
  return pieces;
}

std::uint64_t choose_block_size(const MemberSource& source, const MemberRange& members, int threads) {
  constexpr std::uint64_t lanes = 32;
  constexpr double longest_seconds = 0.5;
  const std::uint64_t each = members.count / static_cast<std::uint64_t>(threads);
  const std::uint64_t share = std::min((each / 4 / lanes + 1) * lanes, std::max<std::uint64_t>(each, 1));
  const std::uint64_t size = std::min<std::uint64_t>(source.workload.block_size, share);
  if (size <= lanes) return size;

  struct TooSlow {};
  const Stopwatch trial;
  const auto watch = [&](double /*members*/) {
    if (trial.seconds() > longest_seconds) throw TooSlow();
  };
  try {
    const std::uint64_t spread = members.stride * (members.count / lanes);
    static_cast<void>(source.run(
        {.members = {members.first, spread, lanes}, .on_progress = watch, .should_stop = [] { return false; }}));
  } catch (const TooSlow&) {
    return lanes;
  }
  return std::min(size, lanes * static_cast<std::uint64_t>(std::clamp(longest_seconds / trial.seconds(), 1.0, 1e6)));
}

}  // namespace carom
