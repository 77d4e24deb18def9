#pragma once

#include <string>
#include <string_view>

namespace carom::test {

/// Changes an HDF5 file through the library, by one edit for every six bytes of `edits`: it removes, copies, retypes
/// and reshapes objects, and changes values and attributes. Random changes to the file's bytes would hardly ever get
/// past the library to Carom's own checks.
void edit_hdf5_file(const std::string& path, std::string_view edits);

}  // namespace carom::test
