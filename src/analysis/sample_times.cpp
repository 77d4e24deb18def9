#include "analysis/sample_times.hpp"

#include <cmath>
#include <numbers>

#include "core/random.hpp"

namespace carom {

double SampleTimes::draw(std::uint64_t sample, std::uint64_t occasion) const {
  return RandomStream(seed, Purpose::sample_time, sample, occasion).uniform();
}

double SampleTimes::time_of(std::uint64_t sample) const {
  const double begin = static_cast<double>(sample) * interval;
  if (are_even) return begin;
  if (!(period > 0 && period <= interval)) return begin + draw(sample) * interval;
  // Multiples of the golden ratio fill the phases as evenly as any sequence can.
  const double turns = static_cast<double>(sample) * std::numbers::phi - begin / period;
  return begin + (std::floor(draw(sample) * std::floor(interval / period)) + (turns - std::floor(turns))) * period;
}

}  // namespace carom
