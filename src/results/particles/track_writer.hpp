#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "particles/particle_engine.hpp"
#include "results/hdf5/row_series.hpp"
#include "results/result_file.hpp"

namespace carom {

/// Writes the group `timeseries/track`, which follows the unwrapped positions of a few particles at a finer rate than
/// the frames. A particle that is absent has NaN. Every function throws hdf5::Error.
class TrackWriter {
 public:
  /// The `ids` ascend, and there is at least one. `first` is the number of samples that earlier segments hold.
  TrackWriter(const ResultFile& file, const ParticleEngine& simulation, std::vector<std::int32_t> ids,
              hsize_t planned_samples, std::int64_t first);

  [[nodiscard]] std::int64_t size() const { return samples_; }
  [[nodiscard]] const std::vector<std::int32_t>& ids() const { return ids_; }

  void write_sample();

  void flush();

 private:
  const ParticleEngine& simulation_;
  std::vector<std::int32_t> ids_;
  hdf5::Handle group_;
  RowSeries steps_;
  RowSeries times_;
  RowSeries positions_;
  std::int64_t first_;
  std::int64_t samples_ = 0;
};

/// The particles that the track of a result follows, or none if it has no track.
std::vector<std::int32_t> read_tracked_ids(const std::filesystem::path& result);

}  // namespace carom
