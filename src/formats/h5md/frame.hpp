#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/hdf5/hdf5.hpp"

namespace carom {

/// The data of one H5MD element at one time. An element is either a plain dataset, which holds for all times, or a
/// group whose dataset "value" has a row for each time. A sample hides that difference, and reads nothing until
/// values() is called.
struct H5mdSample {
  hdf5::Handle dataset;
  /// The dataset's row, if the element depends on time.
  std::optional<hsize_t> row;
  /// The shape of the sample, which has no axis for time.
  hdf5::Shape shape;

  /// `Number` is double or std::int64_t.
  template <class Number>
  [[nodiscard]] std::vector<Number> values() const;
};

/// Finds the samples that belong to one frame of a group of particles. H5MD lets each element be written at its own
/// steps, so the same row of two elements need not be of the same time, and samples are matched by step. Faults in the
/// file throw hdf5::Error.
class H5mdFrame {
 public:
  /// The frame is the given `row` of the element called `clock`. If `final_state` is not null, its datasets take
  /// precedence over the group's elements. `name` is the file's name, with which each addition to `notes` begins.
  H5mdFrame(const hdf5::Handle& group, const std::string& clock, hsize_t row, const hdf5::Handle* final_state,
            const std::string& name, std::vector<std::string>& notes);

  /// Returns the number of frames that an element has, which is 1 if it does not depend on time.
  static hsize_t rows_of(const hdf5::Handle& element);

  /// Returns the "time" or the "step" of each of an element's frames, as far as the file gives them.
  static std::vector<double> stamps_of(const hdf5::Handle& element, const std::string& kind);

  [[nodiscard]] const hdf5::Handle& group() const { return group_; }
  [[nodiscard]] std::optional<std::int64_t> step() const { return step_; }

  /// Finds the sample of an element that changes all the time, such as the velocity. It must be of the frame's own
  /// step.
  [[nodiscard]] std::optional<H5mdSample> at_this_step(const std::string& path) const { return find(path, false); }

  /// Finds the sample of an element that seldom changes, such as the mass. If there is none of the frame's own step,
  /// the latest earlier one is used.
  [[nodiscard]] std::optional<H5mdSample> latest(const std::string& path) const { return find(path, true); }

 private:
  [[nodiscard]] std::optional<H5mdSample> find(const std::string& path, bool may_be_earlier) const;
  [[nodiscard]] std::optional<hsize_t> row_in(const hdf5::Handle& series, const std::string& path,
                                              bool may_be_earlier) const;

  const hdf5::Handle& group_;
  hsize_t row_;
  hsize_t rows_ = 1;
  std::optional<std::int64_t> step_;
  const hdf5::Handle* final_state_;
  const std::string& name_;
  std::vector<std::string>& notes_;
};

}  // namespace carom
