#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "core/archive.hpp"
#include "results/hdf5/hdf5.hpp"

// A checkpoint holds everything that a run needs to go on. It is either a file of its own or a dataset inside a
// finished result. docs/batch.md describes the format.
namespace carom {

/// The version of the wrapper around the sections, which have versions of their own. A release reads every earlier
/// version.
inline constexpr std::uint32_t checkpoint_format_version = 2;

/// Transfers the sections of a checkpoint. The same function serves for saving and for loading.
using CheckpointBody = std::function<void(Archive&)>;

/// Writes a checkpoint file. The old file is replaced atomically, and only once the new one is on the disk. Throws
/// RunError.
void save_checkpoint(const std::filesystem::path& path, const CheckpointBody& body);

/// Writes a checkpoint into an empty, extendible dataset of bytes. Throws hdf5::Error.
void embed_checkpoint(const hdf5::Handle& dataset, const CheckpointBody& body);

/// Whether a result keeps a checkpoint. Throws InputError if the file cannot be read.
bool has_embedded_checkpoint(const std::filesystem::path& result);

/// Loads a checkpoint file, or the checkpoint inside a complete result. Throws InputError.
void load_checkpoint(const std::filesystem::path& path, const CheckpointBody& body);

/// Waits until a file or a folder is on the disk. Throws RunError.
void sync_to_disk(const std::filesystem::path& path);

}  // namespace carom
