#include "workloads.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "carom/scenario/scenario.hpp"

namespace carom::bench {
namespace {

struct Fluid {
  const char* name;
  int dimensions;
  double packing_fraction;
  /// The rough mean free time of a particle.
  double free_time;
};

/// A large fluid is made of copies of a small one, each with velocities of its own.
struct Size {
  const char* name;
  double particles;
  /// The number of copies along each axis, in two and in three dimensions.
  std::array<int, 2> copies;
  /// The number of collisions per particle in the timed stretch.
  double collisions;
};

Workload melted(const Fluid& fluid, const Size& size) {
  const int copies = size.copies.at(fluid.dimensions - 2);
  const auto count = std::llround(size.particles / std::pow(copies, fluid.dimensions));
  const std::string toml = fmt::format(
      "box = {{ dimensions = {}, packing_fraction = {} }}\nspecies.count = {}\n"
      "start = {{ placement = \"grow\", replicate = [{}] }}",
      fluid.dimensions, fluid.packing_fraction, count, fmt::join(std::vector(fluid.dimensions, copies), ", "));
  const double duration = size.collisions * fluid.free_time;
  return {fmt::format("{}/{}", fluid.name, size.name), toml, duration / 4, duration, {}, fluid.free_time};
}

}  // namespace

ParticleSystem Workload::system() const { return Scenario::parse("t_end = 0\n" + toml).particle_system(); }

std::string Workload::scenario() const {
  const std::string quiet = "output = { frame_interval = 0, fields = [] }";
  if (growth.rate == 0)
    return fmt::format("t_end = {}\nmeasure_from = {}\n{}\n{}\n", warm_up + duration, warm_up, quiet, toml);
  return fmt::format("measure_from = {}\nstage = [{{ duration = {}, growth_rate = {} }}]\n{}\n{}\n", warm_up,
                     warm_up + duration, growth.rate, quiet, toml);
}

std::vector<Workload> fluids() {
  constexpr std::array<Fluid, 5> kinds{{{"spheres_49", 3, 0.49, 0.026},
                                        {"spheres_30", 3, 0.30, 0.1},
                                        {"spheres_05", 3, 0.05, 1.3},
                                        {"disks_70", 2, 0.70, 0.043},
                                        {"disks_30", 2, 0.30, 0.42}}};
  constexpr std::array<Size, 6> sizes{{{"4e3", 4e3, {1, 1}, 1000},
                                       {"8e3", 8e3, {1, 1}, 500},
                                       {"3e4", 3.2e4, {2, 2}, 150},
                                       {"1e5", 1e5, {3, 2}, 50},
                                       {"1e6", 1e6, {8, 4}, 12},
                                       {"1e7", 1e7, {25, 8}, 8}}};
  std::vector<Workload> all;
  for (const Fluid& kind : kinds) {
    for (const Size& size : sizes) {
      // The largest size takes minutes, so only the dense fluids have it.
      if (size.particles < 1e7 || kind.packing_fraction > 0.4) all.push_back(melted(kind, size));
    }
  }
  return all;
}

std::vector<Workload> uneven_systems() {
  return {
      {"sediment",
       R"(box = { size = [100, 100, 30], boundary = ["periodic", "periodic", "walls"], gravity = [0, 0, -1] }
         species = { count = 1e5, region = { from = [0, 0, 0], to = [100, 100, 13] } }
         thermostat.rate = 0.3)",
       4, 3},
      {"cooling", "box.packing_fraction = 0.25\nspecies.count = 1e5\ncollisions.restitution = 0.7", 500, 500},
      {"blast", R"(box.size = [640, 640]
         species = [{ count = 1e5, temperature = 0 },
                    { count = 20, radius = 0.51, temperature = 1000, region = { center = [320, 320], radius = 5 } }])",
       50, 300},
      {"jamming",
       R"(box = { dimensions = 3, packing_fraction = 0.6 }
         species = [{ count = 6250 }, { count = 6250, radius = 0.7 }]
         start = { placement = "grow", replicate = [2, 2, 2] })",
       0.3,
       0.1,
       {.rate = 0.05, .compressibility = 1e4}},
      {"polydisperse", R"(box = { dimensions = 3, packing_fraction = 0.49 }
         species = { count = 12500, radius.normal = [0.5, 0.05] }
         start = { placement = "grow", replicate = [2, 2, 2] })",
       0.3, 1.2},
      {"ratio_20", R"(box = { dimensions = 3, packing_fraction = 0.35 }
         species = [{ count = 1e5 }, { count = 10, radius = 10, mass = 8000 }])",
       1, 6},
      {"drop", R"(box.size = [220, 220, 220]
         species = { count = 1e5, region = { center = [110, 110, 110], radius = 29.4 } })",
       0.2, 2},
  };
}

