#include "scenario/particles/stage_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "carom/core/error.hpp"
#include "collide/wall.hpp"
#include "numerics/portable_math.hpp"
#include "particles/protocol/growth.hpp"
#include "particles/state/geometry.hpp"
#include "particles/state/scales.hpp"
#include "particles/validation/setting_faults.hpp"
#include "scenario/particles/box_reader.hpp"
#include "scenario/particles/conditions_reader.hpp"
#include "scenario/particles/headcount.hpp"
#include "scenario/particles/kept_materials.hpp"
#include "scenario/particles/material_reader.hpp"
#include "scenario/particles/obstacle_roles_reader.hpp"
#include "scenario/particles/step_reader.hpp"
#include "scenario/schema/overrides.hpp"

namespace carom {
namespace {

/// The top-level keys that a stage may change, wholly or in part.
constexpr std::array changeable_keys{"box",  "collisions", "pair",   "thermostat", "swap",
                                     "wall", "obstacle",   "source", "output",     "measure_from"};

FrameFields read_fields(const Setting& output) {
  const std::vector<Setting> listed = output["fields"].elements();
  const auto has = [&](std::string_view name) { return std::ranges::count(listed, name, &Setting::text) > 0; };
  if (has("image") && !has("position")) output["fields"].refuse(R"(images mean nothing alone. Add "position")");
  return {.position = has("position"),
          .velocity = has("velocity"),
          .image = has("image"),
          .single_precision = output["precision"].text() == "single",
          .angular_velocity = has("angular_velocity")};
}

/// Frames hold the spins by default wherever friction is mentioned, so that all members of a sweep over it have them.
void resolve_fields(const Setting& root, const StartRecipe& recipe) {
  Value::List fields;
  for (const char* name : {"position", "velocity", "image"}) fields.push_back({std::string(name), root.value().origin});
  if (recipe.starts_spinning() || mentions_friction(root.value()))
    fields.push_back({std::string("angular_velocity"), root.value().origin});
  root["output"].resolve("fields", fields);
}

/// Whether a table stands for a list of one, which replaces the earlier list.
bool is_whole_list(const std::string& path, const Value& table) {
  return path == "wall" || path == "pair" || (path == "source" && table.find("species") != nullptr);
}

void for_changes_in(const std::string& path, const Value& value,
                    const std::function<void(const std::string&, const Value&)>& visit) {
  if (const auto* table = value.as<Value::Table>();
      table != nullptr && !table->empty() && !is_whole_list(path, value)) {
    for (const auto& [key, inner] : *table) for_changes_in(join_path(path, key), inner, visit);
  } else if (!path.empty()) {
    visit(path, value);
  }
}

/// The name at this `depth` of a dotted path, counted from 0. It is empty if the path is shorter.
std::string_view step_of(std::string_view path, int depth) {
  const std::size_t dot = path.find('.');
  if (depth == 0) return path.substr(0, dot);
  return dot == std::string_view::npos ? "" : step_of(path.substr(dot + 1), depth - 1);
}

void check_stage_may_set(const std::string& path, const Value& value) {
  constexpr std::array<std::string_view, 3> of_box{"gravity", "drag", "shear_rate"};
  const std::string_view top = step_of(path, 0);
  if (top == "obstacle" && !is_role_or_material_key(step_of(path, 2))) {
    throw InputError(
        fmt::format("{}: a stage cannot set {}; it can set an obstacle's active, absorbs, temperature, species and "
                    "material, as in \"obstacle.NAME.active\" = false",
                    value.origin.place(), path));
  }
  if (std::ranges::count(changeable_keys, top) == 0 ||
      (top == "box" && std::ranges::count(of_box, step_of(path, 1)) == 0) || path.starts_with("collisions.contact")) {
    throw InputError(
        fmt::format("{}: a stage cannot set {}; it can set box.gravity, box.drag, box.shear_rate, collisions (but not "
                    "their contact), pair, thermostat, swap, wall, obstacle, source, output, measure_from and analysis",
                    value.origin.place(), path));
  }
}

/// About the packing fraction at which a disordered packing jams.
double usual_jamming(int dimensions) { return dimensions == 2 ? 0.85 : 0.65; }

/// The packing fraction at which a growth that begins at `from` is likely to end. A fluid's compressibility follows
/// from its free path, and that of a dense one is at least d / (1 - fraction / jamming).
double likely_end_of(const Growth& growth, double from, int dimensions) {
  const double end = fraction_after(growth, from, dimensions).value_or(never);
  if (!growth.compressibility) return end;
  const double jamming = usual_jamming(dimensions);
  const auto is_past = [&](double fraction) {
    const double of_fluid = 1 + std::sqrt(std::numbers::pi / dimensions) / enskog_free_path(fraction, 1, dimensions);
    const double near_jamming = fraction > 0.8 * jamming ? dimensions / (1 - fraction / jamming) : 0;
    return std::max(of_fluid, near_jamming) > *growth.compressibility;
  };
  double low = 0;
  double high = jamming;
  for (int halving = 0; halving < 30; ++halving) (is_past((low + high) / 2) ? high : low) = (low + high) / 2;
  return std::min(end, std::max(high, 1.01 * from));
}

/// Reads the stages in their order. It follows the packing fraction from one to the next, so that a growth that cannot
/// succeed is refused before the run begins.
class StageReader {
 public:
  StageReader(const StartRecipe& recipe, std::size_t stages)
      : recipe_(recipe),
        dimensions_(recipe.given.box.dimensions),
        stages_(static_cast<double>(stages)),
        fraction_(recipe.packing_fraction()),
        guessed_fraction_(*fraction_ > 0 ? *fraction_ : 0.1),
        likely_fraction_(guessed_fraction_) {}

