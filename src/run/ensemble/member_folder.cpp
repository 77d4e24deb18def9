#include "run/ensemble/member_folder.hpp"

#include <fmt/format.h>

#include <functional>
#include <ranges>
#include <string>
#include <system_error>
#include <vector>

#include "carom/core/error.hpp"
#include "results/checkpoint.hpp"
#include "results/output_file.hpp"
#include "results/run_parts.hpp"

namespace carom {
namespace {

std::vector<std::filesystem::path> member_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string stem = entry.path().stem().string();
    if (entry.path().extension() == ".h5md" && stem.size() >= 6 &&
        stem.find_first_not_of("0123456789") == std::string::npos) {
      files.push_back(entry.path());
    }
  }
  return files;
}

/// Gives a file a second name or, failing that, copies it: the file system may have no hard links, or the two folders
/// may be on different disks. The new name appears only once the file is whole.
void link_or_copy(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::create_hard_link(std::filesystem::canonical(from), to, error);
  if (!error) return;
  const std::filesystem::path copy = to.string() + ".tmp";
  std::filesystem::copy_file(from, copy, std::filesystem::copy_options::overwrite_existing);
  sync_to_disk(copy);
  std::filesystem::rename(copy, to);
}

/// A member that is under way, or very large, has segments. Any that `to` has must not be taken for the new file's.
void link_segments(const std::filesystem::path& from, const std::filesystem::path& to) {
  const std::filesystem::path folder = to.string() + ".parts";
  std::filesystem::remove_all(folder);
  for (const std::filesystem::path& segment : segment_files(from)) {
    std::filesystem::create_directory(folder);
    link_or_copy(segment, folder / segment.filename());
  }
}

/// Does nothing if `from` is missing, or `to` is there. The segments come first, so that `to` is whole once it is
/// there.
void link_member(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (!std::filesystem::exists(from) || std::filesystem::exists(to)) return;
  link_segments(from, to);
  link_or_copy(from, to);
}

void move_over(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  if (error == std::errc::cross_device_link) {
    link_or_copy(from, to);
  } else if (error) {
    throw std::filesystem::filesystem_error("cannot rename", from, to, error);
  }
  // Even renaming leaves the old name, if both are links to one file.
  std::filesystem::remove(from);
}

void change_folder(const std::filesystem::path& folder, const std::function<void()>& change) {
  try {
    change();
  } catch (const std::filesystem::filesystem_error& error) {
    throw RunError(fmt::format("cannot write {}: {}; go on with --resume", folder.string(), error.code().message()));
  }
}

}  // namespace

std::string member_file_name(std::uint64_t member) { return fmt::format("{:06}.h5md", member); }

std::string waiting_file_name(const MemberIdentity& identity) {
  return fmt::format("member-{}-{}.h5md", identity.seed_point, identity.replica);
}

std::string checkpoint_name(const MemberIdentity& identity) {
  return fmt::format("member-{}-{}.checkpoint", identity.seed_point, identity.replica);
}

std::filesystem::path waiting_folder(const std::filesystem::path& result) {
  return pending_member_folder(result) / "waiting";
}

std::optional<std::filesystem::path> final_state_of(const std::filesystem::path& file) {
  try {
    const std::vector<RunPart> parts = read_run_parts(file);
    for (const RunPart& part : parts | std::views::reverse) {
      if (part.contents.complete && has_embedded_checkpoint(part.path)) return part.path;
    }
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void check_member_folder(const std::filesystem::path& folder, bool force) {
  if (std::error_code error; std::filesystem::exists(folder, error) && !std::filesystem::is_directory(folder, error)) {
    throw InputError(
        fmt::format("{} is in the way of the members' folder; choose another name with -o", folder.string()));
  }
  if (!force && !member_files(folder).empty()) {
    throw InputError(fmt::format("{} holds another run's members; choose another name, or replace them with --force",
                                 folder.string()));
  }
}

void prepare_member_folder(const std::filesystem::path& folder, bool keeps_files) {
  std::error_code error;
  std::filesystem::create_directory(folder, error);
  for (const std::filesystem::path& file : member_files(folder)) {
    if (!error && !keeps_files) std::filesystem::remove(file, error);
  }
  if (error) throw RunError(fmt::format("cannot write {}: {}", folder.string(), error.message()));
}

void discard_waiting_files(const std::filesystem::path& result) {
  const std::filesystem::path pending = pending_member_folder(result);
  change_folder(pending, [&] { std::filesystem::remove_all(pending); });
}

void gather_member_files(const std::filesystem::path& folder, const NumberedMembers& members,
                         const std::filesystem::path& result) {
  const std::filesystem::path waiting = waiting_folder(result);
  change_folder(waiting, [&] {
    std::filesystem::create_directories(waiting);
    for (std::uint64_t index = 0; index < members.range.count; ++index) {
      const std::uint64_t member = members.range.member(index);
      link_member(folder / member_file_name(member),
                  waiting / waiting_file_name(members.numbering.identity_of(member)));
    }
  });
}

void number_member_files(const NumberedMembers& members, const std::filesystem::path& result) {
  const std::filesystem::path pending = pending_member_folder(result);
  const std::filesystem::path waiting = waiting_folder(result);
  change_folder(pending, [&] {
    // A run that was killed in this step may have had other numbers.
    for (const std::filesystem::path& file : member_files(pending)) std::filesystem::remove(file);
    for (std::uint64_t index = 0; index < members.range.count; ++index) {
      const std::uint64_t member = members.range.member(index);
      link_member(waiting / waiting_file_name(members.numbering.identity_of(member)),
                  pending / member_file_name(member));
    }
    for (const std::filesystem::path& file : member_files(pending)) sync_to_disk(file);
    sync_to_disk(pending);
  });
}

std::filesystem::path keep_result(const std::filesystem::path& result) {
  std::filesystem::path kept = result;
  change_folder(result, [&] {
    for (int number = 1;; ++number) {
      kept.replace_filename(fmt::format("{}-earlier{}{}", result.stem().string(),
                                        number > 1 ? fmt::format("-{}", number) : "", result.extension().string()));
      // A run that was killed in this step has linked the result already.
      if (std::error_code ignored; std::filesystem::equivalent(result, kept, ignored)) break;
      if (!is_free_for_result(kept)) continue;
      link_or_copy(result, kept);
      break;
    }
    const std::filesystem::path kept_folder = member_folder_of(kept);
    for (const std::filesystem::path& file : member_files(member_folder_of(result))) {
      std::filesystem::create_directory(kept_folder);
      link_member(file, kept_folder / file.filename());
    }
  });
  return kept;
}

void take_over_member_files(const std::filesystem::path& result, const std::filesystem::path& folder) {
  const std::filesystem::path pending = pending_member_folder(result);
  change_folder(folder, [&] {
    if (!std::filesystem::exists(pending)) return;
    std::filesystem::create_directory(folder);
    // A member that has failed may have no file, and must not inherit the one that had its number. The waiting folder
    // goes before the first file is moved, so while it is there, the pending folder shows which members have files.
    if (std::filesystem::exists(waiting_folder(result))) {
      for (const std::filesystem::path& file : member_files(folder)) {
        if (std::filesystem::exists(pending / file.filename())) continue;
        std::filesystem::remove_all(file.string() + ".parts");
        std::filesystem::remove(file);
      }
      std::filesystem::remove_all(waiting_folder(result));
    }
    for (const std::filesystem::path& file : member_files(pending)) {
      link_segments(file, folder / file.filename());
      move_over(file, folder / file.filename());
    }
    std::filesystem::remove_all(pending);
  });
}

}  // namespace carom
