#include "analysis/sample_series.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/block_series.hpp"
#include "numerics/series_error.hpp"

namespace carom {
namespace {

void merge_neighbours(std::vector<SampleSeries::Row>& rows) {
  std::vector<SampleSeries::Row> merged;
  for (std::size_t index = 0; SampleSeries::Row & row : rows) {
    if (index++ % 2 == 0) {
      merged.push_back(std::move(row));
      continue;
    }
    SampleSeries::Row& both = merged.back();
    both.samples += row.samples;
    both.clocks += row.clocks;
    both.sums.resize(std::max(both.sums.size(), row.sums.size()));
    add_to(std::span(both.sums).first(row.sums.size()), row.sums);
  }
  rows = std::move(merged);
}

}  // namespace

std::span<double> SampleSeries::begin_sample(double time, double clock, std::size_t size) {
  const auto is_full = [&] { return rows_.empty() || rows_.back().samples == stride_; };
  if (is_full() && rows_.size() == most_rows_) {
    merge_neighbours(rows_);
    stride_ *= 2;
  }
  if (is_full()) rows_.push_back({.start = time});
  ++samples_;
  Row& row = rows_.back();
  ++row.samples;
  row.clocks += clock;
  row.sums.resize(std::max(row.sums.size(), size));
  return row.sums;
}

std::span<const SampleSeries::Row> SampleSeries::since(double transient) const {
  return {std::ranges::lower_bound(rows_, transient, {}, &Row::start), rows_.end()};
}

std::size_t SampleSeries::rows_for(double samples) const {
  while (samples > static_cast<double>(most_rows_)) samples = std::ceil(samples / 2);
  return static_cast<std::size_t>(std::max(samples, 1.0));
}

std::vector<SampleSeries::Row> SampleSeries::rows(double expected_samples) const {
  std::vector<Row> rows = rows_;
  while (rows.size() > rows_for(expected_samples)) merge_neighbours(rows);
  rows.resize(rows_for(expected_samples));
  return rows;
}

void SampleSeries::add_estimate(const std::string& name, std::size_t index, double transient, AnalysisResult& result,
                                Counter counter) const {
  constexpr std::size_t most_blocks = 64;
  constexpr std::size_t fewest_blocks = 8;
  const std::span<const Row> kept = since(transient);
  const std::size_t rows_a_block = (kept.size() + most_blocks - 1) / most_blocks;
  std::vector<double> blocks;
  // These two have the sum, and the number of samples that went into it.
  Row all{.sums = {0, 0}};
  Row block = all;
  for (const Row& row : kept) {
    for (Row* total : {&all, &block}) {
      total->samples += row.samples;
      total->sums[0] += row.sums[index];
      total->sums[1] += counter ? row.sums[*counter] : row.samples;
    }
    if (block.samples != stride_ * static_cast<double>(rows_a_block)) continue;
    if (block.sums[1] > 0) blocks.push_back(block.mean(0, 1));
    block = {.sums = {0, 0}};
  }
  double error = undefined;
  if (blocks.size() >= fewest_blocks && std::isfinite(all.mean(0, 1))) {
    if (const SeriesFit fit = fit_series(blocks); fit.is_long_enough) error = std::sqrt(fit.variance_of_mean);
  }
  result.arrays.push_back({name, {}, {all.mean(0, 1)}});
  result.arrays.push_back({name + "_error", {}, {error}});
}

AnalysisResult::Axis time_axis(std::span<const SampleSeries::Row> rows) {
  // Replicas are sampled in the same intervals, though not always at the same instants.
  AnalysisResult::Axis axis{.name = "time", .binning = std::nullopt};
  for (const SampleSeries::Row& row : rows) axis.coordinates.push_back(row.clocks / row.samples);
  return axis;
}

AnalysisResult::Array over_time(std::string name, std::span<const SampleSeries::Row> rows, std::size_t index,
                                SampleSeries::Counter counter) {
  AnalysisResult::Array array{std::move(name), {"time"}};
  for (const SampleSeries::Row& row : rows) array.values.push_back(row.mean(index, counter));
  return array;
}

}  // namespace carom
