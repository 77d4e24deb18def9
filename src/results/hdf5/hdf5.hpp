#pragma once

#include <hdf5.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

// Thin wrappers around the HDF5 C library, which turn its error codes into exceptions and close its identifiers.
namespace carom::hdf5 {

/// A call of the library failed. The message is the library's innermost reason, such as "No space left on device".
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A system call failed, so the fault does not lie in the contents of the file.
class SystemError : public Error {
 public:
  using Error::Error;
};

/// Serialises the use of the library, because not every build of it is thread-safe. A thread must hold a Lock for as
/// long as it makes calls, including those in the destructors of handles. One thread may hold several at once.
class Lock {
 public:
  Lock();

 private:
  std::scoped_lock<std::recursive_mutex> held_;
};

[[noreturn]] void throw_last_error();

/// Passes on the return value of a library call, or throws if that value reports a failure.
template <class Status>
Status check(Status status) {
  if (status < 0) throw_last_error();
  return status;
}

/// Owns an HDF5 identifier of any kind, and releases it on destruction. Constructing one from a failed call throws
/// Error.
class Handle {
 public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  [[nodiscard]] hid_t id() const { return id_; }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

using Shape = std::vector<hsize_t>;

hsize_t element_count(const Shape& shape);

inline hid_t type_of(const double* /*values*/) { return H5T_NATIVE_DOUBLE; }
inline hid_t type_of(const std::int32_t* /*values*/) { return H5T_NATIVE_INT32; }
inline hid_t type_of(const std::int64_t* /*values*/) { return H5T_NATIVE_INT64; }

/// Creates a file, and fails if it exists. No dataset's chunk index splits before it holds `most_chunks`, because a
/// kill in the middle of a split would make the earlier chunks unreadable.
Handle create_file(const std::string& path, hsize_t most_chunks);

/// The POSIX file descriptor of a file that create_file() has made.
int descriptor_of(const Handle& file);

/// Whether the file has the HDF5 signature, at its start or after a user block.
bool is_hdf5(const std::string& path);

/// Opens a file for reading. It takes no file lock, so it can read a run in progress.
Handle open_file(const std::string& path);

Handle create_group(const Handle& parent, const std::string& name);
void link(const Handle& object, const Handle& parent, const std::string& name);

/// Creates a dataset of fixed shape, or a scalar if `shape` is empty. Its space is allocated now, so that writing to it
/// changes no metadata. If `fill` is given, it points to the value of `type` that every element starts with.
Handle create_dataset(const Handle& parent, const std::string& name, hid_t type, const Shape& shape,
                      const void* fill = nullptr);

/// Turns a one-dimensional dataset into a dimension scale: the coordinates of an axis, which netCDF readers call a
/// dimension.
void make_scale(const Handle& dataset, const std::string& name);
void attach_scale(const Handle& dataset, const Handle& scale, std::size_t axis);

/// Creates a dataset that has no rows yet, and can be extended by any number of them. A `fill` value of `type` is only
/// declared to readers, and is never written.
Handle create_growing_dataset(const Handle& parent, const std::string& name, hid_t type, const Shape& row_shape,
                              const Shape& chunk, const void* fill = nullptr);

/// These transfer a rectangular block of a dataset, or all of it if `start` is empty.
void write(const Handle& dataset, hid_t memory_type, const void* values, const Shape& start = {},
           const Shape& count = {});
void read(const Handle& dataset, hid_t memory_type, void* values, const Shape& start = {}, const Shape& count = {});

/// These transfer `count` elements from `first` on, counted in row-major order as if the dataset had one dimension.
void write_flat(const Handle& dataset, hid_t memory_type, const void* values, hsize_t first, hsize_t count);
void read_flat(const Handle& dataset, hid_t memory_type, void* values, hsize_t first, hsize_t count);

/// Copies elements that are counted in the same way from one dataset to another, with little memory.
void copy_flat(const Handle& from, hsize_t from_first, const Handle& to, hsize_t to_first, hsize_t count);

/// The type of strings that have exactly `length` bytes, padded with zeros.
Handle fixed_string_type(std::size_t length);

enum class Text : std::uint8_t { fixed_length, variable_length };
void set_attribute(const Handle& object, const std::string& name, const std::string& text, Text kind);
void set_attribute(const Handle& object, const std::string& name, std::span<const std::string> texts,
                   Text kind = Text::fixed_length);
void set_attribute(const Handle& object, const std::string& name, hid_t type, const void* values, const Shape& shape);

inline void set_attribute(const Handle& object, const std::string& name, std::int32_t value) {
  set_attribute(object, name, type_of(&value), &value, {});
}

/// Gives the object an attribute that refers to the one at the `target` path in the same file.
void set_reference(const Handle& object, const std::string& name, const std::string& target);

/// Whether the path exists. Unlike H5Lexists, it returns false if a group along the path is missing.
bool exists(const Handle& parent, const std::string& path);
Handle open(const Handle& parent, const std::string& path);
std::vector<std::string> entries(const Handle& group);
Shape shape_of(const Handle& dataset);
bool is_group(const Handle& object);
bool is_scale(const Handle& dataset);

/// The name of the dimension scale on each axis, or an empty string for an axis without one.
std::vector<std::string> axes_of(const Handle& dataset);

/// These return an empty result if there is no such attribute.
std::optional<std::string> text_attribute(const Handle& object, const std::string& name);
std::vector<std::string> texts_attribute(const Handle& object, const std::string& name);
std::vector<std::int64_t> integers_attribute(const Handle& object, const std::string& name);
std::optional<std::int64_t> integer_attribute(const Handle& object, const std::string& name);

/// The name of each value of an enumerated dataset. The map is empty if the dataset has another type.
std::map<std::int64_t, std::string> enumeration_of(const Handle& dataset);

/// The dataset's fill value, if its writer chose one.
std::optional<std::int64_t> integer_fill_value(const Handle& dataset);

/// Reads a scalar dataset that holds a fixed-length string.
std::string read_text(const Handle& dataset);

/// Reads one element of a one-dimensional dataset or, without an `index`, a scalar dataset.
template <class Number>
Number read_number(const Handle& dataset, std::optional<hsize_t> index = std::nullopt) {
  if (shape_of(dataset).size() != (index ? 1U : 0U)) throw Error("a dataset has an unexpected shape");
  Number value{};
  read(dataset, type_of(&value), &value, index ? Shape{*index} : Shape{}, Shape{1});
  return value;
}

}  // namespace carom::hdf5
