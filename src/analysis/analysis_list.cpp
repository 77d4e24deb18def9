#include "analysis/analysis_list.hpp"

#include <algorithm>

namespace carom {

std::vector<AnalysisKind>& analysis_kinds() {
#define CAROM_DESCRIBE_ANALYSIS(function) function(),
  static std::vector<AnalysisKind> kinds{CAROM_BUILT_IN_ANALYSES(CAROM_DESCRIBE_ANALYSIS)};
#undef CAROM_DESCRIBE_ANALYSIS
  return kinds;
}

std::string name_in_stage(const AnalysisKind& kind, std::size_t stage) {
  return kind.name + "_stage" + std::to_string(stage);
}

const AnalysisKind* find_analysis_kind(std::string_view name) {
  name = name.substr(0, name.find("_stage"));
  const auto kind = std::ranges::find(analysis_kinds(), name, &AnalysisKind::name);
  return kind == analysis_kinds().end() ? nullptr : &*kind;
}

}  // namespace carom
