#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/flow_fit.hpp"
#include "analysis/histograms.hpp"
#include "analysis/open_room.hpp"
#include "analysis/profile_bins.hpp"
#include "analysis/snapshot_average.hpp"
#include "core/vector_math.hpp"
#include "numerics/block_series.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Density, packing fraction, temperature and flow velocity, in slabs across an axis or in shells around a point.
/// A ball's volume is shared among the bins that it reaches into. All else is counted in the bin of its centre.
class Profile final : public SnapshotAverage {
 public:
  static constexpr const char* name = "profile";
  static constexpr const char* help = "Density, temperature and flow as functions of position.";
  static constexpr AnalysisNeeds needs{.fixed_box = true};
  static constexpr std::uint32_t archive_version = 3;

  struct Options : ProfileBins::Layout {
    bool has_obstacles;
    /// Whether the temperatures come from a FlowFit.
    bool fits_flow;
  };

  static std::vector<Key> keys() {
    return {{.path = "axis",
             .type = Key::Type::text,
             .choices = {"x", "y", "z"},
             .otherwise = "across the floor or the flow, else the last",
             .excludes = "center",
             .help = "The bins are slabs perpendicular to this axis."},
            {.path = "center",
             .form = Key::Form::list,
             .help = "The bins are concentric shells around this point, instead of slabs."},
            magnitude_key("r_max", "half the shortest side", "Where the last shell ends."),
            bins_key(50)};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    return {read_layout(table, context), context.obstacles_take_room, context.flow.exists()};
  }

