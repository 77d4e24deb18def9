#include "analysis/analysis_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace carom {

AnalysisResult AnalysisPlan::result_of(const Analysis& analysis, double transient) const {
  AnalysisResult result = analysis.result(transient);
  result.name = name;
  result.species = subject.species;
  result.dimensions = static_cast<std::size_t>(subject.box.dimensions);
  for (const AnalysisResult::Array& array : result.arrays) {
    std::size_t size = 1;
    for (const std::size_t length : result.shape_of(array)) size *= length;
    if (array.values.size() == size) continue;
    throw std::logic_error(fmt::format("the array {} of the analysis {} has {} values, and its axes need {}",
                                       array.name, result.name, array.values.size(), size));
  }
  return result;
}

double analysis_memory(std::span<const AnalysisPlan> plans, double particles) {
  for (const AnalysisPlan& plan : plans)
    particles = std::max(particles, static_cast<double>(plan.subject.largest_number()));
  double bytes = plans.empty() ? 0 : particles * sizeof(Particle);
  for (const AnalysisPlan& plan : plans) bytes += plan.maker.memory;
  return bytes;
}

}  // namespace carom
