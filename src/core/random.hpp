#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace carom {

/// What a stream of random numbers is drawn for. Streams with different purposes are independent. Every seeded result
/// depends on these values, so add new ones at the end.
enum class Purpose : std::uint8_t {
  position,
  lattice_site,
  velocity,
  member_seed,
  member_draw,
  kick_time,
  bath_velocity,
  radius,
  sample_time,
  new_radius,
  insertion,
  swap,
  chain,
  typed_draw
};

/// A stream of counter-based random numbers (Philox4x64-10). Its numbers depend only on the constructor's arguments,
/// never on what was drawn elsewhere. So each particle or member can have streams of its own, and results do not depend
/// on the order in which threads draw.
class RandomStream {
 public:
  /// `subject` is usually a particle's id; `occasion` tells apart several streams of one subject.
  RandomStream(std::uint64_t seed, Purpose purpose, std::uint64_t subject, std::uint64_t occasion = 0)
      : key_{seed, static_cast<std::uint64_t>(purpose)}, counter_{0, subject, occasion, 0} {}

  std::uint64_t bits();

  /// Draws uniformly from [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }

  /// Draws uniformly from 0 to `count` - 1, with a bias under count / 2^64.
  std::uint64_t below(std::uint64_t count) { return bits() % count; }

 private:
  std::array<std::uint64_t, 2> key_;
  std::array<std::uint64_t, 4> counter_;
  std::array<std::uint64_t, 4> block_{};
  std::size_t used_ = 4;
};

}  // namespace carom
