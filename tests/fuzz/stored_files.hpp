#pragma once

#include <string>

#include "support/scratch_folder.hpp"

// The fuzz targets whose input is a list of edits to one of the files in tests/stored. Its first byte picks the file.
namespace carom::test {

ScratchFolder& fuzz_folder();

/// The path of an H5MD file that no longer says that it is Carom's.
std::string edited_trajectory(const std::string& edits);

/// Gives a result to every command that reads one.
void read_edited_result(const std::string& edits);

/// Every three bytes of `edits` change one byte of the checkpoint, and two that are left over cut it short.
void load_edited_checkpoint(const std::string& edits);

}  // namespace carom::test
