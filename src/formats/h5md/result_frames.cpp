// Reads the committed frames of one of Carom's own results as a series, with the precision in which they are stored.

#include "formats/h5md/result_frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "carom/core/error.hpp"
#include "results/particles/trajectory.hpp"

namespace carom {
namespace {

/// Appends the first `rows` values of a dataset.
template <class Number>
void append_rows(const hdf5::Handle& dataset, hsize_t rows, std::vector<Number>& values) {
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  if (shape.size() != 1 || shape.front() < rows) throw hdf5::Error("it has too few frames");
  const std::size_t first = values.size();
  values.resize(first + rows);
  if (rows > 0) hdf5::read_flat(dataset, hdf5::type_of(values.data()), &values[first], 0, rows);
}

FrameIndex index_of_result(const std::vector<RunPart>& parts, const Trajectory& trajectory) {
  FrameIndex index{.config = parts.back().contents.config};
  for (const RunPart& part : parts) {
    const hdf5::Handle root = hdf5::open_file(part.path.string());
    const auto rows = static_cast<hsize_t>(part.rows.frames);
    index.frames += rows;
    append_rows(hdf5::open(root, "particles/trajectory/box/edges/time"), rows, index.times);
    if (hdf5::exists(root, "observables/stage"))
      append_rows(hdf5::open(root, "observables/stage/value"), rows, index.stages);
    index.stages.resize(index.frames);
  }
  std::ranges::transform(trajectory.obstacles(), std::back_inserter(index.obstacles), obstacle_of);
  index.conditions = trajectory.stages();
  index.bonds = trajectory.bonds();
  for (std::size_t frame = 0; frame < index.frames && trajectory.changes_number(); ++frame)
    index.sizes.push_back(trajectory.size(frame));
  if (!parts.back().contents.complete) {
    index.notes.push_back(
        fmt::format("{} is incomplete; this is what it has committed so far", parts.front().path.string()));
  }
  return index;
}

class ResultFrames final : public FrameSource {
 public:
  ResultFrames(const std::vector<RunPart>& parts, std::unique_ptr<Trajectory> trajectory)
      : FrameSource(index_of_result(parts, *trajectory)),
        name_(parts.front().path.string()),
        trajectory_(std::move(trajectory)) {
    require_room_for(static_cast<double>(trajectory_->size()), name_);
  }

  ~ResultFrames() override {
    const hdf5::Lock lock;
    trajectory_.reset();
  }

  StartFile read(std::size_t frame) override {
    const hdf5::Lock lock;
    const Box& box = trajectory_->box();
    StartFile file;
    file.species_labels = trajectory_->species_names();
    file.number_types_in_order();
    file.is_foreign = file.has_z = file.has_radii = file.has_masses = true;
    file.dimensions = box.dimensions;
    file.size = box.size;
    file.boundary = box.boundary;
    file.particles.resize(trajectory_->size(frame));
    file.changes_number = trajectory_->changes_number();
    try {
      if (file.changes_number) std::ranges::copy(trajectory_->ids(frame), std::back_inserter(file.ids));
      file.tilt = trajectory_->box(frame).tilt;
      file.has_positions = trajectory_->has("position", frame);
      file.has_velocities = trajectory_->has("velocity", frame);
      file.has_images.fill(trajectory_->has("image", frame));
      file.walls = trajectory_->bounds(frame);
      trajectory_->read(frame, 0, file.particles);
    } catch (const hdf5::Error& error) {
      throw InputError(fmt::format("{} is damaged: {}", name_, error.what()));
    }
    return file;
  }

 private:
  std::string name_;
  /// It keeps the files open, so that they stay readable if a run that is under way joins its segments.
  std::unique_ptr<Trajectory> trajectory_;
};

}  // namespace

std::unique_ptr<FrameSource> open_result_frames(const std::vector<RunPart>& parts) {
  return std::make_unique<ResultFrames>(parts, std::make_unique<Trajectory>(parts));
}

}  // namespace carom
