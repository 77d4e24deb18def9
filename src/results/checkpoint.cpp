#include "results/checkpoint.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

#include "core/write_error.hpp"

namespace carom {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int error) {
  throw WriteError(fmt::format("cannot write {}: {}", path.string(), std::generic_category().message(error)));
}

void transfer_checkpoint(Archive archive, const CheckpointBody& body) {
  constexpr auto mark = std::to_array("carom checkpoint");
  auto stored_mark = mark;
  std::uint32_t version = checkpoint_format_version;
  archive(stored_mark, version);
  if (stored_mark != mark) throw Archive::Damaged("it does not begin as one");
  if (version > checkpoint_format_version) {
    throw Archive::TooNew(
        fmt::format("format version {}, and this Carom reads up to {}", version, checkpoint_format_version));
  }
  if (version == 1) archive.omit_section_marks();
  body(archive);
  archive.seal();
}

/// Saves a checkpoint through `write`. Small pieces are buffered, because each call of `write` is slow.
void save_through(const std::function<void(std::span<const std::byte>)>& write, const CheckpointBody& body) {
  constexpr std::size_t large = 1U << 20U;
  std::vector<std::byte> gathered;
  const auto flush = [&] {
    if (!gathered.empty()) write(gathered);
    gathered.clear();
  };
  const auto take = [&](std::span<std::byte> piece) {
    if (gathered.size() + piece.size() > large) flush();
    if (piece.size() > large) {
      write(piece);
    } else {
      gathered.insert(gathered.end(), piece.begin(), piece.end());
    }
  };
  transfer_checkpoint(Archive::saving(take), body);
  flush();
}

void load_embedded(const std::string& name, const CheckpointBody& body) {
  const hdf5::Lock lock;
  const hdf5::Handle dataset = hdf5::open(hdf5::open_file(name), "parameters/checkpoint");
  hsize_t next = 0;
  const auto read = [&](std::span<std::byte> piece) {
    hdf5::read(dataset, H5T_NATIVE_UINT8, piece.data(), {next}, {piece.size()});
    next += piece.size();
  };
  transfer_checkpoint(Archive::loading(read, hdf5::shape_of(dataset).at(0)), body);
}

}  // namespace

void sync_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // Some file systems cannot sync a folder and report EINVAL, which is harmless.
  const bool failed = descriptor < 0 || (fsync(descriptor) != 0 && errno != EINVAL);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (failed) fail_to_write(path, error);
}

void save_checkpoint(const std::filesystem::path& path, const CheckpointBody& body) {
  const std::filesystem::path temporary = path.string() + ".tmp";
  try {
    std::ofstream file(temporary, std::ios::binary);
    save_through(
        [&](std::span<const std::byte> piece) {
          file.write(reinterpret_cast<const char*>(piece.data()), std::ssize(piece));
        },
        body);
    if (file) file.close();
    if (!file) fail_to_write(path, errno);
    sync_to_disk(temporary);
    if (rename(temporary.c_str(), path.c_str()) != 0) fail_to_write(path, errno);
  } catch (const RunError&) {
    unlink(temporary.c_str());
    throw;
  }
  sync_to_disk(path.parent_path());
}

void embed_checkpoint(const hdf5::Handle& dataset, const CheckpointBody& body) {
  hsize_t size = 0;
  save_through(
      [&](std::span<const std::byte> piece) {
        size += piece.size();
        hdf5::check(H5Dset_extent(dataset.id(), &size));
        hdf5::write(dataset, H5T_NATIVE_UINT8, piece.data(), {size - piece.size()}, {piece.size()});
      },
      body);
}

bool has_embedded_checkpoint(const std::filesystem::path& result) {
  try {
    const hdf5::Lock lock;
    return hdf5::exists(hdf5::open_file(result.string()), "parameters/checkpoint");
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", result.string(), error.what()));
  }
}

void load_checkpoint(const std::filesystem::path& path, const CheckpointBody& body) {
  const std::string name = path.string();
  const bool is_own_file = path.extension() == ".checkpoint";
  const auto refuse = [&](const std::exception& error) {
    throw InputError(fmt::format("the checkpoint in {} is damaged: {}; {} to run from the start", name, error.what(),
                                 is_own_file ? "remove that file" : "use --force in the place of --resume"));
  };
  try {
    if (is_own_file) {
      std::ifstream file(path, std::ios::binary | std::ios::ate);
      const auto size = static_cast<std::uint64_t>(std::max<std::streamoff>(file.tellg(), 0));
      file.seekg(0);
      const auto read = [&](std::span<std::byte> piece) {
        if (!file.read(reinterpret_cast<char*>(piece.data()), std::ssize(piece)))
          throw Archive::Damaged("it cannot be read");
      };
      transfer_checkpoint(Archive::loading(read, size), body);
    } else {
      load_embedded(name, body);
    }
  } catch (const Archive::TooNew& error) {
    throw InputError(fmt::format("the checkpoint in {} has {}; use a later Carom", name, error.what()));
  } catch (const Archive::Damaged& error) {
    refuse(error);
  } catch (const hdf5::Error& error) {
    refuse(error);
  }
}

}  // namespace carom