  /// Obstacles that come or go leave the balls another volume.
  void follow_obstacles(const Setting& settings) {
    Conditions conditions;
    read_obstacle_roles(settings, recipe_, conditions);
    if (conditions.obstacles != recipe_.given.conditions.obstacles) fraction_.reset();
  }

  /// Reads the growth of a stage, and how the stage ends.
  Stage read_growth_and_end(const Setting& table) {
    Stage stage{.duration = table.real_or("duration", never), .growth = {.rate = table.real_or("growth_rate", 0)}};
    Growth& growth = stage.growth;
    const auto until = table.find("until");
    if (!until && stage.duration == never) table.complain("has no end; give `duration` or `until`");
    stage.expected_duration = stage.duration;
    if (until) {
      if (const auto fraction = until->find("packing_fraction")) growth.packing_fraction = fraction->real();
      if (const auto compressibility = until->find("compressibility")) growth.compressibility = compressibility->real();
      if (growth.rate == 0)
        until->refuse("only growth ends that way. Give the stage a growth_rate, or a duration instead");
    }
    if (growth.rate == 0) return stage;

    if (stage.duration < never) growth.duration = stage.duration;
    if (const auto fault = growth_fault(growth, fraction_, dimensions_)) table.complain(*fault);
    const double end = fraction_after(growth, guessed_fraction_, dimensions_)
                           .value_or(std::max(usual_jamming(dimensions_), 1.01 * guessed_fraction_));
    if (until) stage.expected_duration = std::abs(growth_time(guessed_fraction_, end, growth.rate, dimensions_));
    stage.likely_fraction = likely_end_of(growth, likely_fraction_, dimensions_);
    if (growth.compressibility)
      stage.likely_duration = growth_time(likely_fraction_, stage.likely_fraction, growth.rate, dimensions_);
    likely_fraction_ = stage.likely_fraction;
    guessed_fraction_ = end;
    const bool is_certain = !growth.compressibility && (fraction_ || !growth.duration);
    if (is_certain && fraction_ > 0) scale_ *= portable_root(end / *fraction_, dimensions_);
    fraction_ = is_certain ? std::optional(end) : std::nullopt;
    return stage;
  }

  /// Reads the conditions and the output, and writes their defaults into `settings`. Times of frames beyond the end are
  /// refused if the stage `is_only`, and otherwise left out.
  void read_settings(const Setting& settings, Stage& stage, bool is_only) {
    stage.gravity = read_gravity(settings["box"], recipe_.given.box);
    stage.conditions = read_conditions(settings, recipe_, first_conditions_);
    stage.conditions.swap_rate = read_swap_rate(settings, recipe_, stage.conditions, likely_fraction_);
    read_obstacle_roles(settings, recipe_, stage.conditions);
    if (const auto fault = drag_fault(stage.conditions.drag, stage.gravity)) settings["box"]["drag"].complain(*fault);
    check_pair_settings(settings, recipe_, stage.conditions, std::max(earlier_scale_, scale_));
    earlier_scale_ = scale_;
    if (!first_conditions_) first_conditions_ = stage.conditions;
    // A wall that has moved leaves another volume to later stages, and sinks and sources leave other balls.
    if (std::ranges::any_of(stage.conditions.walls, moves) || has_travelling_walls(stage.conditions) ||
        changes_number(stage.conditions))
      fraction_.reset();
    if (const auto from = settings.find("measure_from")) stage.measure_from = from->real();

    const Setting output = settings["output"];
    stage.fields = read_fields(output);
    stage.checkpoint_seconds = output["checkpoint_seconds"].real();
    stage.logs_events = output["events"].flag();
    const double frame_bytes = likely_frame_bytes(recipe_, stage);
    const double intervals = std::min(std::floor(1e9 / stages_ / frame_bytes) - 1, 100.0);
    const bool is_open = stage.growth.packing_fraction || stage.growth.compressibility;
    stage.frames = FramePlan(output, {stage.duration, stage.expected_duration, is_only},
                             intervals > 1 && !is_open ? stage.duration / intervals : 0);
    if (const auto track = output.find("track")) {
      const Setting names = (*track)["species"];
      for (const Setting& name : names.is_list() ? names.elements() : std::vector{names}) {
        stage.tracked_species.push_back(read_species_index(name, recipe_.species));
      }
      stage.track_times = FramePlan::every(track->resolve("interval", stage.expected_duration / 1000),
                                           {stage.duration, stage.expected_duration});
    }
  }

