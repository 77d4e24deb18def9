#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "ensemble/layout.hpp"
#include "ensemble/member_numbering.hpp"

// The folder beside an ensemble's result holds its members' own files, under their numbers. A run that would extend or
// renumber those files leaves that folder alone until it is complete, in these steps:
//
// 1. gather_member_files() links the old files into the waiting folder, where the run extends them and adds its own.
//    A file is never reopened for writing, so nothing that happens to a link changes the old file.
// 2. number_member_files() links them into the pending folder under their new numbers.
// 3. The run's segment is marked complete. From then on, readers look into the pending folder first.
// 4. take_over_member_files() moves them into the members' folder.
//
// After a kill, each step can be done again. Where a file system has no hard links, the files are copied.
namespace carom {

/// The members of a run or a shard, and what their numbers stand for.
struct NumberedMembers {
  MemberNumbering numbering;
  MemberRange range;
};

std::string member_file_name(std::uint64_t member);

/// These two names stay the same if the sweep grows again.
std::string waiting_file_name(const MemberIdentity& identity);
std::string checkpoint_name(const MemberIdentity& identity);

std::filesystem::path waiting_folder(const std::filesystem::path& result);

/// The part of a member's file that keeps the state at its latest end. There is none if the file is missing, damaged or
/// unfinished, or was written without a checkpoint.
std::optional<std::filesystem::path> final_state_of(const std::filesystem::path& file);

/// Throws InputError if `folder` is something other than a folder, or holds members' files and `force` is not set.
void check_member_folder(const std::filesystem::path& folder, bool force);

/// Creates the folder. Unless it `keeps_files`, it removes the members' files of an earlier run, but no other files.
/// This function and those below throw RunError.
void prepare_member_folder(const std::filesystem::path& folder, bool keeps_files);

/// Removes the waiting and the pending files of a result.
void discard_waiting_files(const std::filesystem::path& result);

/// `folder` holds the files of these `members`. A file that is waiting already is newer, and stays.
void gather_member_files(const std::filesystem::path& folder, const NumberedMembers& members,
                         const std::filesystem::path& result);

void number_member_files(const NumberedMembers& members, const std::filesystem::path& result);

/// Gives a result and its members' files a second name, under which they outlast a successor. Returns that name.
std::filesystem::path keep_result(const std::filesystem::path& result);

/// Replaces the files in `folder` by the pending ones, if there are any.
void take_over_member_files(const std::filesystem::path& result, const std::filesystem::path& folder);

}  // namespace carom
