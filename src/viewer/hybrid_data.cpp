#include <algorithm>
#include <optional>

#include "scenario/hybrid/hybrid_scenario.hpp"
#include "scenario/model_keys.hpp"
#include "viewer/page.hpp"
#include "viewer/rerun.hpp"
#include "viewer/result_data.hpp"
#include "viewer/table_data.hpp"

namespace carom::viewer {
namespace {

constexpr std::uint64_t most_events = 2000;

std::vector<double> shown_times(ResultTable& table, std::uint64_t most) {
  const auto column = std::ranges::find(table.columns(), "time", &TableColumn::name) - table.columns().begin();
  std::vector<double> times;
  for (const std::uint64_t row : spread_indices(table.rows(), most)) {
    const auto cell = column < std::ssize(table.columns()) ? table.cell(row, column) : TableColumn::Cell("");
    if (!std::holds_alternative<double>(cell)) throw hdf5::Error("its events or frames have no times");
    times.push_back(std::get<double>(cell));
  }
  return times;
}

/// The model of a result, which gives what the result does not store: the outputs at the events, and the shapes.
class StoredModel {
 public:
  explicit StoredModel(Value config) {
    conform(config, keys_of(config));
    scenario_ = read_hybrid_scenario({config, ""}, &drawing_);
    t_end_ = config.find("t_end")->number().value();
    for (const equations::Drawing::Shape& shape : drawing_.shapes) shape_outputs += shape.outputs.size();
  }

  void add_to(Json& data, std::span<const double> frame_times, std::span<const double> event_times) const {
    const hybrid::Model::Definition& definition = scenario_.model->definition;
    for (std::size_t index = 0; index < definition.parameters.size(); ++index)
      data["parameters"][definition.parameters[index].name] = scenario_.parameters[index];
    const std::size_t stored = definition.outputs.size() - shape_outputs;
    // The page plots only the first few outputs.
    add_outputs(event_times, 0, std::min<std::size_t>(stored, 100), data["events"]);
    if (shape_outputs > 0) add_outputs(frame_times, stored, stored + shape_outputs, data["course"]);
    if (scenario_.model->is_typed()) data["drawing"] = drawing_json(drawing_);
  }

  std::size_t shape_outputs = 0;

 private:
  void add_outputs(std::span<const double> times, std::size_t begin, std::size_t end, Json& table) const {
    const auto outputs = outputs_at(times, *scenario_.model, scenario_.integration,
                                    {{&t_end_, 1}, scenario_.parameters, {&scenario_.seed, 1}});
    for (std::size_t index = begin; index < end; ++index) {
      table.push_back({{"name", scenario_.model->definition.outputs[index].name},
                       {"values", packed(outputs[index])},
                       {"labels", Json::array()}});
    }
  }

  equations::Drawing drawing_;
  HybridScenario scenario_;
  double t_end_ = 0;
};

}  // namespace

void add_hybrid_run(const std::vector<RunPart>& parts, const Value& config, Json& data) {
  data.update({{"kind", "hybrid"}, {"parameters", Json::object()}, {"events", Json::array()}});
  // A result may come from a user's own program, whose model this one does not have and so cannot run again.
  std::optional<StoredModel> model;
  if (is_known_hybrid_model(data["model"].get<std::string>())) model.emplace(config);

  ResultTable trajectory(parts, "trajectory");
  const std::size_t columns = trajectory.columns().size() + (model ? model->shape_outputs : 0);
  const std::uint64_t most_rows = std::clamp<std::uint64_t>(array_budget / 10 / columns, 2, 20'000);
  data["course"] = thinned_columns_of(trajectory, most_rows, "frames", data["notes"]);
  std::vector<double> event_times;
  if (const std::vector<std::string> names = table_names(parts); std::ranges::count(names, "events") > 0) {
    ResultTable events(parts, "events");
    data["events"] = thinned_columns_of(events, most_events, "events", data["notes"],
                                        [](const std::string& name) { return name == "time" || name == "kind"; });
    event_times = shown_times(events, most_events);
  }
  if (model) model->add_to(data, shown_times(trajectory, most_rows), event_times);
}

}  // namespace carom::viewer
