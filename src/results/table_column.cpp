#include "results/table_column.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "formats/text/word_lines.hpp"

namespace carom {
namespace {

template <class Number>
Number number_in(const char* element) {
  Number number{};
  std::memcpy(&number, element, sizeof number);
  return number;
}

}  // namespace

TableColumn::TableColumn(std::string name, hdf5::Handle dataset, std::vector<Step> steps, std::uint64_t offset,
                         std::uint64_t readable)
    : name_(std::move(name)), dataset_(std::move(dataset)), steps_(std::move(steps)), offset_(offset) {
  readable_ = std::min<std::uint64_t>(readable, hdf5::element_count(hdf5::shape_of(dataset_)));

  const hdf5::Handle type(H5Dget_type(dataset_.id()));
  if (H5Tget_class(type.id()) == H5T_STRING) {
    kind_ = Kind::text;
    element_bytes_ = std::clamp<std::size_t>(H5Tget_size(type.id()), 1, 4096);
  } else if (H5Tget_class(type.id()) == H5T_INTEGER) {
    kind_ = H5Tget_sign(type.id()) == H5T_SGN_NONE ? Kind::bits : Kind::integer;
  }
  if (const auto meanings = hdf5::text_attribute(dataset_, "flag_meanings"); meanings && kind_ == Kind::integer) {
    std::vector<std::string_view> words;
    split_words(*meanings, words, " ");
    labels_ = hdf5::texts_attribute(dataset_, "labels");
    if (labels_.empty()) labels_.assign(words.begin(), words.end());
    const std::vector<std::int64_t> values = hdf5::integers_attribute(dataset_, "flag_values");
    first_label_ = values.empty() ? 0 : values.front();
  }
}

const char* TableColumn::element_of(std::uint64_t row) {
  std::uint64_t index = offset_;
  for (const Step& step : steps_) index += row / step.repeat % step.size * step.stride;
  if (index - cache_first_ >= cache_count_) {
    if (index >= readable_) throw hdf5::Error("a dataset has too few rows");
    constexpr std::uint64_t cached = 2048;
    cache_first_ = index - index % cached;
    cache_count_ = std::min(cached, readable_ - cache_first_);
    cache_.resize(cache_count_ * element_bytes_);
    const hdf5::Handle text = hdf5::fixed_string_type(element_bytes_);
    const std::array types{H5T_NATIVE_DOUBLE, H5T_NATIVE_INT64, H5T_NATIVE_UINT64, text.id()};
    hdf5::read_flat(dataset_, types.at(static_cast<std::size_t>(kind_)), cache_.data(), cache_first_, cache_count_);
  }
  return &cache_[(index - cache_first_) * element_bytes_];
}

TableColumn::Cell TableColumn::cell(std::uint64_t row) {
  const char* const element = element_of(row);
  if (kind_ == Kind::real) {
    const auto number = number_in<double>(element);
    if (number >= 0 && number < static_cast<double>(labels_.size())) return labels_[static_cast<std::size_t>(number)];
    return number;
  }
  if (kind_ == Kind::bits) return number_in<std::uint64_t>(element);
  if (kind_ == Kind::text) return std::string_view(element, strnlen(element, element_bytes_));
  if (labels_.empty()) return number_in<std::int64_t>(element);
  const std::uint64_t label = number_in<std::uint64_t>(element) - static_cast<std::uint64_t>(first_label_);
  return label < labels_.size() ? labels_[label] : std::string_view();
}

}  // namespace carom
