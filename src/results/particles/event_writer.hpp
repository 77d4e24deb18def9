#pragma once

#include <span>
#include <string>
#include <vector>

#include "carom/particles/event.hpp"
#include "results/hdf5/record_list.hpp"
#include "results/particles/h5md_layout.hpp"
#include "results/result_file.hpp"

namespace carom {

/// The word for each Event::Kind.
inline std::vector<std::string> event_kind_names() {
  return {"pair",
          "wall",
          "obstacle",
          "kick",
          "imposed",
          "sleep",
          "wake",
          "absorbed_by_wall",
          "absorbed_by_obstacle",
          "inserted",
          "step_in",
          "step_out",
          "step_bounce",
          "bond"};
}

/// Writes the group `events` of a particle run. Events come a few at a time, so they are gathered for longer writes.
/// Every function throws hdf5::Error.
class EventWriter {
 public:
  /// A dataset's index of chunks does not split up to this number. Chunks are sized so that this many hold four times
  /// the events that are expected.
  static constexpr hsize_t most_chunks = 1024;

  EventWriter(const ResultFile& file, const H5mdLayout& layout, double expected_events);

  [[nodiscard]] std::int64_t size() const { return static_cast<std::int64_t>(records_.size() + gathered_.size()); }
  [[nodiscard]] bool has_room_for(std::size_t more) const {
    return records_.size() + gathered_.size() + more <= most_chunks * records_.chunk();
  }

  void add(std::span<const Event> events);

  void flush();

 private:
  RecordList records_;
  bool has_spin_;
  std::vector<Event> gathered_;
};

}  // namespace carom
