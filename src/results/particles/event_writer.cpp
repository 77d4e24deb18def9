#include "results/particles/event_writer.hpp"

#include <algorithm>
#include <array>

#include "results/hdf5/named_arrays.hpp"

namespace carom {

EventWriter::EventWriter(const ResultFile& file, const H5mdLayout& layout, double expected_events)
    : records_(file.root(), "events", "event",
               static_cast<hsize_t>(std::clamp(4 * expected_events / most_chunks, 4096.0, 0x1p20)),
               layout.first_rows.events),
      has_spin_(layout.has_spin()) {
  records_.add_field("time", H5T_NATIVE_DOUBLE);
  // A file names the kinds only up to the last that its run can have.
  Event::Kind last = layout.has_sleep ? Event::Kind::wake : Event::Kind::imposed;
  if (layout.fields.identity) last = Event::Kind::inserted;
  if (layout.has_step_events()) last = Event::Kind::bond;
  std::vector<std::string> kinds = event_kind_names();
  kinds.resize(static_cast<std::size_t>(last) + 1);
  set_labels(records_.add_field("kind", H5T_NATIVE_INT32), kinds);
  for (const char* name : {"particle", "partner"}) records_.add_field(name, H5T_NATIVE_INT32);
  for (const char* name : {"position", "velocity", "partner_position", "partner_velocity"})
    records_.add_vector_field(name);
  if (has_spin_) {
    for (const char* name : {"angular_velocity", "partner_angular_velocity"}) records_.add_vector_field(name);
  }
  file.set_count("events_committed", 0);
}

void EventWriter::add(std::span<const Event> events) {
  gathered_.insert(gathered_.end(), events.begin(), events.end());
  if (gathered_.size() >= 16384) flush();
}

void EventWriter::flush() {
  std::vector<double> times;
  std::array<std::vector<std::int32_t>, 3> numbers;
  std::array<std::vector<Vec3>, 6> vectors;
  for (const Event& event : gathered_) {
    times.push_back(event.time);
    numbers[0].push_back(static_cast<std::int32_t>(event.kind));
    numbers[1].push_back(event.particle);
    numbers[2].push_back(event.partner);
    for (std::size_t side = 0; side < 2; ++side) {
      vectors[2 * side].push_back(event.position[side]);
      vectors[2 * side + 1].push_back(event.velocity[side]);
      if (has_spin_) vectors[4 + side].push_back(event.angular_velocity[side]);
    }
  }
  std::vector<const void*> fields{times.data(), numbers[0].data(), numbers[1].data(), numbers[2].data()};
  for (const std::vector<Vec3>& field : std::span(vectors).first(has_spin_ ? 6 : 4)) fields.push_back(field.data());
  records_.append(times.size(), fields);
  gathered_.clear();
}

}  // namespace carom