  static ProfileBins::Layout read_layout(const Setting& table, const AnalysisContext& context) {
    const Box& box = context.subject.box;
    if (const auto center = table.find("center")) {
      const Vec3 place = center->vector(box.dimensions);
      return {read_bins(table), place, read_r_max(table, box, narrowest_gap(box, {}) / 2), 0};
    }
    if (const auto r_max = table.find("r_max"))
      r_max->refuse("that is for a radial profile. Give a center too, or leave it out");
    const Setting letter = table.resolve("axis", std::string(1, axis_names[context.flow.gradient_axis]));
    const auto axis = static_cast<int>(axis_names.find(letter.text()));
    if (axis >= box.dimensions) letter.refuse(R"(the box has two dimensions. Use "x" or "y")");
    return {read_bins(table), std::nullopt, 0, axis};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return (options.fits_flow ? 3 : 1) * (320 + 120 * context.subject.copies_of_sums()) *
           static_cast<double>(context.subject.species * options.bins);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{"Profile of the packing fraction", {"packing_fraction"}, "packing_fraction_by_species"},
            {"Profile of the temperature",
             {"temperature", "temperature_x", "temperature_y", "temperature_z", "temperature_radial",
              "temperature_azimuthal", "temperature_polar"}},
            {"Profile of the velocity",
             {"velocity_x", "velocity_y", "velocity_z", "velocity_radial", "velocity_azimuthal", "velocity_polar"}}};
  }

  Profile(const Options& options, const AnalysisSubject& subject)
      : SnapshotAverage(subject),
        options_(options),
        subject_(subject),
        geometry_(geometry_of(subject.box)),
        species_(subject.species) {}

  bool sample(const Snapshot& snapshot) override {
    Sums& all = begin_sample(snapshot.time, size());
    const ProfileBins bins(options_, snapshot.geometry, subject_.room_in(snapshot));
    const std::span particles = snapshot.particles();
    const auto add = [&](std::size_t begin, std::size_t end, std::span<double> sums) {
      for (const Particle& particle : particles.subspan(begin, end - begin)) {
        add_centre(particle, snapshot, bins, sums);
        const std::span own = sums.subspan(static_cast<std::size_t>(particle.species) * options_.bins * sum_count);
        bins.cover(particle, [&](std::size_t bin, double volume) { own[bin * sum_count + covered] += volume; });
      }
    };
    sum_in_parts(particles.size(), all, snapshot.workers, add);
    ++all[samples_at()];
    ++all[samples_at() + 1];
    if (sums_volumes()) add_volumes(snapshot, bins, std::span(all).subspan(volumes_at()));
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    const std::vector<double> volumes = mean_volumes(sums);
    AnalysisResult result{.axes = {position_axis(sums)}};
    for (const std::string field : {"density", "packing_fraction", "temperature", "velocity"}) {
      result.arrays.push_back({field, {"position"}});
      result.arrays.push_back({field + "_by_species", {species_axis, "position"}});
    }
    const auto append = [&](std::size_t by_species, std::size_t bin, std::span<const double> own) {
      const Vec3 flow = Vec3{own[momentum], own[momentum + 1], own[momentum + 2]} * (1 / own[mass]);
      const double heat = std::max(own[twice_energy] - own[mass] * squared_norm(flow), 0.0);
      const std::array fields{own[count] / (sums[samples_at()] * volumes[bin]),
                              own[covered] / (sums[samples_at() + 1] * volumes[bin]),
                              heat / (geometry_.dimensions * own[count]), flow[options_.centre ? 0 : options_.axis]};
      for (std::size_t k = 0; k < fields.size(); ++k) result.arrays[2 * k + by_species].values.push_back(fields[k]);
    };
    std::vector<double> all(options_.bins * sum_count);
    for (std::size_t at = 0; at < samples_at(); ++at) all[at % all.size()] += sums[at];
    for (std::size_t bin = 0; bin < options_.bins; ++bin) append(0, bin, std::span(all).subspan(bin * sum_count));
    for (std::size_t at = 0; at < species_ * options_.bins; ++at)
      append(1, at % options_.bins, std::span(sums).subspan(at * sum_count));
    add_components(sums, result);
    if (options_.fits_flow) fit_temperatures(sums, result);
    result.arrays.push_back({"samples", {}, {sums[samples_at()]}});
    return result;
  }

  void transfer(Archive& archive, std::uint32_t version) override {
    // A run that an earlier version began goes on without regard to its obstacles.
    if (version < 3) options_.has_obstacles = false;
    if (version >= 3) archive(options_.has_obstacles);
    if (version >= 2) {
      transfer_sums(archive);
      return;
    }
    Sums sums;
    double samples = 0;
    archive(sums, samples);
    // Version 1 put each ball's whole volume into the bin of its centre.
    for (std::size_t at = covered; at < sums.size(); at += sum_count) sums[at] = 0;
    sums.insert(sums.end(), {samples, 0});
    adopt_sums(std::move(sums), samples);
  }

 private:
  /// What each bin holds. A radial profile has only the first component of momentum, the outward one.
  enum Sum : std::uint8_t { count, covered, mass, twice_energy, momentum };
  static constexpr std::size_t sum_count = momentum + 3;
  /// For the components, each bin holds the count and the mass, and then the momentum and twice the energy of each.
  static constexpr std::size_t component_sums = 8;

  /// The sums go by species, then by bin. After them come the number of samples, and the number that went into
  /// `covered`. The two differ only in a run that was resumed from a version 1 checkpoint.
  [[nodiscard]] std::size_t samples_at() const { return species_ * options_.bins * sum_count; }
  /// Then come the sums for the components, in the same order. Older checkpoints end before them.
  [[nodiscard]] std::size_t components_at(std::size_t species) const {
    return samples_at() + 2 + species * options_.bins * component_sums;
  }
  /// Some profiles then have the sums of a FlowFit in that order, and some those of each bin's volume, of where the
  /// bins start and of their range.
  [[nodiscard]] std::size_t fits_at() const { return components_at(species_); }
  [[nodiscard]] std::size_t volumes_at() const {
    return fits_at() + (options_.fits_flow ? species_ * options_.bins * FlowFit::size : 0);
  }
  [[nodiscard]] bool sums_volumes() const { return options_.has_obstacles || subject_.walls_have_travelled(); }
  [[nodiscard]] std::size_t size() const { return volumes_at() + (sums_volumes() ? options_.bins + 2 : 0); }

  [[nodiscard]] ProfileBins bins_at_rest() const { return {options_, geometry_, {{}, geometry_.size}}; }

  void add_volumes(const Snapshot& snapshot, const ProfileBins& bins, std::span<double> sums) {
    if (volumes_.empty() || subject_.walls_have_travelled()) volumes_ = bins.volumes();
    const std::span shares =
        shares_.at(subject_.room_in(snapshot), subject_.box, snapshot.stage, [&](const Bounds& room) {
          return options_.has_obstacles ? ProfileBins(options_, snapshot.geometry, room).open_shares(snapshot.workers)
                                        : std::vector(options_.bins, 1.0);
        });
    for (std::size_t bin = 0; bin < options_.bins; ++bin) sums[bin] += volumes_[bin] * shares[bin];
    sums[options_.bins] += bins.start();
    sums[options_.bins + 1] += bins.range();
  }

  [[nodiscard]] std::vector<double> mean_volumes(const Sums& sums) const {
    if (!sums_volumes()) return bins_at_rest().volumes();
    std::vector<double> volumes;
    for (const double sum : std::span(sums).subspan(volumes_at(), options_.bins))
      volumes.push_back(sum > 0 ? sum / sums[samples_at()] : undefined);
    return volumes;
  }

  /// Slabs move with the walls that travel, so theirs are the mean places, and replicas are averaged slab by slab.
  [[nodiscard]] AnalysisResult::Axis position_axis(const Sums& sums) const {
    AnalysisResult::Axis axis{"position", bin_middles(options_.bins, bins_at_rest().range())};
    if (options_.centre || !subject_.walls_have_travelled()) return axis;
    axis.binning = std::nullopt;
    if (const double samples = sums[samples_at()]; samples > 0) {
      axis.coordinates = bin_middles(options_.bins, sums.back() / samples);
      for (double& middle : axis.coordinates) middle += sums[volumes_at() + options_.bins] / samples;
    }
    return axis;
  }

  [[nodiscard]] std::string label_of_component(int axis) const {
    constexpr std::array polar_names{"radial", "azimuthal", "polar"};
    return options_.centre ? polar_names[axis] : std::string(1, axis_names[axis]);
  }

  /// Replaces the temperatures about each bin's mean velocity.
  void fit_temperatures(const Sums& sums, AnalysisResult& result) const {
    const auto values_of = [&](const std::string& array) -> std::vector<double>& {
      return std::ranges::find(result.arrays, array, &AnalysisResult::Array::name)->values;
    };
    const auto replace = [&](std::span<const double> fits, const std::string& suffix) {
      std::vector<double>& mean = values_of("temperature" + suffix);
      std::ranges::fill(mean, 0);
      for (int axis = 0; axis < geometry_.dimensions; ++axis) {
        std::vector<double>& own = values_of("temperature_" + label_of_component(axis) + suffix);
        for (std::size_t bin = 0; bin < own.size(); ++bin) {
          const FlowFit fit(fits.subspan(bin * FlowFit::size));
          own[bin] = fit.heat(axis) / fit.freedoms();
          mean[bin] += own[bin] / geometry_.dimensions;
        }
      }
    };
    const std::span by_species = std::span(sums).subspan(fits_at(), volumes_at() - fits_at());
    std::vector<double> all(options_.bins * FlowFit::size);
    for (std::size_t at = 0; at < by_species.size(); ++at) all[at % all.size()] += by_species[at];
    replace(all, "");
    replace(by_species, "_by_species");
  }

  /// The velocity outwards, anticlockwise around the z axis, and towards -z.
  static Vec3 in_polar_frame(const Vec3& velocity, const Vec3& offset, double distance) {
    const double from_axis = std::sqrt(offset[0] * offset[0] + offset[1] * offset[1]);
    const Vec3 outwards = distance > 0 ? offset * (1 / distance) : Vec3{1, 0, 0};
    const Vec3 around = from_axis > 0 ? Vec3{-offset[1], offset[0], 0} * (1 / from_axis) : Vec3{0, 1, 0};
    return {dot(velocity, outwards), dot(velocity, around), dot(velocity, cross(around, outwards))};
  }

  void add_components(const Sums& sums, AnalysisResult& result) const {
    const std::span by_species = std::span(sums).subspan(components_at(0), fits_at() - components_at(0));
    std::vector<double> all(options_.bins * component_sums);
    for (std::size_t at = 0; at < by_species.size(); ++at) all[at % all.size()] += by_species[at];
    const auto add = [&](int axis, std::span<const double> bins, const std::string& suffix,
                         const std::vector<std::string>& axes) {
      const std::string label = label_of_component(axis);
      AnalysisResult::Array velocity{"velocity_" + label + suffix, axes};
      AnalysisResult::Array temperature{"temperature_" + label + suffix, axes};
      for (; !bins.empty(); bins = bins.subspan(component_sums)) {
        const double flow = bins[2 + axis] / bins[1];
        velocity.values.push_back(flow);
        temperature.values.push_back(std::max(bins[5 + axis] - bins[2 + axis] * flow, 0.0) / bins[0]);
      }
      result.arrays.insert(result.arrays.end(), {velocity, temperature});
    };
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
      add(axis, all, "", {"position"});
      add(axis, by_species, "_by_species", {species_axis, "position"});
    }
  }

  void add_centre(const Particle& particle, const Snapshot& snapshot, const ProfileBins& bins,
                  std::span<double> sums) const {
    double place = particle.position[options_.axis];
    Vec3 velocity = particle.velocity;
    Vec3 flow = velocity;
    Vec3 parts = velocity;
    Vec3 peculiar = snapshot.velocity_about_flow(particle);
    if (options_.centre) {
      const Vec3 offset = nearest_image(particle.position - *options_.centre, snapshot.geometry);
      // Under shear, an image above or below the box moves at another speed.
      velocity[0] += snapshot.shear_rate * ((*options_.centre)[1] + offset[1] - particle.position[1]);
      place = std::sqrt(squared_norm(offset));
      flow = {place > 0 ? dot(offset, velocity) / place : 0, 0, 0};
      parts = in_polar_frame(velocity, offset, place);
      if (options_.fits_flow) peculiar = in_polar_frame(peculiar, offset, place);
    }
    // A wall that vibrates lets centres out of the bins.
    const std::optional<std::size_t> bin = bins.bin_at(place);
    if (!bin) return;
    const std::size_t row = static_cast<std::size_t>(particle.species) * options_.bins + *bin;
    const Vec3 momenta = parts * particle.mass;
    add_to(sums.subspan(components_at(0) + row * component_sums, component_sums),
           std::array{1.0, particle.mass, momenta[0], momenta[1], momenta[2], momenta[0] * parts[0],
                      momenta[1] * parts[1], momenta[2] * parts[2]});
    const std::span own = sums.subspan(row * sum_count);
    ++own[count];
    own[mass] += particle.mass;
    own[twice_energy] += particle.mass * squared_norm(velocity);
    for (int axis = 0; axis < 3; ++axis) own[momentum + axis] += particle.mass * flow[axis];
    if (options_.fits_flow) {
      FlowFit::add(particle.mass, peculiar, bins.place_within(*bin, place), snapshot.time,
                   sums.subspan(fits_at() + row * FlowFit::size));
    }
  }

  Options options_;
  AnalysisSubject subject_;
  BoxGeometry geometry_;
  std::size_t species_;
  /// These two spare work, and are found again after a resume.
  std::vector<double> volumes_;
  SharesByRoom shares_;
};

}  // namespace

AnalysisKind profile_analysis() { return kind_of<Profile>(); }

}  // namespace carom
