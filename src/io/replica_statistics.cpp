#include "io/replica_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "ensemble/statistics.hpp"

namespace carom {

bool ReplicaStatistics::covers(const Column& column) {
  return column.group.empty() && !column.inner && (column.kind == ValueKind::real || column.kind == ValueKind::integer);
}

ReplicaStatistics::ReplicaStatistics(const hdf5::Handle& root, const EnsembleLayout& layout)
    : replicas_(layout.axes.back().size), points_(layout.members() / replicas_) {
  NamedArrays group(hdf5::create_group(root, "statistics"));
  std::vector<Axis> with_levels = layout.axes;
  with_levels.back() = {
      {"quantile"}, quantile_levels.size(), [](std::uint64_t level) { return quantile_levels[level]; }};
  const std::span<const Axis> axes(with_levels.data(), with_levels.size() - 1);
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    if (!covers(layout.columns[index])) continue;
    const std::string& name = layout.columns[index].name;
    arrays_.push_back({index, group.add({name + "_samples", ValueKind::integer}, axes),
                       group.add({name + "_mean"}, axes), group.add({name + "_deviation"}, axes),
                       group.add({name + "_standard_error"}, axes), group.add({name + "_quantiles"}, with_levels)});
  }
}

void ReplicaStatistics::compute(const NamedArray& status, std::span<const NamedArray> columns) const {
  const std::uint64_t points_at_once = std::max<std::uint64_t>(65536 / replicas_, 1);
  std::vector<double> values;
  for (std::uint64_t first = 0; first < points_; first += points_at_once) {
    values.resize(std::min(points_at_once, points_ - first) * replicas_);
    status.read(first * replicas_, values);
    std::vector<bool> done(values.size());
    for (std::size_t member = 0; member < values.size(); ++member) done[member] = values[member] == 0;
    for (const Arrays& arrays : arrays_) compute_points(arrays, columns[arrays.column], done, first, values);
  }
}

void ReplicaStatistics::compute_points(const Arrays& arrays, const NamedArray& column, const std::vector<bool>& done,
                                       std::uint64_t first, std::vector<double>& values) const {
  column.read(first * replicas_, values);
  std::vector<double> counts;
  std::vector<double> means;
  std::vector<double> deviations;
  std::vector<double> errors;
  std::vector<double> quantiles;
  for (std::size_t begin = 0; begin < values.size(); begin += replicas_) {
    std::size_t count = 0;
    for (std::size_t member = begin; member < begin + replicas_; ++member) {
      if (done[member] && std::isfinite(values[member])) values[begin + count++] = values[member];
    }
    const Statistics point = statistics_of(std::span(values).subspan(begin, count));
    counts.push_back(static_cast<double>(count));
    means.push_back(point.mean);
    deviations.push_back(point.deviation);
    errors.push_back(point.standard_error);
    quantiles.insert(quantiles.end(), point.quantiles.begin(), point.quantiles.end());
  }
  arrays.samples.write(first, counts);
  arrays.mean.write(first, means);
  arrays.deviation.write(first, deviations);
  arrays.standard_error.write(first, errors);
  arrays.quantiles.write(first * quantile_levels.size(), quantiles);
}

}  // namespace carom
