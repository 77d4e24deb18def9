#include "results/hdf5/hdf5.hpp"

#include <hdf5_hl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <string_view>

namespace carom::hdf5 {
namespace {

Handle make_space(const Shape& shape) {
  return Handle(shape.empty() ? H5Screate(H5S_SCALAR)
                              : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

std::recursive_mutex& library_mutex() {
  static std::recursive_mutex mutex;
  return mutex;
}

/// Makes a creation property list that stores no time stamps. Equal runs then give equal files, except for the stamp
/// that HDF5 1.10 puts on the root group regardless.
Handle creation_list(hid_t kind) {
  Handle list(H5Pcreate(kind));
  check(H5Pset_obj_track_times(list.id(), false));
  return list;
}

Handle variable_string_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), H5T_VARIABLE));
  check(H5Tset_cset(type.id(), H5T_CSET_UTF8));
  return type;
}

template <class Transfer>
void transfer_block(const Handle& dataset, const Shape& start, const Shape& count, const Transfer& transfer) {
  if (start.empty()) {
    check(transfer(H5S_ALL, H5S_ALL));
    return;
  }
  const Handle file_space(H5Dget_space(dataset.id()));
  check(H5Sselect_hyperslab(file_space.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  check(transfer(make_space(count).id(), file_space.id()));
}

/// Cuts a flat range into the fewest blocks, and calls `transfer(elements before, start, count)` for each.
template <class Transfer>
void for_flat_blocks(const Shape& shape, hsize_t first, hsize_t total, const Transfer& transfer) {
  const hsize_t size = element_count(shape);
  if (total > 0 && (first > size || total > size - first)) throw Error("a dataset is too short");
  for (hsize_t done = 0; done < total;) {
    Shape start(shape.size());
    Shape count(shape.size(), 1);
    hsize_t index = first + done;
    hsize_t elements = 1;
    bool spans_inner_axes = true;
    for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
      start[axis] = index % shape[axis];
      if (spans_inner_axes) count[axis] = std::min(shape[axis] - start[axis], (total - done) / elements);
      spans_inner_axes = spans_inner_axes && count[axis] == shape[axis];
      elements *= count[axis];
    }
    transfer(done, start, count);
    done += elements;
  }
}

std::size_t element_count_of(const Handle& attribute) {
  return static_cast<std::size_t>(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute.id())).id())));
}

std::string without_padding(const std::string& text) { return text.substr(0, text.find('\0')); }

}  // namespace

hsize_t element_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies());
}

Lock::Lock() : held_(library_mutex()) {
  // At exit the library would close again a file that it failed to close on a full disk, and crash.
  H5dont_atexit();
  // Thread-safe builds keep this setting for each thread.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void throw_last_error() {
  std::string reason = "the HDF5 library gave no reason";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  // The library describes a failed system call at great length. Only the system's own message is kept.
  constexpr std::string_view marker = "error message = '";
  if (const std::size_t at = reason.find(marker); at != std::string::npos) {
    reason.erase(0, at + marker.size());
    reason.resize(std::min(reason.find('\''), reason.size()));
    throw SystemError(reason);
  }
  throw Error(reason);
}

Handle create_file(const std::string& path, hsize_t most_chunks) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_sec2(access.id()));
  // Newer formats mark a file as open for writing. A kill would leave that mark behind, and every reader would refuse
  // the file.
  check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  // Without these two buffers, data go straight to the file, and a failure shows in the call that wrote them.
  check(H5Pset_cache(access.id(), 0, 0, 0, 1.0));
  check(H5Pset_sieve_buf_size(access.id(), 0));
  const Handle creation = creation_list(H5P_FILE_CREATE);
  // A node of the index holds twice this many chunks.
  check(H5Pset_istore_k(creation.id(), static_cast<unsigned>(most_chunks / 2 + 1)));
  // The library gives up if it cannot lock the file, as on NFS without a lock daemon. The lock only keeps other
  // programs from opening an unfinished file unawares. So the library's locking is turned off, and the lock is taken
  // below, where a failure can be ignored.
  check(H5Pset_file_locking(access.id(), false, true));
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, creation.id(), access.id()));
  flock(descriptor_of(file), LOCK_EX | LOCK_NB);
  return file;
}