 private:
  const StartRecipe& recipe_;
  int dimensions_;
  double stages_;
  /// The packing fraction at the next stage's start. After a stage that may end by its compressibility, or in which a
  /// wall moves, it is unknown and only the guess is left.
  std::optional<double> fraction_;
  /// The first guess lets every growth to a compressibility go on until it jams, and spaces the frames. The second
  /// follows the equation of state, and gives the analyses their defaults.
  double guessed_fraction_;
  double likely_fraction_;
  /// The factor by which the radii are known to have grown, by the end of this stage and of the one before.
  double scale_ = 1;
  double earlier_scale_ = 1;
  std::optional<Conditions> first_conditions_;
};

void check_start_can_jam(const Setting& table, const Stage& first, const StartRecipe& recipe) {
  if (!first.growth.compressibility || first.conditions.thermostat.kind != Thermostat::Kind::none ||
      !recipe.is_at_rest() || recipe.defaults == Defaults::of_format_1)
    return;
  table["until"].refuse(
      "growth holds the start's temperature, and balls at rest have no compressibility. Give them a temperature, or "
      "add a thermostat");
}

void check_measure_from(const Setting& settings, const Stage& last, std::string_view end) {
  if (last.measure_from.value_or(0) <= last.duration) return;
  settings["measure_from"].refuse(fmt::format("use a time from 0 to {}, which is {}", end, last.duration));
}

}  // namespace

void apply_stage_change(Value& settings, Keys keys, const std::string& path, const Value& value) {
  key_at(keys, path, value.origin);
  if (sets_analysis(path)) return;
  check_stage_may_set(path, value);
  if ((path == "wall" || path == "pair") && settings.find(path) != nullptr) {
    Value tables = value;
    conform_value(tables, keys, *find_key(keys, path), path);
    conform_value(*settings.find(path), keys, *find_key(keys, path), path);
    apply_override(settings, keys, path, with_kept_materials(path, *settings.find(path), std::move(tables)));
  } else {
    apply_override(settings, keys, path, value);
  }
}

void for_stage_changes(const Setting& stage, const std::function<void(const std::string&, const Value&)>& visit) {
  if (const auto changes = stage.find("set")) for_changes_in("", changes->value(), visit);
}

std::vector<Stage> read_stages(const Setting& root, Keys keys, const StartRecipe& recipe) {
  resolve_fields(root, recipe);
  const std::vector<Setting> tables = root.elements_of("stage");
  StageReader reader(recipe, std::max<std::size_t>(tables.size(), 1));
  if (tables.empty()) {
    Stage stage{.duration = root["t_end"].real(), .expected_duration = root["t_end"].real()};
    reader.read_settings(root, stage, true);
    check_measure_from(root, stage, "t_end");
    return {stage};
  }

  Value lasting{Value::Table{}, root.value().origin};
  for (const char* key : changeable_keys) {
    if (const auto setting = root.find(key)) lasting.put(key, setting->value());
  }
  std::vector<Stage> stages;
  for (const Setting& table : tables) {
    for_stage_changes(
        table, [&](const std::string& path, const Value& value) { apply_stage_change(lasting, keys, path, value); });
    conform(lasting, keys);
    reader.follow_obstacles({lasting, ""});
    Stage& stage = stages.emplace_back(reader.read_growth_and_end(table));
    // The settings are copied, since defaults that come from one stage's length must not last into the next.
    Value settings = lasting;
    reader.read_settings({settings, ""}, stage, false);
    if (stages.size() == 1) check_start_can_jam(table, stage, recipe);
  }
  check_measure_from({lasting, ""}, stages.back(), "the last stage's duration");
  return stages;
}

}  // namespace carom
