#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/ball_parts.hpp"
#include "analysis/common_keys.hpp"
#include "analysis/histograms.hpp"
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

  struct Options {
    std::size_t bins;
    /// With a centre, the bins are shells around it, out to `r_max`. Without one, they are slabs across `axis`.
    std::optional<Vec3> centre;
    double r_max;
    int axis;
  };

  static std::vector<Key> keys() {
    return {{.path = "axis",
             .type = Key::Type::text,
             .choices = {"x", "y", "z"},
             .otherwise = "gravity's, else the last",
             .excludes = "center",
             .help = "The bins are slabs perpendicular to this axis."},
            {.path = "center",
             .form = Key::Form::list,
             .help = "The bins are concentric shells around this point, instead of slabs."},
            magnitude_key("r_max", "half the shortest side", "Where the last shell ends."),
            bins_key(50)};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const Box& box = context.subject.box;
    if (const auto center = table.find("center")) {
      const Vec3 place = center->vector(box.dimensions);
      return {read_bins(table), place, read_r_max(table, box, narrowest_gap(box, {}) / 2), 0};
    }
    if (const auto r_max = table.find("r_max"))
      r_max->refuse("that is for a radial profile. Give a center too, or leave it out");
    int usual = box.dimensions - 1;
    for (int axis = 0; axis < box.dimensions; ++axis) {
      if (std::abs(context.gravity[axis]) > std::abs(context.gravity[usual])) usual = axis;
    }
    const Setting letter = table.resolve("axis", std::string(1, axis_names[usual]));
    const auto axis = static_cast<int>(axis_names.find(letter.text()));
    if (axis >= box.dimensions) letter.refuse(R"(the box has two dimensions. Use "x" or "y")");
    return {read_bins(table), std::nullopt, 0, axis};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    return (320 + 120 * context.subject.copies_of_sums()) * static_cast<double>(context.subject.species * options.bins);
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
        geometry_(geometry_of(subject.box)),
        species_(subject.species),
        range_(options.centre ? options.r_max : geometry_.size[options.axis]),
        width_(range_ / static_cast<double>(options.bins)) {}

  bool sample(const Snapshot& snapshot) override {
    Sums& all = begin_sample(snapshot.time, size());
    const std::span particles = snapshot.particles();
    const auto add = [&](std::size_t begin, std::size_t end, std::span<double> sums) {
      for (const Particle& particle : particles.subspan(begin, end - begin)) {
        const std::span own = sums.subspan(static_cast<std::size_t>(particle.species) * options_.bins * sum_count);
        add_centre(particle, own, sums.subspan(components_at(particle.species)));
        if (options_.centre) {
          cover_shells(particle, own);
        } else {
          cover_slabs(particle, own);
        }
      }
    };
    sum_in_parts(particles.size(), all, snapshot.workers, add);
    ++all[samples_at()];
    ++all[samples_at() + 1];
    return true;
  }

  [[nodiscard]] AnalysisResult result(double transient) const override {
    const Sums sums = sums_since(transient, size());
    const std::vector<double> volumes =
        options_.centre ? shell_volumes_in_box(*options_.centre, options_.bins, width_, geometry_)
                        : std::vector(options_.bins, volume_of(geometry_.size, geometry_.dimensions) /
                                                         static_cast<double>(options_.bins));
    AnalysisResult result{.axes = {{"position", bin_middles(options_.bins, range_)}}};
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
    result.arrays.push_back({"samples", {}, {sums[samples_at()]}});
    return result;
  }

  void transfer(Archive& archive, std::uint32_t version) override {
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
  [[nodiscard]] std::size_t size() const { return components_at(species_); }
  [[nodiscard]] std::int64_t bins() const { return static_cast<std::int64_t>(options_.bins); }

  /// The velocity outwards, anticlockwise around the z axis, and towards -z.
  static Vec3 in_polar_frame(const Vec3& velocity, const Vec3& offset, double distance) {
    const double from_axis = std::sqrt(offset[0] * offset[0] + offset[1] * offset[1]);
    const Vec3 outwards = distance > 0 ? offset * (1 / distance) : Vec3{1, 0, 0};
    const Vec3 around = from_axis > 0 ? Vec3{-offset[1], offset[0], 0} * (1 / from_axis) : Vec3{0, 1, 0};
    return {dot(velocity, outwards), dot(velocity, around), dot(velocity, cross(around, outwards))};
  }

  void add_components(const Sums& sums, AnalysisResult& result) const {
    constexpr std::array polar_names{"radial", "azimuthal", "polar"};
    const std::span by_species = std::span(sums).subspan(components_at(0));
    std::vector<double> all(options_.bins * component_sums);
    for (std::size_t at = 0; at < by_species.size(); ++at) all[at % all.size()] += by_species[at];
    const auto add = [&](int axis, std::span<const double> bins, const std::string& suffix,
                         const std::vector<std::string>& axes) {
      const std::string label = options_.centre ? polar_names[axis] : std::string(1, axis_names[axis]);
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

  void add_centre(const Particle& particle, std::span<double> sums, std::span<double> components) const {
    double place = particle.position[options_.axis];
    Vec3 flow = particle.velocity;
    Vec3 parts = particle.velocity;
    if (options_.centre) {
      const Vec3 offset = nearest_image(particle.position - *options_.centre, geometry_);
      place = std::sqrt(squared_norm(offset));
      flow = {place > 0 ? dot(offset, particle.velocity) / place : 0, 0, 0};
      parts = in_polar_frame(particle.velocity, offset, place);
    }
    // A wall that is displaced outwards lets centres out of the box.
    if (place < 0 || place >= range_) return;
    const std::int64_t bin = std::min(floor_to_integer(place / width_), bins() - 1);
    const Vec3 momenta = parts * particle.mass;
    add_to(components.subspan(bin * component_sums, component_sums),
           std::array{1.0, particle.mass, momenta[0], momenta[1], momenta[2], momenta[0] * parts[0],
                      momenta[1] * parts[1], momenta[2] * parts[2]});
    const std::span own = sums.subspan(bin * sum_count);
    ++own[count];
    own[mass] += particle.mass;
    own[twice_energy] += particle.mass * squared_norm(particle.velocity);
    for (int axis = 0; axis < 3; ++axis) own[momentum + axis] += particle.mass * flow[axis];
  }

  /// Shares the volume of a ball at `place` among the bins. `volume_up_to(edge)` is the part below a bin's edge.
  template <class Volume>
  void cover(double place, double radius, bool wraps, std::span<double> sums, const Volume& volume_up_to) const {
    std::int64_t first = floor_to_integer((place - radius) / width_);
    std::int64_t last = floor_to_integer((place + radius) / width_);
    if (!wraps) {
      first = std::max<std::int64_t>(first, 0);
      last = std::min(last, bins() - 1);
    }
    double below = volume_up_to(static_cast<double>(first) * width_);
    for (std::int64_t bin = first; bin <= last; ++bin) {
      const double up_to_next = volume_up_to(static_cast<double>(bin + 1) * width_);
      sums[floor_mod(bin, bins()) * sum_count + covered] += up_to_next - std::exchange(below, up_to_next);
    }
  }

  void cover_slabs(const Particle& particle, std::span<double> sums) const {
    const double place = particle.position[options_.axis];
    cover(place, particle.radius, !geometry_.walled[options_.axis], sums,
          [&](double edge) { return volume_below(edge - place, particle.radius, geometry_.dimensions); });
  }

  void cover_shells(const Particle& particle, std::span<double> sums) const {
    const Vec3 nearest = nearest_image(particle.position - *options_.centre, geometry_);
    // A ball near half a period from the centre reaches in from the other side too.
    for (unsigned others = 0; others < 1U << static_cast<unsigned>(geometry_.dimensions); ++others) {
      Vec3 offset = nearest;
      for (int axis = 0; axis < geometry_.dimensions; ++axis) {
        if ((others >> static_cast<unsigned>(axis) & 1U) != 0)
          offset[axis] = geometry_.walled[axis] ? never : geometry_.period[axis] - std::abs(offset[axis]);
      }
      const double distance = std::sqrt(squared_norm(offset));
      if (distance - particle.radius >= range_) continue;
      cover(distance, particle.radius, false, sums,
            [&](double edge) { return volume_within(edge, distance, particle.radius, geometry_.dimensions); });
    }
  }

  Options options_;
  BoxGeometry geometry_;
  std::size_t species_;
  double range_;
  double width_;
};

}  // namespace

AnalysisKind profile_analysis() { return kind_of<Profile>(); }

}  // namespace carom
