#include "ensemble/in_order.hpp"

#include <oneapi/tbb/parallel_pipeline.h>

#include "core/arena.hpp"

namespace carom {

void compute_in_order(std::uint64_t count, int threads, std::size_t in_flight,
                      const std::function<Delivery(std::uint64_t)>& compute, const std::function<bool()>& should_stop) {
  std::uint64_t next = 0;
  const auto issue = [&](tbb::flow_control& control) {
    if (next == count || should_stop()) {
      control.stop();
      return next;
    }
    return next++;
  };
  const auto deliver = [](const Delivery& delivery) { delivery(); };
  Arena(threads).execute([&] {
    tbb::parallel_pipeline(in_flight,
                           tbb::make_filter<void, std::uint64_t>(tbb::filter_mode::serial_in_order, issue) &
                               tbb::make_filter<std::uint64_t, Delivery>(tbb::filter_mode::parallel, compute) &
                               tbb::make_filter<Delivery, void>(tbb::filter_mode::serial_in_order, deliver));
  });
}

}  // namespace carom
