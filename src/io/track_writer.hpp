#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "carom/particles/simulation.hpp"
#include "io/result_file.hpp"
#include "io/row_series.hpp"

namespace carom {

/// The group `timeseries/track`: a few particles' unwrapped positions. Every member throws hdf5::Error.
class TrackWriter {
 public:
  /// The `ids` ascend, and there is at least one.
  TrackWriter(const ResultFile& file, const Simulation& simulation, std::vector<std::int32_t> ids,
              hsize_t planned_samples);

  void write_sample();

  /// Before the file's commit, and after it.
  void flush();
  void mark_committed() const { file_.set_count("track_committed", samples_); }

 private:
  const ResultFile& file_;
  const Simulation& simulation_;
  std::vector<std::int32_t> ids_;
  hdf5::Handle group_;
  RowSeries steps_;
  RowSeries times_;
  RowSeries positions_;
  std::int64_t samples_ = 0;
};

}  // namespace carom
