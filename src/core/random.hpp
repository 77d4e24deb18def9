#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace carom {

/// What random numbers are drawn for. Streams of different purposes are independent. The values are part of every
/// seeded result: add new ones at the end.
enum class Purpose : std::uint8_t {
  position,
  lattice_site,
  velocity,
  member_seed,
  member_draw,
  kick_time,
  bath_velocity,
  radius,
  sample_time
};

/// Counter-based random numbers (Philox4x64-10). A stream depends on its key alone, never on what was drawn elsewhere.
class RandomStream {
 public:
  /// `subject` is usually a particle's id; `occasion` tells apart several streams of one subject.
  RandomStream(std::uint64_t seed, Purpose purpose, std::uint64_t subject, std::uint64_t occasion = 0)
      : key_{seed, static_cast<std::uint64_t>(purpose)}, counter_{0, subject, occasion, 0} {}

  std::uint64_t bits();

  /// Uniform in [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// Uniform among 0 to `count` - 1, with a bias under count / 2^64.
  std::uint64_t below(std::uint64_t count) { return bits() % count; }

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t used_ = 4;
};

}  // namespace carom
