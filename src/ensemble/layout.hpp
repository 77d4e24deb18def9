#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "carom/run/shard.hpp"
#include "core/archive.hpp"
#include "core/binning.hpp"
#include "core/defaults.hpp"
#include "core/member_status.hpp"

// The results of an ensemble of any model form a table with a row for each member. These types describe the table and
// carry its rows.
namespace carom {

/// The type that a value has in the file. In memory every value is a double, and NaN marks a missing one.
enum class ValueKind : std::uint8_t {
  real,
  integer,
  /// An index into a list of labels.
  label,
  /// The bits of a hash or a seed, held as if they were a double's.
  bits
};

/// The name and the type of a column or an axis.
struct Quantity {
  std::string name;
  ValueKind kind = ValueKind::real;
  std::vector<std::string> labels;
};

/// One dimension of an array of results, such as a swept parameter, the replicas or the frames.
struct Axis : Quantity {
  std::uint64_t size = 1;
  /// Gives the coordinate at an index. If this is empty, the coordinate is the index itself.
  std::function<double(std::uint64_t)> coordinate;
};

inline std::uint64_t size_of(const std::vector<Axis>& axes) {
  std::uint64_t product = 1;
  for (const Axis& axis : axes) product *= axis.size;
  return product;
}

/// One quantity that every member has. It becomes a dataset over the ensemble's axes, followed by its own inner axes.
struct Column : Quantity {
  /// The HDF5 group of the dataset, or an empty string for the root of the file.
  std::string group;
  /// The axes of a quantity with several values for each member, such as the frames of a trajectory.
  std::vector<Axis> inner;
  /// If the coordinates along the last inner axis can differ between members, this is the index of the column that
  /// holds them.
  std::optional<std::size_t> coordinates;
  Binning binning = Binning::averages;

  /// The number of values for each member.
  [[nodiscard]] std::uint64_t width() const { return size_of(inner); }
};

/// The shape of an ensemble's results, which is known before any member has run. Writers and readers work from this
/// description alone, so they need to know nothing of the model.
struct EnsembleLayout {
  std::string model;
  Defaults defaults = Defaults::current;
  /// The resolved scenario, as TOML.
  std::string config;
  /// The axes along which the members are arranged, the slowest first. A single run has none.
  std::vector<Axis> axes;
  bool last_axis_is_replica = false;
  /// A shard has only one axis, `member`. `replicas` is still the number of replicas in the whole ensemble.
  Shard shard;
  std::uint64_t replicas = 1;
  /// A hash of the data that came from the table of members and the start file.
  std::uint64_t input_hash = 0;
  std::vector<Column> columns;
  /// The names of the kinds of event. Events are stored only if this is not empty.
  std::vector<std::string> event_kinds;

  [[nodiscard]] std::uint64_t members() const { return size_of(axes); }
};

struct Failure {
  std::uint64_t member = 0;
  std::string reason;

  void transfer(Archive& archive) { archive(member, reason); }
};

/// A file keeps the reasons for only so many failures, each cut to `reason_bytes`. Every member still has its status.
inline constexpr std::size_t most_reasons = 10'000;
inline constexpr std::size_t reason_bytes = 512;

/// A set of members whose numbers are evenly spaced. The members of a shard are such a set.
struct MemberRange {
  std::uint64_t first = 0;
  std::uint64_t stride = 1;
  std::uint64_t count = 0;

  [[nodiscard]] std::uint64_t member(std::uint64_t index) const { return first + index * stride; }
};

/// The results of a set of members whose numbers are evenly spaced. Blocks are the unit in which results are computed,
/// sent between ranks and written.
struct MemberBlock {
  std::uint64_t first = 0;
  std::uint64_t stride = 1;
  std::vector<MemberStatus> status;
  /// The values, indexed as [column][member * width + index], where members are counted within the block.
  std::vector<std::vector<double>> columns;
  std::vector<Failure> failures;
  /// Remarks for the summary, which has each of them once.
  std::vector<std::string> notes;

  /// These three arrays list the events, sorted by member and then by time.
  std::vector<std::int64_t> event_members;
  std::vector<double> event_times;
  std::vector<std::int32_t> event_kinds;

  [[nodiscard]] std::uint64_t member(std::uint64_t index) const { return first + index * stride; }
  void transfer(Archive& archive) {
    archive(first, stride, status, columns, failures, notes, event_members, event_times, event_kinds);
  }
};

/// Hashes each member's number, status and scalar results at the root of the file, and returns the sum of those hashes.
/// So the hash of an ensemble is the sum of its blocks' hashes, however it is cut into blocks.
std::uint64_t hash_of(const MemberBlock& block, const EnsembleLayout& layout);

}  // namespace carom