std::vector<Workload> corners() {
  return {
      {"spheres_32", "box = { dimensions = 3, packing_fraction = 0.45 }\nspecies.count = 32", 10, 1500},
      {"disks_63", "box.packing_fraction = 0.6\nspecies.count = 63", 10, 3000},
      {"dilute", "box = { dimensions = 3, packing_fraction = 1e-3 }\nspecies.count = 1e4", 50, 1500},
      // This growth ends at a packing fraction of 0.4.
      {"one_giant",
       R"(box.size = [40, 40, 40]
         species = [{ count = 1, radius = 10 }, { count = 2000, radius = 0.25 }])",
       0,
       16.19,
       {.rate = 0.05}},
  };
}

std::vector<Workload> grains() {
  constexpr std::array<std::pair<const char*, const char*>, 4> contacts{
      {{"smooth", ""},
       {"rough", "collisions.tangential_restitution = 1"},
       {"friction", "collisions = { restitution = 0.99, friction = 0.3, extra_speed = 0.2 }"},
       {"viscoelastic", "collisions = { viscoelastic = { restitution = 0.99, speed = 1 }, extra_speed = 0.008 }"}}};
  std::vector<Workload> all;
  for (const auto& [name, contact] : contacts) {
    for (const Size& size :
         {Size{"4e3", 4e3, {1, 1}, 1000}, Size{"108e3", 108e3, {1, 3}, 50}, Size{"1e6", 1e6, {1, 4}, 12}}) {
      all.push_back(melted({name, 3, 0.3, 0.1}, size));
      all.back().toml += fmt::format("\n{}", contact);
    }
  }
  const std::string poured = R"(
      species = { count = 1e5, radius.uniform = [0.45, 0.55] }
      collisions = { restitution = 0.5, wall_restitution = 0.5, friction = 0.3, wall_friction = 0.3, sleep = true })";
  all.push_back(
      {"pour_disks", R"(box = { size = [800, 250], boundary = "walls", gravity = [0, -1] })" + poured, 0, 200});
  all.push_back(
      {"pour_spheres", R"(box = { size = [50, 50, 80], boundary = "walls", gravity = [0, 0, -1] })" + poured, 0, 200});
  return all;
}

std::vector<Workload> flows() {
  // The unsheared fluid is elastic, and has the temperature at which shear holds the inelastic one.
  constexpr std::array<std::pair<const char*, const char*>, 2> drives{
      {{"unsheared", "start.temperature = 1.3"},
       {"sheared", "start.temperature = 1.3\nbox.shear_rate = 1\ncollisions.restitution = 0.9"}}};
  std::vector<Workload> all;
  for (const auto& [name, drive] : drives) {
    for (const Size& size : {Size{"4e3", 4e3, {}, 1000}, Size{"1e4", 1e4, {}, 400}, Size{"108e3", 108e3, {}, 50},
                             Size{"1e6", 1e6, {}, 12}}) {
      constexpr double free_time = 0.113;
      all.push_back({fmt::format("{}/{}", name, size.name),
                     fmt::format("box.dimensions = 3\nbox.packing_fraction = 0.2618\nspecies.count = {}\n{}",
                                 size.particles, drive),
                     16 * free_time, size.collisions * free_time});
    }
  }
  all.push_back({"piston", R"(box = { size = [600, 300], boundary = "walls" }
      species.count = 1e5
      wall = [{ side = "x+", velocity = [-0.1, 0] }])",
                 3, 20});
  all.push_back({"recycled", R"(box = { size = [600, 300], boundary = "walls" }
      species.count = 1e5
      wall = [{ side = "x+", absorbs = true }]
      source = [{ region = { from = [500, 0], to = [590, 300] }, recycle = true }])",
                 3, 20});
  return all;
}

