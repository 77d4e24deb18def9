#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "carom/core/error.hpp"
#include "collide/wall.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "live/live_model.hpp"
#include "live/original.hpp"
#include "live/particle_settings.hpp"
#include "particles/state/geometry.hpp"
#include "results/particles/obstacle_rows.hpp"
#include "run/particles/stepper.hpp"
#include "viewer/disk_angles.hpp"
#include "viewer/frame_packer.hpp"
#include "viewer/surroundings.hpp"

namespace carom::live {
namespace {

/// Growth stops at this compressibility. A cold pile under gravity has a high one too, so a lower limit would not mean
/// a jam.
constexpr double jamming_compressibility = 1e7;

/// Jammed balls shrink to this share of their radius, so that time goes on.
constexpr double loosened = 0.99;

/// The coefficient that a restitution slider moves. Where the restitution falls with the speed, it is the value at the
/// reference speed, so that the slider keeps that law.
template <class Number, class Law>
Number& restitution_in_force(Number& constant, Law& viscoelastic) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers pass members, never temporaries.
  return viscoelastic ? viscoelastic->restitution : constant;
}

/// A particle system under sliders. The sliders change the running system at once. They are also kept as settings,
/// which are imposed again when a stage begins, and written into the scenario for a restart or for saving.
class LiveParticles final : public LiveModel {
 public:
  /// `read` is what the `document` describes.
  LiveParticles(Scenario::Document document, ParticleScenario read, const Execution& execution,
                std::function<bool()> should_stop)
      : document_(std::move(document)), execution_(execution), should_stop_(std::move(should_stop)), original_(read) {
    // The scenario may be saved in another folder, so the paths of its files must not be relative.
    if (read.start.file) document_.root.find("start")->find("file")->data = absolute(*read.start.file).string();
    for (Value& obstacle : document_.root.elements_of("obstacle")) {
      if (Value* const file = obstacle.find("file"))
        file->data = absolute(document_.folder() / std::get<std::string>(file->data)).string();
    }
    stepper_ = place(std::move(read));
    original_.measure(simulation());
    packer_.emplace(original_.run, reader());
    follow_turning();
  }

  void describe(Json& data) const override {
    packer_->describe(stepper_->species_names(), data);
    viewer::add_obstacles(rows_of(simulation().obstacles()), data);
    data.update({{"frames", Json::array()}, {"observables", Json::array()}, {"analyses", Json::array()}});
    data["summary"] = {{"particles", simulation().size()}, {"dimensions", dimensions()}};
    data["liveObservables"] = Json::array();
    const Json optional = optional_observables({});
    for (const auto& [name, value] : optional.items()) data["liveObservables"].push_back(name);
  }

  Json step(double seconds) override {
    advance(original_.pace * seconds);
    // A stage that has just begun may have undone the sliders' settings.
    impose(settings_);
    const Observables now = simulation().observables();
    Json state{{"frame", packer_->pack(frame(), extras_)},
               {"observables",
                {{"time", stepper_->time()},
                 {"temperature", now.temperature.value_or(NAN)},
                 {"kinetic_energy", now.kinetic_energy},
                 {"potential_energy", now.potential_energy},
                 {"total_energy", now.total_energy()},
                 {"packing_fraction", simulation().packing_fraction()}}}};
    state["observables"].update(optional_observables(now));
    if (follow_turning()) state["frame"]["angles"] = angles_.packed_angles();
    if (settings_.radius && !simulation().is_growing() && std::abs(radius() / *settings_.radius - 1) > 1e-6) {
      state["refusal"] =
          fmt::format("The balls jam beyond a radius of {:.4g}, short of {:.4g}.", radius(), *settings_.radius);
      settings_.radius = loosened * radius();
      grow_to(*settings_.radius);
    }
    state["sliders"] = sliders();
    return state;
  }

  void set(const std::string& slider, double value) override {
    if (slider == "show_order") {
      extras_.order = value != 0 && !packer_->is_field();
      return;
    }
    ParticleSettings changed = settings_;
    if (slider == "gravity") {
      if (value != 0 && !can_bear_gravity())
        throw InputError(R"(gravity needs walls, and this box is periodic; start with --set box.boundary="walls")");
      if (value != 0 && original_.has_drag)
        throw InputError("gravity cannot act together with drag; start with --set box.drag=0");
      // Adding zero turns -0 into 0.
      changed.gravity = original_.down * value + Vec3{};
    } else if (slider == "restitution") {
      changed.restitution = value;
    } else if (slider == "wall_restitution") {
      changed.wall_restitution = value;
    } else if (slider == "radius" && original_.radii_can_be_set()) {
      grow_to(value);
      changed.radius = value;
    } else if (!changed.drives.set(slider, value, original_.drives)) {
      std::vector<std::string> names;
      for (const Json& offered : sliders()) names.push_back(offered["name"].get<std::string>());
      throw InputError(fmt::format("there is no slider {}; use one of {}", quote(slider), fmt::join(names, ", ")));
    }
    impose(changed);
    settings_ = changed;
  }

