#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "scenario/ensemble/swept_key.hpp"

namespace carom {

/// Reads ensemble.table, a CSV file with a column for each key and a row for each member. Columns that name no key are
/// ignored, with a remark in `notes`. Throws InputError.
std::vector<SweptKey> read_member_table(const std::filesystem::path& path, Keys keys, std::vector<std::string>& notes);

/// Results store these hashes, so they must not change. That of a row depends on no other row. Its `numbers` are as the
/// `columns` hold them, and may be missing.
std::uint64_t hash_of_table(std::span<const SweptKey> columns);
std::uint64_t hash_of_row(std::span<const SweptKey> columns, std::span<const double> numbers);
std::vector<std::uint64_t> hashes_of_rows(std::span<const SweptKey> columns);

/// Returns the columns that a table with only these `rows` would give.
std::vector<SweptKey> with_rows(std::span<const SweptKey> columns, Keys keys, std::span<const std::uint64_t> rows);

}  // namespace carom
