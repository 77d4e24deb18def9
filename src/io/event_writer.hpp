#pragma once

#include <span>
#include <vector>

#include "carom/particles/event.hpp"
#include "io/record_list.hpp"
#include "io/result_file.hpp"

namespace carom {

/// The group `events` of a particle run. Every member throws hdf5::Error.
class EventWriter {
 public:
  /// Up to so many chunks, the index does not split. A chunk is sized for four times the events that are expected.
  static constexpr hsize_t most_chunks = 1024;

  EventWriter(const ResultFile& file, double expected_events);

  void add(std::span<const Event> events);

  /// Before the file's commit, and after it.
  void flush();
  void mark_committed() const;

 private:
  const ResultFile& file_;
  RecordList records_;
  std::vector<Event> gathered_;
};

}  // namespace carom