int descriptor_of(const Handle& file) {
  void* descriptor = nullptr;
  check(H5Fget_vfd_handle(file.id(), H5P_DEFAULT, &descriptor));
  return *static_cast<int*>(descriptor);
}

bool is_hdf5(const std::string& path) {
  // The signature is at the start, or at 512 times a power of two. The library's own test would lock the file.
  std::ifstream file(path, std::ios::binary);
  std::string found(8, '\0');
  for (std::streamoff at = 0; file.seekg(at).read(found.data(), std::ssize(found));
       at = std::max<std::streamoff>(2 * at, 512)) {
    if (found == "\x89HDF\r\n\x1a\n") return true;
  }
  return false;
}

Handle open_file(const std::string& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access.id(), false, true));
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()));
}

Handle create_group(const Handle& parent, const std::string& name) {
  return Handle(H5Gcreate2(parent.id(), name.c_str(), H5P_DEFAULT, creation_list(H5P_GROUP_CREATE).id(), H5P_DEFAULT));
}

void link(const Handle& object, const Handle& parent, const std::string& name) {
  check(H5Olink(object.id(), parent.id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

Handle create_dataset(const Handle& parent, const std::string& name, hid_t type, const Shape& shape, const void* fill) {
  const Handle creation = creation_list(H5P_DATASET_CREATE);
  if (fill != nullptr) check(H5Pset_fill_value(creation.id(), type, fill));
  check(H5Pset_alloc_time(creation.id(), H5D_ALLOC_TIME_EARLY));
  return Handle(
      H5Dcreate2(parent.id(), name.c_str(), type, make_space(shape).id(), H5P_DEFAULT, creation.id(), H5P_DEFAULT));
}

void make_scale(const Handle& dataset, const std::string& name) { check(H5DSset_scale(dataset.id(), name.c_str())); }

void attach_scale(const Handle& dataset, const Handle& scale, std::size_t axis) {
  check(H5DSattach_scale(dataset.id(), scale.id(), static_cast<unsigned>(axis)));
}

Handle create_growing_dataset(const Handle& parent, const std::string& name, hid_t type, const Shape& row_shape,
                              const Shape& chunk, const void* fill) {
  Shape shape = row_shape;
  shape.insert(shape.begin(), 0);
  Shape most = shape;
  most.front() = H5S_UNLIMITED;
  const auto rank = static_cast<int>(shape.size());
  const Handle space(H5Screate_simple(rank, shape.data(), most.data()));
  const Handle creation = creation_list(H5P_DATASET_CREATE);
  check(H5Pset_chunk(creation.id(), rank, chunk.data()));
  if (fill != nullptr) check(H5Pset_fill_value(creation.id(), type, fill));
  check(H5Pset_fill_time(creation.id(), H5D_FILL_TIME_NEVER));
  return Handle(H5Dcreate2(parent.id(), name.c_str(), type, space.id(), H5P_DEFAULT, creation.id(), H5P_DEFAULT));
}

void write(const Handle& dataset, hid_t memory_type, const void* values, const Shape& start, const Shape& count) {
  transfer_block(dataset, start, count, [&](hid_t memory_space, hid_t file_space) {
    return H5Dwrite(dataset.id(), memory_type, memory_space, file_space, H5P_DEFAULT, values);
  });
}

void read(const Handle& dataset, hid_t memory_type, void* values, const Shape& start, const Shape& count) {
  transfer_block(dataset, start, count, [&](hid_t memory_space, hid_t file_space) {
    return H5Dread(dataset.id(), memory_type, memory_space, file_space, H5P_DEFAULT, values);
  });
}

void write_flat(const Handle& dataset, hid_t memory_type, const void* values, hsize_t first, hsize_t count) {
  for_flat_blocks(shape_of(dataset), first, count, [&](hsize_t before, const Shape& start, const Shape& block) {
    write(dataset, memory_type, static_cast<const char*>(values) + before * H5Tget_size(memory_type), start, block);
  });
}

void read_flat(const Handle& dataset, hid_t memory_type, void* values, hsize_t first, hsize_t count) {
  for_flat_blocks(shape_of(dataset), first, count, [&](hsize_t before, const Shape& start, const Shape& block) {
    read(dataset, memory_type, static_cast<char*>(values) + before * H5Tget_size(memory_type), start, block);
  });
}

Handle fixed_string_type(std::size_t length) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type.id(), std::max<std::size_t>(length, 1)));
  check(H5Tset_strpad(type.id(), H5T_STR_NULLPAD));
  return type;
}

