#include "formats/gsd/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "carom/core/error.hpp"
#include "core/text.hpp"

namespace carom {

template <class Element>
std::vector<Element> GsdFile::read(std::uint64_t place, std::uint64_t count) const {
  if (place > size_ || count > (size_ - place) / sizeof(Element)) refuse("it ends too soon");
  std::vector<Element> values(count);
  stream_.seekg(static_cast<std::streamoff>(place))
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(count * sizeof(Element)));
  if (!stream_) refuse("it cannot be read");
  return values;
}

template <class Stored, class... Later>
std::vector<double> GsdFile::converted(const GsdEntry& entry, int type) const {
  if (type == 1) {
    const std::vector<Stored> values = read<Stored>(entry.place, entry.rows * entry.columns);
    return {values.begin(), values.end()};
  }
  if constexpr (sizeof...(Later) > 0) return converted<Later...>(entry, type - 1);
  refuse("a chunk holds no numbers");
}

GsdFile::GsdFile(const std::string& name) : stream_(name, std::ios::binary), name_(name) {
  size_ = static_cast<std::uint64_t>(std::max<std::streamoff>(stream_.seekg(0, std::ios::end).tellg(), 0));
  const GsdHeader header = read<GsdHeader>(0, 1).front();
  const std::uint32_t version = header.version >> 16U;
  if (version > 2)
    throw InputError(fmt::format("{} has GSD version {}, and Carom reads up to 2; convert it", name, version));
  if (const std::string_view schema(header.schema.data(), strnlen(header.schema.data(), header.schema.size()));
      schema != "hoomd") {
    throw InputError(fmt::format(R"({} has the schema {}; use "hoomd")", name, quote(schema)));
  }
  entries_ = read<GsdEntry>(header.index_place, header.index_entries);
  entries_.erase(std::ranges::find(entries_, 0U, &GsdEntry::place), entries_.end());
  if (!std::ranges::is_sorted(entries_, {}, &GsdEntry::frame)) refuse("its index is out of order");
  drop_cut_frames();

  // Version 1 gives each name 64 bytes, and version 2 packs them.
  const auto blocks = read<std::array<char, 64>>(header.names_place, header.name_entries);
  std::string_view rest(reinterpret_cast<const char*>(blocks.data()), 64 * blocks.size());
  while (!rest.empty() && rest.front() != '\0') {
    const std::string& added = names_.emplace_back(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(version < 2 ? 64 : added.size() + 1, rest.size()));
  }
}

void GsdFile::drop_cut_frames() {
  const auto is_cut = [&](const GsdEntry& entry) {
    // The index is GSD's code for the type.
    constexpr std::array<double, 11> widths{1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    const double bytes =
        static_cast<double>(entry.rows) * entry.columns * widths[entry.type < widths.size() ? entry.type : 0];
    return static_cast<double>(entry.place) + bytes > static_cast<double>(size_);
  };
  const auto cut = std::ranges::find_if(entries_, is_cut);
  // Without a whole frame, reading the chunk reports the damage.
  if (cut == entries_.end() || cut->frame == 0) return;
  entries_.erase(std::ranges::lower_bound(entries_, cut->frame, {}, &GsdEntry::frame), entries_.end());
  is_cut_short_ = true;
}

bool GsdFile::renews(std::string_view name) const {
  const auto id = std::ranges::find(names_, name) - names_.begin();
  return std::ranges::any_of(entries_, [&](const GsdEntry& entry) { return entry.frame > 0 && entry.name == id; });
}

std::size_t GsdFile::frames() const {
  return entries_.empty() ? 0 : std::min<std::uint64_t>(entries_.back().frame, INT32_MAX) + 1;
}

const GsdEntry* GsdFile::find(std::string_view name, std::uint64_t frame, std::optional<std::uint64_t> rows) const {
  const auto id = std::ranges::find(names_, name) - names_.begin();
  for (const std::uint64_t tried : {frame, std::uint64_t{0}}) {
    const auto own = std::ranges::equal_range(entries_, tried, {}, &GsdEntry::frame);
    const auto entry = std::ranges::find_if(own, [&](const GsdEntry& each) { return each.name == id; });
    if (entry == own.end()) continue;
    if (entry->rows == rows.value_or(entry->rows)) return &*entry;
    if (tried == frame) refuse(fmt::format("{} has {} rows, and should have {}", name, entry->rows, *rows));
  }
  return nullptr;
}

std::vector<double> GsdFile::numbers(std::string_view name, std::uint64_t frame, std::uint64_t rows,
                                     std::uint32_t columns) const {
  const GsdEntry* const entry = find(name, frame, rows);
  if (entry == nullptr) return {};
  if (entry->columns != columns)
    refuse(fmt::format("{} has {} columns, and should have {}", name, entry->columns, columns));
  return converted<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::int8_t, std::int16_t, std::int32_t,
                   std::int64_t, float, double>(*entry, entry->type);
}

double GsdFile::scalar(std::string_view name, std::uint64_t frame, double otherwise) const {
  const std::vector<double> value = numbers(name, frame, 1, 1);
  return value.empty() ? otherwise : value.front();
}

std::vector<std::string> GsdFile::texts(std::string_view name, std::uint64_t frame) const {
  std::vector<std::string> rows;
  const GsdEntry* const entry = find(name, frame, std::nullopt);
  if (entry == nullptr) return rows;
  if (entry->rows > 65536) refuse("it has too many types");
  const std::vector<char> letters = read<char>(entry->place, entry->rows * entry->columns);
  for (std::size_t first = 0; first < letters.size(); first += entry->columns)
    rows.emplace_back(&letters[first], strnlen(&letters[first], entry->columns));
  return rows;
}

void GsdFile::refuse(std::string_view fault) const {
  throw InputError(fmt::format("{} is damaged: {}; write it again", name_, fault));
}

}  // namespace carom
