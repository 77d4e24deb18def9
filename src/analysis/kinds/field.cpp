#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/analysis_list.hpp"
#include "analysis/histograms.hpp"
#include "analysis/sample_series.hpp"
#include "core/resources.hpp"
#include "numerics/portable_math.hpp"
#include "particles/state/geometry.hpp"

namespace carom {
namespace {

/// Density, velocity and temperature in the cells of a grid, over time. A particle counts in the cell of its centre.
class Field final : public Analysis {
 public:
  static constexpr const char* name = "field";
  static constexpr const char* help = "Density, velocity and temperature on a grid, over time.";
  static constexpr AnalysisNeeds needs{};

  struct Options {
    /// The number of cells along x, y and z. The result has only the first `axes` of them.
    std::array<std::size_t, 3> bins{1, 1, 1};
    int axes = 0;
    std::size_t times = 0;

    [[nodiscard]] std::size_t cells() const { return bins[0] * bins[1] * bins[2]; }
  };

  static std::vector<Key> keys() {
    return {{.path = "bins",
             .type = Key::Type::integer,
             .form = Key::Form::one_or_list,
             .lowest = 1,
             .highest = 1e6,
             .otherwise = "about 20 particles a cell, and at most 16,384 cells",
             .help = "The cells along each axis, or one number for all. A shorter list averages over the other axes."},
            {.path = "times",
             .type = Key::Type::integer,
             .lowest = 1,
             .highest = 1e6,
             .preset = "128",
             .help = "The most times that are kept. With more samples, neighbouring ones are averaged."}};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    const Box& box = context.subject.box;
    const Setting bins = table.resolve("bins", usual_bins(context.subject, table.value().origin));
    const std::vector<Setting> counts = bins.is_list() ? bins.elements() : std::vector(box.dimensions, bins);
    if (counts.empty() || std::ssize(counts) > box.dimensions)
      bins.refuse(fmt::format("the box has {0} dimensions. Give from 1 to {0} numbers", box.dimensions));
    Options options{.axes = static_cast<int>(counts.size()),
                    .times = static_cast<std::size_t>(table["times"].integer())};
    for (int axis = 0; axis < options.axes; ++axis)
      options.bins[axis] = static_cast<std::size_t>(counts[axis].integer());
    // Asking for the free memory is slow, and small grids are left to the check of the whole run.
    if (const double bytes = memory(options, context); bytes > 1e9) {
      require_memory(bytes, fmt::format("{}: a grid of {} cells needs", bins.place(), options.cells()),
                     "use fewer bins, or fewer times");
    }
    return options;
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    const auto rows = static_cast<double>(SampleSeries(options.times).rows_for(context.subject.samples));
    return (240 * rows + 64) * static_cast<double>(options.cells()) +
           8 * static_cast<double>(context.subject.particles);
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Density field", .arrays = {"density"}, .is_map = true},
            {.title = "Temperature field", .arrays = {"temperature"}, .is_map = true},
            {.title = "Velocity field", .arrays = {"velocity"}, .is_map = true}};
  }

  Field(const Options& options, const AnalysisSubject& subject)
      : options_(options), subject_(subject), series_(options.times) {}

  [[nodiscard]] double next_time() const override { return subject_.times.time_of(series_.samples()); }
  [[nodiscard]] bool needs_last_sample(double /*transient*/) const override { return series_.samples() == 0; }

  bool sample(const Snapshot& snapshot) override {
    const std::vector<Moments> cells = moments_of(snapshot);
    const double cells_per_volume =
        static_cast<double>(cells.size()) / volume_of(snapshot.geometry.size, snapshot.geometry.dimensions);
    const std::span<double> sums = series_.begin_sample(snapshot.time, snapshot.clock, cells.size() * sum_count);
    snapshot.workers.for_each(cells.size(), [&](std::size_t cell) {
      const Moments& now = cells[cell];
      const std::span own = sums.subspan(cell * sum_count);
      own[density] += now.count * cells_per_volume;
      own[mass] += now.mass;
      for (int axis = 0; axis < 3; ++axis) own[momentum + axis] += now.momentum[axis];
      if (now.count < 2) return;
      // The cell's own motion takes one particle's degrees of freedom.
      own[freedoms] += (now.count - 1) * snapshot.geometry.dimensions;
      own[heat] += std::max(now.twice_energy - squared_norm(now.momentum) / now.mass, 0.0);
    });
    return true;
  }