void set_attribute(const Handle& object, const std::string& name, hid_t type, const void* values, const Shape& shape) {
  const Handle attribute(H5Acreate2(object.id(), name.c_str(), type, make_space(shape).id(), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute.id(), type, values));
}

void set_attribute(const Handle& object, const std::string& name, const std::string& text, Text kind) {
  const char* const letters = text.c_str();
  if (kind == Text::fixed_length) {
    set_attribute(object, name, fixed_string_type(text.size()).id(), letters, {});
  } else {
    set_attribute(object, name, variable_string_type().id(), static_cast<const void*>(&letters), {});
  }
}

void set_attribute(const Handle& object, const std::string& name, std::span<const std::string> texts, Text kind) {
  if (kind == Text::variable_length) {
    std::vector<const char*> letters(texts.size());
    std::ranges::transform(texts, letters.begin(), [](const std::string& text) { return text.c_str(); });
    set_attribute(object, name, variable_string_type().id(), static_cast<const void*>(letters.data()), {texts.size()});
    return;
  }
  std::size_t length = 1;
  for (const std::string& text : texts) length = std::max(length, text.size());
  std::string padded;
  for (const std::string& text : texts) padded += text + std::string(length - text.size(), '\0');
  set_attribute(object, name, fixed_string_type(length).id(), padded.data(), {texts.size()});
}

void set_reference(const Handle& object, const std::string& name, const std::string& target) {
  hobj_ref_t reference{};
  check(H5Rcreate(&reference, object.id(), target.c_str(), H5R_OBJECT, -1));
  set_attribute(object, name, H5T_STD_REF_OBJ, &reference, {});
}

bool exists(const Handle& parent, const std::string& path) {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    if (check(H5Lexists(parent.id(), path.substr(0, end).c_str(), H5P_DEFAULT)) == 0) return false;
  }
  return true;
}

Handle open(const Handle& parent, const std::string& path) {
  return Handle(H5Oopen(parent.id(), path.c_str(), H5P_DEFAULT));
}

std::vector<std::string> entries(const Handle& group) {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* kept) -> herr_t {
    static_cast<std::vector<std::string>*>(kept)->emplace_back(name);
    return 0;
  };
  check(H5Literate(group.id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  return names;
}

Shape shape_of(const Handle& dataset) {
  const Handle space(H5Dget_space(dataset.id()));
  Shape shape(static_cast<std::size_t>(check(H5Sget_simple_extent_ndims(space.id()))));
  check(H5Sget_simple_extent_dims(space.id(), shape.data(), nullptr));
  return shape;
}

bool is_group(const Handle& object) { return H5Iget_type(object.id()) == H5I_GROUP; }
bool is_scale(const Handle& dataset) { return check(H5DSis_scale(dataset.id())) > 0; }

std::vector<std::string> axes_of(const Handle& dataset) {
  const auto keep_name = [](hid_t /*dataset*/, unsigned /*axis*/, hid_t scale, void* kept) -> herr_t {
    std::array<char, 1024> name{};
    if (H5DSget_scale_name(scale, name.data(), name.size()) < 0) return -1;
    *static_cast<std::string*>(kept) = name.data();
    return 1;
  };
  std::vector<std::string> names(shape_of(dataset).size());
  for (unsigned axis = 0; axis < names.size(); ++axis)
    check(H5DSiterate_scales(dataset.id(), axis, nullptr, keep_name, &names[axis]));
  return names;
}

std::vector<std::string> texts_attribute(const Handle& object, const std::string& name) {
  if (check(H5Aexists(object.id(), name.c_str())) == 0) return {};
  const Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute.id()));
  if (H5Tget_class(type.id()) != H5T_STRING) return {};
  std::vector<std::string> texts(element_count_of(attribute));
  if (texts.empty()) return texts;
  if (check(H5Tis_variable_str(type.id())) == 0) {
    const std::size_t length = H5Tget_size(type.id());
    std::string all(length * texts.size(), '\0');
    check(H5Aread(attribute.id(), type.id(), all.data()));
    for (std::size_t at = 0; at < texts.size(); ++at) {
      texts[at] = without_padding(all.substr(at * length, length));
      // Fortran pads with spaces.
      if (H5Tget_strpad(type.id()) == H5T_STR_SPACEPAD) texts[at].erase(texts[at].find_last_not_of(' ') + 1);
    }
    return texts;
  }
  std::vector<char*> letters(texts.size());
  check(H5Aread(attribute.id(), type.id(), static_cast<void*>(letters.data())));
  for (std::size_t at = 0; at < texts.size(); ++at) {
    if (letters[at] != nullptr) texts[at] = letters[at];
    check(H5free_memory(letters[at]));
  }
  return texts;
}