  void restart() override {
    stepper_ = start_with_settings().second;
    angles_ = {};
    follow_turning();
  }

  [[nodiscard]] std::string scenario() const override { return to_toml(start_with_settings().first); }

 private:
  [[nodiscard]] ParticleEngine& simulation() const { return stepper_->simulation(); }
  [[nodiscard]] int dimensions() const { return simulation().box().dimensions; }

  [[nodiscard]] viewer::FramePacker::Reader reader() const {
    return [this](std::size_t first, std::span<Particle> into) { simulation().read(first, into); };
  }

  [[nodiscard]] std::vector<std::int32_t> ids() const {
    return packer_->needs_ids() ? simulation().labels() : std::vector<std::int32_t>();
  }

  [[nodiscard]] viewer::FramePacker::Frame frame() const {
    return {.time = stepper_->time(),
            .bounds = simulation().bounds(),
            .tilt = simulation().box().tilt,
            .conditions = simulation().conditions(),
            .particles = simulation().size(),
            .ids = ids(),
            .read = reader()};
  }

  [[nodiscard]] bool has_surfaces() const {
    return periodic_axis_count(simulation().box()) < dimensions() || !simulation().obstacles().empty();
  }

  /// With nothing to fall against, gravity would only make the whole picture run away.
  [[nodiscard]] bool can_bear_gravity() const { return has_surfaces() || original_.has_gravity; }

  /// The observables that only some runs have.
  [[nodiscard]] Json optional_observables(const Observables& now) const {
    Json values = Json::object();
    if (original_.has_spin) {
      values["rotational_energy"] = now.rotational_energy;
      values["rotational_temperature"] = now.rotational_temperature.value_or(0);
    }
    if (original_.has_sleep) values["sleeping"] = now.sleeping;
    if (original_.run.changes_number)
      values.update({{"particles", simulation().size()}, {"absorbed", now.absorbed}, {"inserted", now.inserted}});
    return values;
  }

  /// Brings the disks' angles up to the present. Returns false if the page shows no turning.
  bool follow_turning() {
    if (!original_.has_spin || !packer_->shows_disks()) return false;
    angles_.add_sample(stepper_->time(), simulation().angular_velocities(), ids());
    return true;
  }

  [[nodiscard]] double radius_at(double packing_fraction) const {
    return original_.radius * std::pow(packing_fraction / original_.packing_fraction, 1.0 / dimensions());
  }
  [[nodiscard]] double fraction_at(double radius) const {
    return original_.packing_fraction * std::pow(radius / original_.radius, dimensions());
  }

  /// The mean radius now. All balls grow in proportion, so one of them tells it.
  [[nodiscard]] double radius() const {
    Particle first;
    simulation().read(0, {&first, 1});
    return original_.radius * (first.radius / original_.first_radius);
  }

  /// The upper end of the radius slider: what the closest packing allows, or what fits in the box if that is less.
  [[nodiscard]] double highest_radius() const {
    const double room = narrowest_gap(simulation().box(), simulation().conditions());
    const double closest_packing = dimensions() == 2 ? 0.9069 : 0.7405;
    return std::max(std::min(radius_at(closest_packing), 0.49 * room * original_.radius / original_.largest_radius),
                    original_.radius);
  }

  [[nodiscard]] std::unique_ptr<Stepper> place(ParticleScenario read) const {
    read.start.recipe.means.should_stop = should_stop_;
    return std::make_unique<Stepper>(std::move(read), execution_);
  }

  void advance(double duration) {
    // A row of balls from wall to wall jams before the pressure shows it, and stalls the clock. The engine is then put
    // back to where it was, and the growth is ended.
    const auto before =
        settings_.radius && simulation().is_growing() ? std::optional(simulation().snapshot()) : std::nullopt;
    const Stopwatch watch;
    try {
      stepper_->advance_to(stepper_->time() + duration, [&] { return watch.seconds() < 0.04; });
    } catch (const RunError&) {
      if (!before) throw;
      simulation() = ParticleEngine(*before, execution_);
      simulation().grow({});
    }
  }

  void impose(const ParticleSettings& settings) {
    if (settings.gravity && *settings.gravity != simulation().box().gravity)
      simulation().set_gravity(*settings.gravity);
    Conditions conditions = simulation().conditions();
    Collisions& collisions = conditions.collisions;
    if (settings.restitution)
      restitution_in_force(collisions.restitution, collisions.viscoelastic) = *settings.restitution;
    if (settings.wall_restitution)
      restitution_in_force(collisions.wall_restitution, collisions.wall_viscoelastic) = *settings.wall_restitution;
    settings.drives.impose_on(conditions);
    if (conditions != simulation().conditions()) simulation().set_conditions(conditions);
  }

  /// The rate that changes the radii by this factor in one second of watching.
  [[nodiscard]] double growth_rate(double factor) const { return (factor - 1) / original_.pace; }

