#include <algorithm>

#include "viewer/page.hpp"
#include "viewer/result_data.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {

void add_hybrid_run(const std::vector<RunPart>& parts, const Value& config, Json& data) {
  data.update({{"kind", "hybrid"}, {"parameters", Json::object()}, {"events", Json::array()}});
  const Value* const parameters = config.find("parameters");
  if (const auto* table = parameters != nullptr ? parameters->as<Value::Table>() : nullptr) {
    for (const auto& [name, value] : *table) {
      if (const auto* real = value.as<double>()) data["parameters"][name] = *real;
      if (const auto* whole = value.as<std::int64_t>()) data["parameters"][name] = *whole;
    }
  }
  ResultTable course(parts, "trajectory");
  const std::uint64_t most_rows = std::min<std::uint64_t>(20'000, array_budget / 10 / course.columns().size());
  data["course"] = thinned_columns_of(course, most_rows, "frames", data["notes"]);
  if (const std::vector<std::string> names = table_names(parts); std::ranges::count(names, "events") > 0) {
    ResultTable events(parts, "events");
    data["events"] = thinned_columns_of(events, 2000, "events", data["notes"],
                                        [](const std::string& name) { return name == "time" || name == "kind"; });
  }
}

}  // namespace carom::viewer