std::optional<std::string> text_attribute(const Handle& object, const std::string& name) {
  const std::vector<std::string> texts = texts_attribute(object, name);
  return texts.size() == 1 ? std::optional(texts.front()) : std::nullopt;
}

std::vector<std::int64_t> integers_attribute(const Handle& object, const std::string& name) {
  if (check(H5Aexists(object.id(), name.c_str())) == 0) return {};
  const Handle attribute(H5Aopen(object.id(), name.c_str(), H5P_DEFAULT));
  std::vector<std::int64_t> values(element_count_of(attribute));
  if (!values.empty()) check(H5Aread(attribute.id(), type_of(values.data()), values.data()));
  return values;
}

std::optional<std::int64_t> integer_attribute(const Handle& object, const std::string& name) {
  const std::vector<std::int64_t> values = integers_attribute(object, name);
  return values.size() == 1 ? std::optional(values.front()) : std::nullopt;
}

std::map<std::int64_t, std::string> enumeration_of(const Handle& dataset) {
  std::map<std::int64_t, std::string> names;
  const Handle type(H5Dget_type(dataset.id()));
  if (H5Tget_class(type.id()) != H5T_ENUM || H5Tget_size(type.id()) > sizeof(std::int64_t)) return names;
  const Handle stored(H5Tget_super(type.id()));
  for (unsigned index = 0; std::cmp_less(index, check(H5Tget_nmembers(type.id()))); ++index) {
    std::int64_t value = 0;
    check(H5Tget_member_value(type.id(), index, &value));
    check(H5Tconvert(stored.id(), H5T_NATIVE_INT64, 1, &value, nullptr, H5P_DEFAULT));
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type.id(), index), H5free_memory);
    if (name) names[value] = name.get();
  }
  return names;
}

std::optional<std::int64_t> integer_fill_value(const Handle& dataset) {
  const Handle creation(H5Dget_create_plist(dataset.id()));
  H5D_fill_value_t origin{};
  check(H5Pfill_value_defined(creation.id(), &origin));
  if (origin != H5D_FILL_VALUE_USER_DEFINED) return std::nullopt;
  std::int64_t value = 0;
  check(H5Pget_fill_value(creation.id(), H5T_NATIVE_INT64, &value));
  return value;
}

void copy_flat(const Handle& from, hsize_t from_first, const Handle& to, hsize_t to_first, hsize_t count) {
  const Handle type(H5Dget_type(from.id()));
  const std::size_t size = H5Tget_size(type.id());
  const hsize_t at_once = std::max<hsize_t>((hsize_t{3} << 22U) / size, 1);
  std::vector<std::byte> bytes(std::min(count, at_once) * size);
  for (hsize_t done = 0; done < count; done += at_once) {
    read_flat(from, type.id(), bytes.data(), from_first + done, std::min(at_once, count - done));
    write_flat(to, type.id(), bytes.data(), to_first + done, std::min(at_once, count - done));
  }
}

std::string read_text(const Handle& dataset) {
  if (!shape_of(dataset).empty()) throw Error("a text dataset has an unexpected shape");
  std::string text(H5Tget_size(Handle(H5Dget_type(dataset.id())).id()), '\0');
  read(dataset, fixed_string_type(text.size()).id(), text.data());
  return without_padding(text);
}

}  // namespace carom::hdf5
