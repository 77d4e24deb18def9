#include "run/output_file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

bool is_taken(const fs::path& path) {
  std::error_code error;
  return fs::exists(fs::symlink_status(path, error));
}

[[noreturn]] void refuse_existing(const fs::path& path) {
  throw InputError(fmt::format("{} exists; choose another name, or replace it with --force", path.string()));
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

}  // namespace

OutputFile::OutputFile(const RunOptions& options, std::string stem, std::string suffix, double bytes,
                       std::span<const fs::path> inputs)
    : stem_(std::move(stem)),
      suffix_(std::move(suffix)),
      is_named_(!options.output.empty()),
      force_(is_named_ && options.force),
      path_(options.output) {
  if (is_named_) {
    check_named_place(inputs);
    // A link to a larger disk stays a link.
    std::error_code error;
    target_ = fs::weakly_canonical(path_, error);
    if (error) throw InputError(fmt::format("cannot write {}: {}", path_.string(), error.message()));
  } else {
    choose_free_name();
  }
  const fs::path folder = target_.has_parent_path() ? target_.parent_path() : ".";
  check_folder(folder, path_, bytes);
  temporary_ = folder / fmt::format(".carom-{}-{:08x}.tmp", getpid(), std::random_device()());
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void OutputFile::choose_free_name() {
  path_ = stem_ + suffix_;
  for (int number = 2; is_taken(path_) || is_taken(member_folder()); ++number) {
    path_ = fmt::format("{}-{}{}", stem_, number, suffix_);
  }
  target_ = path_;
}

void OutputFile::check_named_place(std::span<const fs::path> inputs) const {
  if (!is_taken(path_) && path_.has_filename()) return;
  std::error_code error;
  if (!fs::is_regular_file(path_, error)) {
    throw InputError(
        fmt::format("{} is not a plain file; give -o a file name, such as {}{}", path_.string(), stem_, suffix_));
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path_, input, error)) {
      throw InputError(fmt::format("{} is an input of this run; choose another name for the result", path_.string()));
    }
  }
  if (!force_) refuse_existing(path_);
}

void OutputFile::publish() {
  std::error_code error;
  while (!force_) {
    // Unlike renaming, linking fails if the name is taken.
    fs::create_hard_link(temporary_, target_, error);
    if (!error) {
      fs::remove(temporary_, error);
      return;
    }
    if (!is_taken(target_)) break;  // The file system has no hard links.
    if (is_named_) refuse_existing(path_);
    choose_free_name();
  }
  fs::rename(temporary_, target_, error);
  if (error) throw RunError(fmt::format("cannot write {}: {}", path_.string(), error.message()));
}

}  // namespace carom
