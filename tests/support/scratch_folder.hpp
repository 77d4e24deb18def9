#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace carom::test {

/// An empty folder that lasts as long as this object. A process has one at a time.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Makes the folders that the `name` has, and returns the file's path.
  std::string write(const std::string& name, const std::string& contents) {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << contents;
    return (path_ / name).string();
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("carom-test-" + std::to_string(getpid()));
};

}  // namespace carom::test