  void grow_to(double wanted) {
    const double lowest = original_.radius / 100;
    if (!(wanted >= lowest && wanted <= highest_radius() * (1 + 1e-9))) {
      throw InputError(
          fmt::format("radius is {:.4g}; use {:.4g} to {:.4g}, beyond which the balls cannot fit in the box", wanted,
                      lowest, highest_radius()));
    }
    const double factor = wanted / radius();
    if (std::abs(factor - 1) < 1e-9) {
      simulation().grow({});
      return;
    }
    // Between walls that move, a packing fraction would not fix the radius.
    const bool has_moving_walls = std::ranges::any_of(simulation().conditions().walls, moves);
    const double fraction = simulation().packing_fraction() * std::pow(factor, dimensions());
    simulation().grow({.rate = growth_rate(factor),
                       .duration = has_moving_walls ? std::optional(original_.pace) : std::nullopt,
                       .packing_fraction = has_moving_walls ? std::nullopt : std::optional(fraction),
                       .compressibility = factor > 1 ? std::optional(jamming_compressibility) : std::nullopt});
  }

  void require_growth_ends(Stepper& trial) const {
    try {
      trial.advance_to(2 * original_.pace, [&] { return trial.simulation().is_growing() && !should_stop_(); });
    } catch (const RunError&) {
      throw InputError(fmt::format(
          "from the start, the balls jam before they reach the radius {:.4g}; use a smaller one", *settings_.radius));
    }
  }

  /// The scenario with the sliders' settings written into it, and a Stepper at its start, which shows that it can
  /// start.
  [[nodiscard]] std::pair<Value, std::unique_ptr<Stepper>> start_with_settings() const {
    Scenario::Document changed = document_;
    write_conditions(changed.root, settings_, dimensions());
    const double factor = settings_.radius.value_or(original_.radius) / original_.radius;
    const bool keeps_radii = !settings_.radius || (original_.tables_give_radii && std::abs(factor - 1) < 1e-9);
    if (!keeps_radii && original_.tables_give_radii) {
      Scenario::Document scaled = changed;
      scale_radii(scaled.root, factor, original_.size, dimensions());
      try {
        return {scaled.root, place(read_for_stepping(scaled))};
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): they do not fit as they are placed, so they grow.
      }
    }
    if (!keeps_radii && std::abs(factor - 1) >= 1e-9) {
      begin_with_growth(changed.root, growth_rate(factor), fraction_at(*settings_.radius), original_.duration);
      require_growth_ends(*place(read_for_stepping(changed)));
    }
    return {changed.root, place(read_for_stepping(changed))};
  }

  [[nodiscard]] Json sliders() const {
    const auto slider = [](const char* name, double value, double lowest, double highest, const char* help) {
      return Json{{"name", name}, {"value", value}, {"lowest", lowest}, {"highest", highest}, {"help", help}};
    };
    const Box& box = simulation().box();
    const Collisions& collisions = simulation().conditions().collisions;
    Json all = drives_in(simulation().conditions()).or_else(settings_.drives).sliders(original_.drives);
    // Shear excludes gravity in its plane, so there is no hope of it without walls along z.
    if (!original_.run.is_sheared || has_surfaces()) {
      all.push_back(slider("gravity", dot(box.gravity, original_.down), 0, original_.highest_gravity,
                           "The strength of gravity. It needs walls or obstacles."));
    }
    if (original_.radii_can_be_set()) {
      all.push_back(slider("radius", settings_.radius.value_or(radius()), original_.radius / 10, highest_radius(),
                           "The mean. All balls grow or shrink to it, in proportion."));
    }
    all.push_back(slider("restitution", restitution_in_force(collisions.restitution, collisions.viscoelastic), 0, 1,
                         collisions.viscoelastic
                             ? "The share of the normal speed that a pair keeps, at the reference speed."
                             : "The share of the normal speed that a pair keeps."));
    if (has_surfaces()) {
      all.push_back(slider("wall_restitution",
                           restitution_in_force(collisions.wall_restitution, collisions.wall_viscoelastic), 0, 1,
                           "The same for walls and obstacles."));
    }
    return all;
  }

  Scenario::Document document_;
  Execution execution_;
  std::function<bool()> should_stop_;
  Original original_;
  ParticleSettings settings_;
  std::unique_ptr<Stepper> stepper_;
  std::optional<viewer::FramePacker> packer_;
  viewer::DiskAngles angles_;
  /// The order takes time from the motion, so it is found only while the page colours the balls by it.
  viewer::FramePacker::Extras extras_{.speed = true};
};

}  // namespace

std::unique_ptr<LiveModel> live_particles(const Scenario::Document& document, const Execution& execution,
                                          std::function<bool()> should_stop) {
  return std::make_unique<LiveParticles>(document, read_for_stepping(document), execution, std::move(should_stop));
}

}  // namespace carom::live
