#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "carom/run/run.hpp"

namespace carom {

/// The place of a result. The file is begun under a temporary name and takes its own only once it holds a frame, so a
/// run that cannot start replaces nothing.
class OutputFile {
 public:
  /// Throws InputError if the place is taken, is one of the run's `inputs`, or lacks room for `bytes`.
  OutputFile(const RunOptions& options, std::string stem, std::string suffix, double bytes,
             std::span<const std::filesystem::path> inputs);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Removes the temporary file if it is still there.
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_; }

  /// Where an ensemble keeps its members' own files.
  [[nodiscard]] std::filesystem::path member_folder() const { return path_.string() + ".members"; }

  /// Gives the temporary file its name. A name that was chosen freely changes if another run has taken it meanwhile.
  void publish();

 private:
  void choose_free_name();
  void check_named_place(std::span<const std::filesystem::path> inputs) const;

  std::string stem_;
  std::string suffix_;
  bool is_named_;
  bool force_;
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

}  // namespace carom