std::vector<Workload> sticky_systems() {
  // A particle of this liquid takes part in about 45 events in a unit of time.
  constexpr double free_time = 0.022;
  std::vector<Workload> all;
  for (const Size& size :
       {Size{"4e3", 4e3, {1, 1}, 2000}, Size{"108e3", 108e3, {1, 3}, 100}, Size{"1e6", 1e6, {1, 4}, 24}}) {
    all.push_back(melted({"well", 3, 0.35, free_time}, size));
    // The liquid warms up to T = 2 as its pairs settle into the wells.
    all.back().toml += "\ncollisions.well = { range = 1.5, depth = 1 }\nspecies.temperature = 1.78";
  }
  all.push_back({"melt", R"(box = { dimensions = 3, packing_fraction = 0.4 }
      species = { count = 4000, chain.length = 20 })",
                 2, 30});
  return all;
}

std::vector<Ensemble> ensembles() {
  const auto billiards = [](const char* name, int members, decltype(Ensemble::settings) settings) {
    settings.emplace_back("ensemble.replicas", std::to_string(members));
    return Ensemble{std::string("ensemble/") + name, "billiards", std::move(settings)};
  };
  const auto sweep = [](const char* model, const std::string& key, double from, double to) {
    const std::string values = fmt::format("{{ from = {}, to = {}, count = {} }}", from, to, 1 << 18);
    return Ensemble{std::string("sweep/") + model, model, {{"ensemble.grid." + key, values}}};
  };
  return {
      billiards("billiards", 4000, {}),
      billiards("fixed_cost", 40'000, {{"t_end", "0"}}),
      billiards("three_balls", 12'000, {{"species.0.count", "3"}}),
      billiards("periodic", 2000, {{"box.boundary", "periodic"}, {"box.gravity", "[0, 0]"}, {"species.0.count", "16"}}),
      billiards("spheres", 2000,
                {{"box", R"({ size = [5, 5, 5], boundary = "walls", gravity = [0, 0, -1] })"},
                 {"species.0.count", "16"},
                 {"t_end", "30"}}),
      billiards("unequal", 4000, {{"species.0.radius", "{ uniform = [0.3, 0.7] }"}}),
      billiards("inelastic", 2000, {{"collisions.restitution", "0.95"}}),
      billiards("swept", 1, {{"ensemble.grid.start.speed", "{ from = 2, to = 4, count = 4000 }"}}),
      sweep("pendulum", "alpha0", -1.1, -0.3),
      sweep("typed-pendulum", "alpha", -1.1, -0.3),
      sweep("bouncing_ball", "y0", 1, 3),
      sweep("typed-ball", "y", 1, 3),
      sweep("stairs", "vx0", 0.5, 1.5),
      sweep("typed-stairs", "vx", 0.5, 1.5),
      sweep("price", "price0", 1, 3),
      sweep("typed-price", "price", 1, 3),
  };
}

std::vector<Workload> all_workloads() {
  std::vector<Workload> all;
  for (const auto& [prefix, list] :
       {std::pair("fluid/", fluids()), std::pair("uneven/", uneven_systems()), std::pair("corner/", corners()),
        std::pair("grains/", grains()), std::pair("flow/", flows()), std::pair("sticky/", sticky_systems())}) {
    for (const Workload& workload : list) all.emplace_back(workload).name.insert(0, prefix);
  }
  return all;
}

Workload workload_named(const std::string& name) {
  const std::vector<Workload> all = all_workloads();
  if (const auto found = std::ranges::find(all, name, &Workload::name); found != all.end()) return *found;
  throw std::invalid_argument("there is no workload " + name);
}

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

}  // namespace carom::bench
