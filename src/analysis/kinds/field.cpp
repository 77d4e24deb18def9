#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/flow_fit.hpp"
#include "analysis/histograms.hpp"
#include "analysis/sample_series.hpp"
#include "core/resources.hpp"
#include "numerics/block_series.hpp"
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
  static constexpr std::uint32_t archive_version = 3;

  struct Options {
    /// The number of cells along x, y and z. The result has only the first `axes` of them.
    std::array<std::size_t, 3> bins{1, 1, 1};
    int axes = 0;
    std::size_t times = 0;
    StageFlow flow;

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
                    .times = static_cast<std::size_t>(table["times"].integer()),
                    .flow = context.flow};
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
    return (240 * rows + 240) * static_cast<double>(options.cells()) +
           8 * static_cast<double>(context.subject.largest_number());
  }

  static std::vector<AnalysisFigure> figures() { return {}; }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Density field", .arrays = {"density"}, .is_map = true},
            {.title = "Temperature field", .arrays = {"temperature"}, .is_map = true},
            {.title = "Velocity field", .arrays = {"velocity"}, .is_map = true}};
  }

  Field(const Options& options, const AnalysisSubject& subject)
      : options_(options), subject_(subject), series_(options.times), grid_{{}, subject.box.size} {}

  [[nodiscard]] double next_time() const override { return subject_.times.time_of(series_.samples()); }
  [[nodiscard]] bool needs_last_sample(double /*transient*/) const override { return series_.samples() == 0; }

  bool sample(const Snapshot& snapshot) override {
    const Bounds room =
        subject_.walls_have_travelled() ? subject_.room_in(snapshot) : Bounds{{}, snapshot.geometry.size};
    if (subject_.walls_have_travelled()) widen_to(room);
    const Cells cells = cells_of(snapshot, subject_.walls_have_travelled() ? grid_ : room);
    const int dimensions = subject_.box.dimensions;
    const double cells_per_volume = static_cast<double>(options_.cells()) / volume_of(room.size(), dimensions);
    const std::span<double> sums = series_.begin_sample(snapshot.time, snapshot.clock, options_.cells() * sum_count());
    snapshot.workers.for_each(options_.cells(), [&](std::size_t cell) {
      const Moments& now = cells.moments[cell];
      const std::span own = sums.subspan(cell * sum_count());
      own[density] += now.count * (subject_.walls_have_travelled() ? 1 : cells_per_volume);
      if (subject_.walls_have_travelled()) own[volume] += volume_within(room, cell);
      own[mass] += now.mass;
      for (int axis = 0; axis < 3; ++axis) own[momentum + axis] += now.momentum[axis];
      own[momentum] += now.momentum_of_flow;
      if (now.count < 2) return;
      if (cells.fits.empty()) {
        // The cell's own motion takes one particle's degrees of freedom.
        own[freedoms] += (now.count - 1) * dimensions;
        own[heat] += std::max(now.twice_energy - squared_norm(now.momentum) / now.mass, 0.0);
        return;
      }
      const FlowFit fit(std::span(cells.fits).subspan(cell * FlowFit::size));
      own[freedoms] += (fit.freedoms() - 1) * dimensions;
      if (fit.freedoms() > 1) own[heat] += fit.heat(0) + fit.heat(1) + fit.heat(2);
    });
    return true;
  }

  [[nodiscard]] AnalysisResult result(double /*transient*/) const override {
    const std::vector<SampleSeries::Row> rows = series_.rows(subject_.samples);
    AnalysisResult result{.axes = {time_axis(rows)}};
    std::vector<std::string> axes{"time"};
    for (int axis = 0; axis < options_.axes; ++axis) {
      axes.emplace_back(1, axis_names[axis]);
      result.axes.push_back({axes.back(), bin_middles(options_.bins[axis], grid_.size()[axis]), std::nullopt});
      for (double& middle : result.axes.back().coordinates) middle += grid_.low[axis];
    }
    result.arrays = {{"density", axes}, {"temperature", axes}, {"velocity", axes}};
    result.arrays[2].axes.emplace_back(component_axis);
    for (const SampleSeries::Row& row : rows) {
      for (std::size_t at = 0; at < options_.cells() * sum_count(); at += sum_count()) {
        result.arrays[0].values.push_back(row.mean(at + density) /
                                          (subject_.walls_have_travelled() ? row.mean(at + volume) : 1));
        result.arrays[1].values.push_back(row.mean(at + heat) / row.mean(at + freedoms));
        for (int axis = 0; axis < subject_.box.dimensions; ++axis)
          result.arrays[2].values.push_back(row.mean(at + momentum + axis) / row.mean(at + mass));
      }
    }
    result.arrays.push_back({"samples", {}, {static_cast<double>(series_.samples())}});
    return result;
  }

  void transfer(Archive& archive, std::uint32_t version) override {
    archive(series_);
    if (version >= 3) archive(grid_.low, grid_.high);
  }

 private:
  /// Only where walls travel is there a sum of the `volume` between them, and the `density` then sums the count.
  enum Sum : std::uint8_t { density, mass, freedoms, heat, momentum, momentum_y, momentum_z, volume };
  [[nodiscard]] std::size_t sum_count() const {
    return std::size_t{volume} + (subject_.walls_have_travelled() ? 1 : 0);
  }

  /// The energy and the `momentum` are about the shear flow.
  struct Moments {
    double count = 0;
    double mass = 0;
    double twice_energy = 0;
    Vec3 momentum{};
    double momentum_of_flow = 0;
  };

  struct Cells {
    std::vector<Moments> moments;
    /// The sums of a FlowFit for each cell, if there is a stream, whose velocity varies across a cell.
    std::vector<double> fits;
  };

  /// The number of cells from one to the next along an axis.
  [[nodiscard]] std::size_t stride_along(int axis) const {
    return (axis < 1 ? options_.bins[1] : 1) * (axis < 2 ? options_.bins[2] : 1);
  }

  /// Doubles the grid towards any wall that has left it. Neighbouring cells merge, so nothing is lost but detail.
  void widen_to(const Bounds& room) {
    for (int axis = 0; axis < options_.axes; ++axis) {
      const std::size_t bins = options_.bins[axis];
      while (bins > 1 && (room.low[axis] < grid_.low[axis] || room.high[axis] > grid_.high[axis])) {
        const bool downwards = room.low[axis] < grid_.low[axis];
        (downwards ? grid_.low : grid_.high)[axis] += (downwards ? -1 : 1) * grid_.size()[axis];
        series_.change_sums([&](std::vector<double>& sums) {
          std::vector<double> merged(sums.size());
          for (std::size_t cell = 0; cell < options_.cells(); ++cell) {
            const std::size_t from = cell / stride_along(axis) % bins;
            const std::size_t to = (from + (downwards ? bins : 0)) / 2;
            const std::size_t target = cell - from * stride_along(axis) + to * stride_along(axis);
            add_to(std::span(merged).subspan(target * sum_count(), sum_count()),
                   std::span(sums).subspan(cell * sum_count()));
          }
          sums = std::move(merged);
        });
      }
    }
  }

  /// The volume of the part of a cell that lies in the `room`. The only cell along an axis spans all of that.
  [[nodiscard]] double volume_within(const Bounds& room, std::size_t cell) const {
    Vec3 sides = room.size();
    for (int axis = 0; axis < options_.axes; ++axis) {
      if (options_.bins[axis] == 1) continue;
      const double width = grid_.size()[axis] / static_cast<double>(options_.bins[axis]);
      const double low = grid_.low[axis] + width * static_cast<double>(cell / stride_along(axis) % options_.bins[axis]);
      sides[axis] = std::max(std::min(low + width, room.high[axis]) - std::max(low, room.low[axis]), 0.0);
    }
    return volume_of(sides, subject_.box.dimensions);
  }

  /// They do not depend on the radii, which may be drawn, since replicas are averaged cell by cell.
  static Value::List usual_bins(const AnalysisSubject& subject, const Origin& origin) {
    const Box& box = subject.box;
    // Sources may fill a box that starts empty.
    const double fewest = subject.most_particles ? 64 : 1;
    const double cells = std::clamp(static_cast<double>(subject.particles) / 20, fewest, 16384.0);
    const double side = cube_side(volume_of(box.size, box.dimensions) / cells, box.size, box.dimensions);
    Value::List bins;
    for (int axis = 0; axis < box.dimensions; ++axis)
      bins.push_back({std::max<std::int64_t>(floor_to_integer(box.size[axis] / side + 1e-6), 1), origin});
    return bins;
  }

  /// Each thread sums a range of cells, and takes their particles in the order of the ids.
  [[nodiscard]] Cells cells_of(const Snapshot& snapshot, const Bounds& grid) const {
    const std::span particles = snapshot.particles();
    BigVector<std::size_t> cell_of(particles.size());
    snapshot.workers.for_each(particles.size(), [&](std::size_t id) {
      std::size_t cell = 0;
      for (int axis = 0; axis < options_.axes; ++axis) {
        // A wall that vibrates lets centres out of the grid. They count in the outermost cell.
        const auto bins = static_cast<double>(options_.bins[axis]);
        const double bin =
            std::clamp((particles[id].position[axis] - grid.low[axis]) / grid.size()[axis] * bins, 0.0, bins - 1);
        cell = cell * options_.bins[axis] + static_cast<std::size_t>(bin);
      }
      cell_of[id] = cell;
    });
    std::vector<Moments> cells(options_.cells());
    std::vector<double> fits(options_.flow.has_stream() ? cells.size() * FlowFit::size : 0);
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
        const Vec3 velocity = snapshot.velocity_about_flow(particle);
        cell.twice_energy += particle.mass * squared_norm(velocity);
        cell.momentum = cell.momentum + velocity * particle.mass;
        cell.momentum_of_flow += particle.mass * snapshot.flow_at(particle);
        if (fits.empty()) continue;
        FlowFit::add(particle.mass, velocity, particle.position[options_.flow.gradient_axis], 0,
                     std::span(fits).subspan(cell_of[id] * FlowFit::size));
      }
    });
    return {std::move(cells), std::move(fits)};
  }

  Options options_;
  AnalysisSubject subject_;
  SampleSeries series_;
  /// What the cells cover. It starts as the box, and stays so unless a wall travels out of it.
  Bounds grid_;
};

}  // namespace

AnalysisKind field_analysis() { return kind_of<Field>(); }

}  // namespace carom
