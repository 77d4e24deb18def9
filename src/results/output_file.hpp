#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

namespace carom {

/// Where the user wants a result, and what may happen to a file that is already there.
struct OutputRequest {
  /// An empty path chooses a free name in the working directory.
  std::filesystem::path path;
  bool force = false;
  bool resume = false;
  bool is_shard = false;
  std::function<void(const std::string&)> on_note;
};

/// The folder in which an ensemble keeps its members' own files.
inline std::filesystem::path member_folder_of(const std::filesystem::path& result) {
  return result.string() + ".members";
}

/// Whether nothing has this name, nor that of a folder which belongs to such a result.
bool is_free_for_result(const std::filesystem::path& path);

/// Manages the name of a result and the folder of its parts, which holds the lock, the checkpoint and the later
/// segments. It writes no data itself. A file is begun under a temporary name and takes its real name only once it can
/// be read, so a run that cannot start replaces nothing.
class OutputFile {
 public:
  /// Chooses the path without touching any file. Throws InputError if the path is taken, and neither `force` nor
  /// `resume` allows that.
  OutputFile(const OutputRequest& request, std::string stem, std::string suffix);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Removes the temporary file and the lock, and then the folder of parts if it is empty.
  ~OutputFile();

  /// Throws InputError if the result would replace one of the run's `inputs`, or if its disk lacks room for `bytes`.
  void check_room(double bytes, std::span<const std::filesystem::path> inputs) const;

  /// Takes the lock that keeps other processes from writing this result. Throws InputError if another process holds it.
  void claim();

  /// Whether resuming was asked for, and an earlier run has left a result to go on from.
  [[nodiscard]] bool resumes() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path parts() const;
  [[nodiscard]] std::filesystem::path temporary_path() const { return parts() / "unfinished.tmp"; }
  [[nodiscard]] std::filesystem::path checkpoint_path() const { return parts() / "run.checkpoint"; }
  [[nodiscard]] std::filesystem::path member_folder() const { return member_folder_of(path_); }

  /// Makes the temporary file the result of a new run, and removes the checkpoints and segments of any earlier run.
  /// This function and those below throw RunError.
  void publish() const;

  /// Makes the temporary file the next segment, and returns its path.
  std::filesystem::path add_segment() const;

  /// Replaces the result and all its segments by `file`, which must hold everything that they do.
  void replace_with(const std::filesystem::path& file) const;

  void remove_checkpoints() const;

 private:
  void choose_free_name();
  bool try_to_lock();

  std::string stem_;
  std::string suffix_;
  /// Whether the user chose the path.
  bool is_named_;
  bool force_;
  bool resume_;
  std::function<void(const std::string&)> on_note_;
  std::filesystem::path path_;
  /// The path with symbolic links resolved, which is the file that gets replaced.
  std::filesystem::path target_;
  int last_number_ = 0;
  int lock_ = -1;
};

}  // namespace carom
