#include "io/replica_statistics.hpp"

#include <algorithm>
#include <cmath>

#include "ensemble/statistics.hpp"

namespace carom {

bool ReplicaStatistics::covers(const Column& column) {
  return column.group.empty() && (column.kind == ValueKind::real || column.kind == ValueKind::integer);
}

ReplicaStatistics::ReplicaStatistics(const hdf5::Handle& root, const EnsembleLayout& layout)
    : replicas_(layout.axes.back().size), points_(layout.members() / replicas_) {
  NamedArrays group(hdf5::create_group(root, "statistics"));
  for (std::size_t index = 0; index < layout.columns.size(); ++index) {
    if (!covers(layout.columns[index])) continue;
    std::vector<Axis> axes(layout.axes.begin(), layout.axes.end() - 1);
    axes.insert(axes.end(), layout.columns[index].inner.begin(), layout.columns[index].inner.end());
    std::vector<Axis> with_levels = axes;
    with_levels.push_back(
        {{"quantile"}, quantile_levels.size(), [](std::uint64_t level) { return quantile_levels[level]; }});
    const std::string& name = layout.columns[index].name;
    arrays_.push_back({index, layout.columns[index].width(), group.add({name + "_samples", ValueKind::integer}, axes),
                       group.add({name + "_mean"}, axes), group.add({name + "_deviation"}, axes),
                       group.add({name + "_standard_error"}, axes), group.add({name + "_quantiles"}, with_levels)});
  }
}

void ReplicaStatistics::compute(const NamedArray& status, std::span<const NamedArray> columns) const {
  std::uint64_t widest = 1;
  for (const Arrays& arrays : arrays_) widest = std::max(widest, arrays.width);
  const std::uint64_t points_at_once = std::max<std::uint64_t>(65536 / replicas_ / widest, 1);
  std::vector<double> values;
  for (std::uint64_t first = 0; first < points_; first += points_at_once) {
    values.resize(std::min(points_at_once, points_ - first) * replicas_);
    status.read(first * replicas_, values);
    std::vector<bool> done(values.size());
    for (std::size_t member = 0; member < values.size(); ++member) done[member] = values[member] == 0;
    for (const Arrays& arrays : arrays_) compute_points(arrays, columns[arrays.column], done, first);
  }
}

void ReplicaStatistics::compute_points(const Arrays& arrays, const NamedArray& column, const std::vector<bool>& done,
                                       std::uint64_t first) const {
  const std::uint64_t width = arrays.width;
  std::vector<double> values(done.size() * width);
  column.read(first * replicas_ * width, values);
  std::vector<double> counts;
  std::vector<double> means;
  std::vector<double> deviations;
  std::vector<double> errors;
  std::vector<double> quantiles;
  std::vector<double> samples;
  for (std::size_t entry = 0; entry < values.size() / replicas_; ++entry) {
    samples.clear();
    for (std::size_t member = entry / width * replicas_; member < (entry / width + 1) * replicas_; ++member) {
      const double value = values[member * width + entry % width];
      if (done[member] && std::isfinite(value)) samples.push_back(value);
    }
    const Statistics point = statistics_of(samples);
    counts.push_back(static_cast<double>(samples.size()));
    means.push_back(point.mean);
    deviations.push_back(point.deviation);
    errors.push_back(point.standard_error);
    quantiles.insert(quantiles.end(), point.quantiles.begin(), point.quantiles.end());
  }
  first *= width;
  arrays.samples.write(first, counts);
  arrays.mean.write(first, means);
  arrays.deviation.write(first, deviations);
  arrays.standard_error.write(first, errors);
  arrays.quantiles.write(first * quantile_levels.size(), quantiles);
}

}  // namespace carom
