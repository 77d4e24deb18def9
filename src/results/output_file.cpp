#include "results/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ranges>
#include <system_error>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "core/write_error.hpp"
#include "results/checkpoint.hpp"
#include "results/run_parts.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

bool is_taken(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

[[noreturn]] void refuse_existing(const fs::path& path) {
  throw InputError(
      fmt::format("{} exists; choose another name, replace it with --force, or go on with --resume", path.string()));
}

void check_folder(const fs::path& folder, const fs::path& path, double bytes) {
  std::error_code error;
  if (!fs::is_directory(folder, error)) {
    throw InputError(
        fmt::format("cannot write {}: there is no folder {}; create it first", path.string(), folder.string()));
  }
  if (access(folder.c_str(), W_OK) != 0) {
    throw InputError(fmt::format("cannot write {}: {}; choose another folder with -o", path.string(),
                                 std::generic_category().message(errno)));
  }
  const auto available = static_cast<double>(fs::space(folder, error).available);
  if (!error && bytes > available) {
    throw InputError(
        fmt::format("{} would take about {}, and {} is free there; use fewer frames, fields or members, or "
                    "another disk",
                    path.string(), format_bytes(bytes), format_bytes(available)));
  }
}

void rename_or_fail(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) throw WriteError(fmt::format("cannot write {}: {}", to.string(), error.message()));
}

void remove_or_fail(const fs::path& path) {
  std::error_code error;
  fs::remove(path, error);
  if (error) throw WriteError(fmt::format("cannot remove {}: {}", path.string(), error.message()));
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

bool is_free_for_result(const fs::path& path) {
  return !is_taken(path) && !is_taken(member_folder_of(path)) && !is_taken(parts_folder(path));
}

OutputFile::OutputFile(const OutputRequest& request, std::string stem, std::string suffix)
    : stem_(std::move(stem)),
      suffix_(std::move(suffix)),
      is_named_(!request.path.empty()),
      force_(is_named_ && request.force),
      resume_(request.resume),
      on_note_(request.on_note),
      path_(request.path) {
  if (!is_named_ && (resume_ || request.is_shard)) {
    throw InputError(fmt::format("{} needs the result's name; add -o FILE", resume_ ? "--resume" : "--shard"));
  }
  if (force_ && resume_) throw InputError("--force starts afresh, and --resume goes on; use one of the two");
  if (!is_named_) {
    choose_free_name();
    return;
  }
  std::error_code error;
  if (is_taken(path_) || !path_.has_filename()) {
    if (!fs::is_regular_file(path_, error)) {
      throw InputError(
          fmt::format("{} is not a plain file; give -o a file name, such as {}{}", path_.string(), stem_, suffix_));
    }
    if (!force_ && !resume_) refuse_existing(path_);
  }
  // If the path is a symbolic link, for example to a larger disk, its target is replaced and the link stays.
  target_ = fs::weakly_canonical(path_, error);
  if (error) throw InputError(fmt::format("cannot write {}: {}", path_.string(), error.message()));
}

OutputFile::~OutputFile() {
  if (lock_ < 0) return;
  for (const fs::path& path : {temporary_path(), parts() / "lock", parts()}) {
    std::error_code ignored;
    fs::remove(path, ignored);
  }
  close(lock_);
}

void OutputFile::check_room(double bytes, std::span<const fs::path> inputs) const {
  for (const fs::path& input : inputs) {
    if (std::error_code error; fs::equivalent(path_, input, error)) {
      throw InputError(fmt::format("{} is an input of this run; choose another name for the result", path_.string()));
    }
  }
  check_folder(folder_of(target_), path_, bytes);
}

fs::path OutputFile::parts() const { return parts_folder(path_); }
bool OutputFile::resumes() const { return resume_ && is_taken(path_); }

void OutputFile::choose_free_name() {
  do {
    path_ = ++last_number_ == 1 ? stem_ + suffix_ : fmt::format("{}-{}{}", stem_, last_number_, suffix_);
  } while (!is_free_for_result(path_));
  target_ = path_;
}

bool OutputFile::try_to_lock() {
  const fs::path path = parts() / "lock";
  for (int attempt = 0;; ++attempt) {
    mkdir(parts().c_str(), 0777);
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    // A run that has just ended may have removed the folder since mkdir, so try again.
    if (descriptor < 0 && errno == ENOENT && attempt < 100) continue;
    if (descriptor < 0) {
      throw InputError(fmt::format("cannot write {}: {}; choose another name with -o", parts().string(),
                                   std::generic_category().message(errno)));
    }
    // A file system that has no locks at all does not stop the run.
    const bool is_locked = flock(descriptor, LOCK_EX | LOCK_NB) == 0;
    const bool is_held = !is_locked && errno == EWOULDBLOCK;
    struct stat opened{};
    struct stat named{};
    if (!is_held && fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
        opened.st_ino == named.st_ino) {
      lock_ = descriptor;
      if (!is_locked && on_note_) {
        on_note_(fmt::format("this file system has no locks, so take care that no second process writes {}",
                             path_.string()));
      }
      return true;
    }
    close(descriptor);
    if (is_held) return false;
  }
}

void OutputFile::claim() {
  check_folder(folder_of(target_), path_, 0);
  while (!try_to_lock()) {
    if (is_named_) {
      throw InputError(
          fmt::format("another process is writing {}; wait until it ends, or choose another name", path_.string()));
    }
    choose_free_name();
  }
  if (is_taken(path_) && !force_ && !resume_) refuse_existing(path_);
  remove_or_fail(temporary_path());
}

void OutputFile::publish() const {
  remove_checkpoints();
  std::error_code ignored;
  fs::remove_all(pending_member_folder(path_), ignored);
  // The newest segment is removed first, so that a kill leaves a shorter run instead of one with a hole.
  const std::vector<fs::path> segments = segment_files(path_);
  std::ranges::for_each(segments | std::views::reverse, remove_or_fail);
  rename_or_fail(temporary_path(), target_);
}

fs::path OutputFile::add_segment() const {
  fs::path segment = next_segment(path_, suffix_);
  rename_or_fail(temporary_path(), segment);
  return segment;
}

void OutputFile::replace_with(const fs::path& file) const {
  sync_to_disk(file);
  // The order keeps the result readable after a kill at any point. An ensemble's older segments must not outlast its
  // newest. A particle run's segments stay valid on top of the joined file, as long as the oldest is removed first.
  const std::vector<fs::path> segments = segment_files(path_);
  const bool is_segment = file != temporary_path();
  if (!is_segment) rename_or_fail(file, target_);
  for (const fs::path& segment : segments) {
    if (segment != file) remove_or_fail(segment);
  }
  if (is_segment) rename_or_fail(file, target_);
}

void OutputFile::remove_checkpoints() const {
  std::vector<fs::path> files;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(parts(), error)) {
    const std::string name = entry.path().filename().string();
    if (name.ends_with(".checkpoint") || name.ends_with(".checkpoint.tmp")) files.push_back(entry.path());
  }
  std::ranges::for_each(files, remove_or_fail);
}

}  // namespace carom