  [[nodiscard]] AnalysisResult result(double /*transient*/) const override {
    const std::vector<SampleSeries::Row> rows = series_.rows(subject_.samples);
    AnalysisResult result{.axes = {time_axis(rows)}};
    std::vector<std::string> axes{"time"};
    for (int axis = 0; axis < options_.axes; ++axis) {
      axes.emplace_back(1, axis_names[axis]);
      result.axes.push_back({axes.back(), bin_middles(options_.bins[axis], subject_.box.size[axis]), std::nullopt});
    }
    result.arrays = {{"density", axes}, {"temperature", axes}, {"velocity", axes}};
    result.arrays[2].axes.emplace_back(component_axis);
    for (const SampleSeries::Row& row : rows) {
      for (std::size_t at = 0; at < options_.cells() * sum_count; at += sum_count) {
        result.arrays[0].values.push_back(row.mean(at + density));
        result.arrays[1].values.push_back(row.mean(at + heat) / row.mean(at + freedoms));
        for (int axis = 0; axis < subject_.box.dimensions; ++axis)
          result.arrays[2].values.push_back(row.mean(at + momentum + axis) / row.mean(at + mass));
      }
    }
    result.arrays.push_back({"samples", {}, {static_cast<double>(series_.samples())}});
    return result;
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override { archive(series_); }

 private:
  enum Sum : std::uint8_t { density, mass, freedoms, heat, momentum };
  static constexpr std::size_t sum_count = momentum + 3;

  struct Moments {
    double count = 0;
    double mass = 0;
    double twice_energy = 0;
    Vec3 momentum{};
  };

  /// They do not depend on the radii, which may be drawn, since replicas are averaged cell by cell.
  static Value::List usual_bins(const AnalysisSubject& subject, const Origin& origin) {
    const Box& box = subject.box;
    const double cells = std::clamp(static_cast<double>(subject.particles) / 20, 1.0, 16384.0);
    const double side = cube_side(volume_of(box.size, box.dimensions) / cells, box.size, box.dimensions);
    Value::List bins;
    for (int axis = 0; axis < box.dimensions; ++axis)
      bins.push_back({std::max<std::int64_t>(floor_to_integer(box.size[axis] / side + 1e-6), 1), origin});
    return bins;
  }

  /// Each thread sums a range of cells, and takes their particles in the order of the ids.
  [[nodiscard]] std::vector<Moments> moments_of(const Snapshot& snapshot) const {
    const std::span particles = snapshot.particles();
    BigVector<std::size_t> cell_of(particles.size());
    snapshot.workers.for_each(particles.size(), [&](std::size_t id) {
      std::size_t cell = 0;
      for (int axis = 0; axis < options_.axes; ++axis) {
        // A wall that is displaced outwards lets centres out of the box. They count in the outermost cell.
        const auto bins = static_cast<double>(options_.bins[axis]);
        const double bin =
            std::clamp(particles[id].position[axis] / snapshot.geometry.size[axis] * bins, 0.0, bins - 1);
        cell = cell * options_.bins[axis] + static_cast<std::size_t>(bin);
      }
      cell_of[id] = cell;
    });
    std::vector<Moments> cells(options_.cells());
    const std::size_t tasks = std::min(
        {static_cast<std::size_t>(snapshot.workers.count()), Workers::block_count(particles.size()), cells.size()});
    snapshot.workers.run(tasks, [&](std::size_t task, int /*worker*/) {
      const std::size_t first = cells.size() * task / tasks;
      const std::size_t count = cells.size() * (task + 1) / tasks - first;
      for (std::size_t id = 0; id < particles.size(); ++id) {
        if (cell_of[id] - first >= count) continue;
        const Particle& particle = particles[id];
        Moments& cell = cells[cell_of[id]];
        ++cell.count;
        cell.mass += particle.mass;
        cell.twice_energy += particle.mass * squared_norm(particle.velocity);
        cell.momentum = cell.momentum + particle.velocity * particle.mass;
      }
    });
    return cells;
  }

  Options options_;
  AnalysisSubject subject_;
  SampleSeries series_;
};

}  // namespace

AnalysisKind field_analysis() { return kind_of<Field>(); }

}  // namespace carom
