#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/analysis_result.hpp"
#include "particles/measure/frame_gauge.hpp"
#include "particles/particle_engine.hpp"
#include "results/checkpoint.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/hdf5/row_series.hpp"
#include "results/particles/event_writer.hpp"
#include "results/particles/final_state_writer.hpp"
#include "results/particles/frame_columns.hpp"
#include "results/particles/h5md_layout.hpp"
#include "results/particles/track_writer.hpp"
#include "results/result_file.hpp"

namespace carom {

/// Streams a simulation's frames to an H5MD file, so that those that have been committed survive a kill or a full
/// disk. docs/output.md describes the file. Every function throws hdf5::Error if it cannot write.
class H5mdWriter {
 public:
  /// The file must not exist.
  H5mdWriter(const std::filesystem::path& path, const ParticleEngine& simulation, const H5mdLayout& layout,
             std::span<const AnalysisResult> analyses);

  /// The `gauge` gives the averages since the frame before, which may be in another segment.
  void write_frame(std::size_t stage, FrameGauge& gauge);

  /// These two write a frame in two steps, with no other call between. Only the first looks at the simulation, so
  /// another thread can do the second while the run goes on.
  void begin_frame(std::size_t stage, FrameGauge& gauge);
  void end_frame(const FrameColumns& all_particles) { append(all_particles); }

  void write_track();
  void write_events(std::span<const Event> events) { events_->add(events); }
  void write_checkpoint(const CheckpointBody& body) const;
  /// Takes over the checkpoint of an earlier segment, since only that of the last one counts.
  void copy_checkpoint(const std::filesystem::path& segment) const;

  /// The number of particles that a frame has room for.
  [[nodiscard]] std::size_t slots() const { return slots_; }
  [[nodiscard]] std::vector<std::int32_t> tracked_ids() const {
    return track_ ? track_->ids() : std::vector<std::int32_t>();
  }

  /// The rows written so far, those of earlier segments included.
  [[nodiscard]] RowCounts rows() const;

  /// Whether so many more rows fit without splitting the index of a dataset's chunks. A kill in the middle of a split
  /// would make earlier rows unreadable.
  [[nodiscard]] bool has_room_for(const RowCounts& more) const;

  /// Commits the frames so far, unless that was done less than a second ago.
  void commit_if_due();
  void commit();
  void sync() const { file_.sync(); }

  /// Stores the final state, the analyses and the summary, and marks the file complete.
  void finish(const std::string& summary, std::span<const AnalysisResult> analyses);

 private:
  void create_trajectory(const H5mdLayout& layout);
  void create_constant_fields(const hdf5::Handle& trajectory);
  void create_observables();
  void create_track(const H5mdLayout& layout);
  void create_parameters(const H5mdLayout& layout);

  /// Adds an H5MD element: a group with its values, and links to the steps and times that all elements share.
  void add_element(const hdf5::Handle& parent, const std::string& name, hid_t type, const hdf5::Shape& row_shape,
                   const std::string& unit = "");

  /// The observables that are real numbers. Every frame has the same names, and a value that is undefined is NaN.
  [[nodiscard]] std::vector<std::pair<std::string, double>> real_observables(const Observables& now,
                                                                             const FrameAverages& averages) const;
  [[nodiscard]] std::vector<std::pair<std::string, std::int64_t>> counts(const Observables& now,
                                                                         std::size_t stage) const;

  void append(const FrameColumns& columns);

  const ParticleEngine& simulation_;
  FrameFields fields_;
  std::set<int> moving_walls_;
  bool walls_travel_;
  std::size_t slots_;
  bool has_averages_;
  bool has_spin_;
  bool has_sleep_;
  bool has_steps_;
  bool has_step_events_;
  RowCounts first_;
  /// These two count the rows of this file alone, without those of earlier segments.
  hsize_t planned_frames_;
  hsize_t planned_track_;
  ResultFile file_;
  std::map<std::string, RowSeries> series_;
  FrameColumns piece_;
  std::int64_t frames_ = 0;
  std::optional<FinalStateWriter> final_state_;
  std::optional<TrackWriter> track_;
  std::optional<EventWriter> events_;
};

}  // namespace carom
