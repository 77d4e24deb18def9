#include "results/particles/segment_merge.hpp"

#include <hdf5_hl.h>

#include <algorithm>
#include <array>
#include <limits>
#include <system_error>
#include <variant>

#include "results/hdf5/hdf5.hpp"
#include "results/hdf5/row_series.hpp"
#include "results/particles/frame_columns.hpp"

namespace carom {
namespace {

using hdf5::Handle;

/// Leaves out the attributes that refer to other objects, which attach_scales() makes anew, and those that only a
/// segment has.
void copy_attributes(const Handle& from, const Handle& to) {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* kept) -> herr_t {
    static_cast<std::vector<std::string>*>(kept)->emplace_back(name);
    return 0;
  };
  hdf5::check(H5Aiterate2(from.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  for (const std::string& name : names) {
    if (name == "DIMENSION_LIST" || name == "REFERENCE_LIST" || name.starts_with("first_")) continue;
    if (name == "particles_group") {
      hdf5::set_reference(to, name, "/particles/trajectory");
      continue;
    }
    const Handle attribute(H5Aopen(from.id(), name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute.id()));
    if (H5Tis_variable_str(type.id()) > 0) {
      hdf5::set_attribute(to, name, hdf5::text_attribute(from, name).value_or(""), hdf5::Text::variable_length);
      continue;
    }
    const Handle space(H5Aget_space(attribute.id()));
    std::vector<std::byte> bytes(H5Aget_storage_size(attribute.id()));
    hdf5::check(H5Aread(attribute.id(), type.id(), bytes.data()));
    hdf5::check(
        H5Awrite(Handle(H5Acreate2(to.id(), name.c_str(), type.id(), space.id(), H5P_DEFAULT, H5P_DEFAULT)).id(),
                 type.id(), bytes.data()));
  }
}

/// Copies the first `rows` frames of a field into wider ones from `first_row` on, and marks the further slots as empty.
template <class Number>
void copy_widened(const Handle& from, const Handle& to, hsize_t first_row, hsize_t rows, Number if_empty) {
  const auto row_length = [](const Handle& dataset) {
    const hdf5::Shape shape = hdf5::shape_of(dataset);
    return hdf5::element_count({shape.begin() + 1, shape.end()});
  };
  const hsize_t narrow = row_length(from);
  const hsize_t wide = row_length(to);
  if (narrow > wide) throw hdf5::Error("a field of its frames has an unexpected shape");
  const hsize_t at_once = std::min(rows, (hsize_t{1} << 20U) / wide + 1);
  std::vector<Number> read(at_once * narrow);
  std::vector<Number> written(at_once * wide, if_empty);
  for (hsize_t done = 0; done < rows; done += at_once) {
    const hsize_t count = std::min(at_once, rows - done);
    hdf5::read_flat(from, hdf5::type_of(read.data()), read.data(), done * narrow, count * narrow);
    for (hsize_t row = 0; row < count; ++row) std::copy_n(read.data() + row * narrow, narrow, &written[row * wide]);
    hdf5::write_flat(to, hdf5::type_of(read.data()), written.data(), (first_row + done) * wide, count * wide);
  }
}

hsize_t slots_of(const RunPart& part) {
  const auto* const trajectory = std::get_if<TrajectoryContents>(&part.contents.details);
  return trajectory != nullptr ? static_cast<hsize_t>(trajectory->slots) : 0;
}

/// Joins the parts of a run. The last part gives the structure and all that does not change with time. The datasets
/// that have a row for each frame, track sample or event are then filled from each part in turn.
class Merger {
 public:
  Merger(const std::vector<RunPart>& parts, const std::filesystem::path& path)
      : parts_(parts), last_(hdf5::open_file(parts.back().path.string())), file_(hdf5::create_file(path.string(), 64)) {
    for (const RunPart& part : parts) {
      if (part.rows.frames > 0 || &part == &parts.front()) slots_ = std::max(slots_, slots_of(part));
    }
  }

  void merge() {
    // The box's edges come first, because all other elements link to their steps and times.
    for (const char* group : {"particles", "particles/trajectory", "particles/trajectory/box"}) create_group(group);
    copy_group(clock);
    copy_entries("");
    for (const std::string& path : datasets_) attach_scales(path);

    // The loop over the parts is the outer one, so that each is opened only once.
    RowCounts done;
    for (const RunPart& part : parts_) {
      const Handle source = hdf5::open_file(part.path.string());
      for (const auto& [path, row_elements] : series_)
        copy_rows(part, hdf5::open(source, path), path, row_elements, done);
      done = {done.frames + part.rows.frames, done.track + part.rows.track, done.events + part.rows.events};
    }
    for (const auto& [name, count] :
         {std::pair("frames", done.frames), {"track", done.track}, {"events", done.events}}) {
      const std::string path = std::string("parameters/") + name + "_committed";
      if (hdf5::exists(file_, path)) hdf5::write(hdf5::open(file_, path), H5T_NATIVE_INT64, &count);
    }
    hdf5::check(H5Fflush(file_.id(), H5F_SCOPE_LOCAL));
  }

 private:
  static constexpr const char* clock = "particles/trajectory/box/edges";

  static std::int64_t RowCounts::* kind_of(const std::string& path) {
    if (path.starts_with("events/")) return &RowCounts::events;
    return path.starts_with("timeseries/") ? &RowCounts::track : &RowCounts::frames;
  }

  /// Whether the dataset has a slot for each particle in each frame.
  static bool has_slots(const std::string& path) {
    return path.starts_with("particles/trajectory/") && !path.starts_with("particles/trajectory/box/");
  }

  void copy_rows(const RunPart& part, const Handle& from, const std::string& path, hsize_t row_elements,
                 const RowCounts& done) const {
    const Handle to = hdf5::open(file_, path);
    const auto first = static_cast<hsize_t>(done.*kind_of(path));
    const auto rows = static_cast<hsize_t>(part.rows.*kind_of(path));
    if (!has_slots(path) || slots_of(part) == slots_ || rows == 0) {
      hdf5::copy_flat(from, 0, to, first * row_elements, rows * row_elements);
    } else if (hdf5::shape_of(from).size() < 2) {
      throw hdf5::Error("a field of its frames has an unexpected shape");
    } else if (H5Tget_class(Handle(H5Dget_type(to.id())).id()) == H5T_FLOAT) {
      copy_widened(from, to, first, rows, std::numeric_limits<double>::quiet_NaN());
    } else {
      copy_widened<std::int32_t>(from, to, first, rows, path.ends_with("/image/value") ? 0 : no_particle);
    }
  }

  void create_group(const std::string& path) {
    copy_attributes(hdf5::open(last_, path), hdf5::create_group(file_, path));
  }

  void copy_group(const std::string& path) {
    // In a damaged file, a group may be linked into itself.
    if (std::ranges::count(path, '/') > 8) throw hdf5::Error("its groups are nested too deeply");
    if (!hdf5::exists(file_, path)) create_group(path);
    copy_entries(path + "/");
  }

  void copy_entries(const std::string& prefix) {
    for (const std::string& name : hdf5::entries(hdf5::open(last_, "/" + prefix))) {
      const std::string path = prefix + name;
      const bool is_shared = (name == "step" || name == "time") && !path.starts_with(clock) &&
                             (path.starts_with("particles/") || path.starts_with("observables/"));
      if (is_shared) {
        hdf5::link(hdf5::open(file_, clock + ("/" + name)), file_, path);
      } else if (H5Iget_type(hdf5::open(last_, path).id()) == H5I_GROUP) {
        copy_group(path);
      } else if (!hdf5::exists(file_, path)) {
        copy_dataset(path);
      }
    }
  }

  void copy_dataset(const std::string& path) {
    const Handle from = hdf5::open(last_, path);
    const Handle type(H5Dget_type(from.id()));
    hdf5::Shape shape = hdf5::shape_of(from);
    const bool is_chunked = H5Pget_layout(Handle(H5Dget_create_plist(from.id())).id()) == H5D_CHUNKED;
    // These get their rows only as the run ends.
    const bool is_filled_last = path == "parameters/checkpoint" || (is_chunked && path.starts_with("final_state/"));
    if (is_filled_last && shape.empty()) throw hdf5::Error("its checkpoint is no list of bytes");
    if (is_filled_last && !parts_.back().contents.complete) shape.front() = 0;
    Handle to;
    if (is_chunked && !is_filled_last) {
      if (has_slots(path) && shape.size() > 1) shape[1] = slots_;
      if (std::ranges::count(shape.begin() + 1, shape.end(), 0) > 0) throw hdf5::Error("its frames have no room");
      const hdf5::Shape row_shape(shape.begin() + 1, shape.end());
      shape.front() = 0;
      for (const RunPart& part : parts_) shape.front() += static_cast<hsize_t>(part.rows.*kind_of(path));
      const ChunkPlan plan(row_shape, H5Tget_size(type.id()), std::max<hsize_t>(shape.front(), 1));
      const bool is_id = path == "particles/trajectory/id/value" && H5Tget_size(type.id()) == sizeof no_particle;
      to = hdf5::create_growing_dataset(file_, path, type.id(), row_shape, plan.chunk, is_id ? &no_particle : nullptr);
      hdf5::check(H5Dset_extent(to.id(), shape.data()));
      series_.emplace_back(path, hdf5::element_count(row_shape));
    } else {
      to = hdf5::create_dataset(file_, path, type.id(), shape);
      hdf5::copy_flat(from, 0, to, 0, hdf5::element_count(shape));
    }
    copy_attributes(from, to);
    datasets_.push_back(path);
  }

  void attach_scales(const std::string& path) const {
    const Handle from = hdf5::open(last_, path);
    if (H5Aexists(from.id(), "DIMENSION_LIST") <= 0) return;
    for (unsigned axis = 0; axis < hdf5::shape_of(from).size(); ++axis) {
      std::array<char, 256> name{};
      const auto keep = [](hid_t /*dataset*/, unsigned /*axis*/, hid_t scale, void* kept) -> herr_t {
        return H5Iget_name(scale, static_cast<char*>(kept), 255) < 0 ? -1 : 1;
      };
      if (hdf5::check(H5DSiterate_scales(from.id(), axis, nullptr, keep, name.data())) > 0) {
        hdf5::attach_scale(hdf5::open(file_, path), hdf5::open(file_, name.data()), axis);
      }
    }
  }

  const std::vector<RunPart>& parts_;
  Handle last_;
  Handle file_;
  /// The number of particles that a frame of the widest part has room for.
  hsize_t slots_ = 0;
  std::vector<std::string> datasets_;
  /// The datasets that have rows in every part, each with the number of elements in a row.
  std::vector<std::pair<std::string, hsize_t>> series_;
};

}  // namespace

void merge_segments(const std::vector<RunPart>& parts, const std::filesystem::path& path) {
  const hdf5::Lock lock;
  Merger(parts, path).merge();
}

double size_of(const std::vector<RunPart>& parts) {
  double bytes = 0;
  for (const RunPart& part : parts) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(part.path, error);
    if (!error) bytes += static_cast<double>(size);
  }
  return bytes;
}

}  // namespace carom
