#include "carom/scenario/scenario.hpp"

#include <numbers>

#include "carom/particles/simulation.hpp"
#include "scenario/document.hpp"
#include "scenario/particles/particle_scenario.hpp"
#include "support/catch.hpp"
#include "support/scratch_folder.hpp"

namespace carom::test {
namespace {

const char* const plain = R"(t_end = 10
[box]
size = [20, 10]
[[species]]
count = 8
)";

std::string refusal(const Scenario& scenario) {
  return message_of([&] { Simulation{scenario.particle_system()}; });
}

ParticleScenario read(const Scenario& scenario) {
  return read_particle_scenario(scenario.document().root, scenario.document().folder(), Defaults::current);
}

std::vector<double> frame_times(const Scenario& scenario) {
  const FramePlan plan = read(scenario).stages.front().frames;
  std::vector<double> times(plan.count());
  for (std::size_t frame = 0; frame < times.size(); ++frame) times[frame] = plan.time_of(frame);
  return times;
}

}  // namespace

TEST_CASE("a bad value is refused with its place, itself and what would work", "[scenario]") {
  const auto [key, value, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"t_end", "-1", "t_end is -1; use a number from 0 up"},
      {"t_end", "nan", "t_end is nan; use a number"},
      {"t_end", "soon", R"(t_end is "soon"; use a number)"},
      {"measure_from", "11", "measure_from is 11.0; use a time from 0 to t_end, which is 10"},
      {"model", "particle", R"(use "particles")"},
      {"box.dimensions", "4", "box.dimensions is 4; use a whole number from 2 to 3"},
      {"box.dimensions", "3", "box.size is [20.0, 10.0]; give one entry for each of the box's 3 dimensions"},
      {"box.size.1", "0", "box.size.1 is 0; use a number from 1e-15"},
      {"box.size", "5", "box.size is 5; use a list"},
      {"box.boundary", "wall", R"(use "periodic" or "walls")"},
      {"box.gravity", "[0, -1e-20]", "box.gravity is -1e-20 along y; use 0"},
      {"box.packing_fraction", "0.95", "8 balls of radius 0.5 do not fit in the box at a packing fraction of 0.95"},
      {"species.0.mass", "0", "species.0.mass is 0; use a number from 1e-30"},
      {"species.0.count", "2.5", "species.0.count is 2.5; use a whole number"},
      {"species.0.count", "3e9", "from 0 to 2147483647"},
      {"species.0.count", "0", "the scenario has 0 particles"},
      {"species.0.radius", "6", "the diameter 12 exceeds the box's side of 10 along y"},
      {"species.0.region", "{ from = [0, 0] }", "give `from` and `to`, or `center` and `radius`"},
      {"species.0.region", "{ from = [30, 0], to = [40, 5] }", "the region lies outside the box"},
      {"species.0.region", "{ center = [5, 5], radius = 1 }", "do not fit in the region"},
      {"species.0.positions", "[[1, 1]]", "species.0.count is 8; there are 1 positions"},
      {"species.1.positions", "[[1, 1], [1.5, 1]]", "species.1.positions.1: the ball at (1.5, 1) overlaps"},
      {"species.1.positions", "[[21, 1]]", "species.1.positions.0: x is 21, so the ball is outside the box"},
      {"species.1.radius", "1", "species.1 has no count"},
      {"start.cells", "[3, 3]", "that lattice has 18 sites, 2 to a cell, but the counts add up to 8"},
      {"start.replicate", "[100000, 100000]", "the scenario has 80000000000 particles; use 1 to 2147483647"},
      {"start.file", "absent.csv", "there is no file absent.csv"},
      {"output.frame_times", "[1, 12]", "output.frame_times.1 is 12.0; use a time up to t_end"},
      {"output.fields", "[image]", R"(Add "position")"},
      {"output.frame_interval", "1e-20", "the limit is 1e+12"},
  }));
  CAPTURE(key, value);
  CHECK_THAT(refusal(Scenario::parse(plain).with(key, value)), says(expected));
}

TEST_CASE("a message names the line or the option", "[scenario]") {
  CHECK_THAT(refusal(Scenario::parse(std::string(plain) + "mass = -2")), says("scenario:6: species.0.mass is -2"));
  CHECK_THAT(refusal(Scenario::parse(plain).with("seed", "x")), says("--set seed=x: seed is"));
  CHECK_THAT(message_of([] { Scenario::parse("t_end = 1\nseed = 1,5"); }),
             says(R"(scenario:2: cannot read "seed = 1,5")"));
  CHECK_THAT(refusal(Scenario::parse("box.size = [3, 3]")), says("t_end is missing"));
  CHECK_THAT(refusal(Scenario::parse("t_end = 1\nspecies.count = 3")),
             says("give box.size, box.packing_fraction or both"));
}

TEST_CASE("an unknown key gets the nearest one", "[scenario]") {
  const std::string text = plain;
  CHECK_THAT(refusal(Scenario::parse(text + "raduis = 1")),
             says(R"(scenario:6: unknown key "species.0.raduis"; did you mean species.0.radius?)"));
  for (const auto& [tried, meant] : {std::pair("box.restitution", "collisions.wall_restitution?"),
                                     {"species.0.friction", "collisions.friction?"},
                                     {"species.0.restitution", "collisions.restitution?"},
                                     {"species.0.size", "species.0.radius?"},
                                     {"box.density", "box.packing_fraction?"},
                                     {"stage.0.rate", "stage.0.growth_rate?"},
                                     {"obstacle.0.count", "obstacle.0.repeat.count?"},
                                     {"box.stagger", "obstacle.0.repeat.stagger,"}}) {
    CHECK_THAT(message_of([&, key = tried] {
                 static_cast<void>(Scenario::load("billiards").with(key, "1").particle_system());
               }),
               says(std::string("did you mean ") + meant));
  }
  CHECK_THAT(refusal(Scenario::parse(text + "gravity = [0, 1]")), says("did you mean box.gravity"));
  CHECK_THAT(refusal(Scenario::parse(text + "[zzz]")), says("use one of model, t_end"));
  CHECK_THAT(refusal(Scenario::parse("'box.size' = [1, 1]")), says("unknown key"));
  CHECK_THAT(message_of([&] { return Scenario::parse(text).with("box.packing", "1"); }), says("box.packing_fraction"));
  CHECK_THAT(message_of([&] { return Scenario::parse(text).with("species.count", "1"); }), says("as in species.0"));
  CHECK_THAT(message_of([] { Scenario::load("biliards"); }), says("did you mean billiards?"));
}

TEST_CASE("keys that exclude each other are refused together, and an override replaces its rival", "[scenario]") {
  const std::string hot = std::string(plain) + "[start]\ntemperature = 2\n";
  CHECK_THAT(refusal(Scenario::parse(hot + "speed = 1")), says("cannot stand beside start.speed"));
  const Vec3 velocity = Scenario::parse(hot).with("start.speed", "5").particle_system().particles[0].velocity;
  CHECK_THAT(std::hypot(velocity[0], velocity[1]), WithinRel(5, 1e-15));
}

TEST_CASE("values may be typed loosely", "[scenario]") {
  const ParticleSystem system = Scenario::parse(plain)
                                    .with("species.0.count", "1e2")
                                    .with("species.0.radius", ".25")
                                    .with("box.boundary", "[Walls, periodic]")
                                    .particle_system();
  CHECK(system.particles.size() == 100);
  CHECK(system.particles[0].radius == 0.25);
  CHECK(system.box.boundary[0] == Boundary::walls);
  CHECK(system.box.boundary[1] == Boundary::periodic);
}

TEST_CASE("a scenario that is too deep or too long is refused before it is parsed", "[scenario]") {
  std::string dotted = "a";
  for (int level = 0; level < 200'000; ++level) dotted += ".a";
  CHECK_THAT(message_of([&] { Scenario::parse(dotted + " = 1"); }), says("the limit is 64"));
  CHECK_THAT(message_of([] { Scenario::parse("a = " + std::string(65, '[') + std::string(65, ']')); }),
             says("the limit is 64"));
  std::string padding;
  padding.resize(17'000'000, ' ');
  CHECK_THAT(message_of([&] { Scenario::parse(padding); }), says("17 MB; the limit is 16 MB"));
  CHECK_NOTHROW(Scenario::parse("# " + dotted + "\nname = '" + std::string(100, '[') + "'"));
}

TEST_CASE("the resolved scenario has the defaults, and gives the same start", "[scenario]") {
  const Scenario scenario =
      Scenario::parse(plain).with("box.packing_fraction", "0.1").with("species.0.name", R"(a "b"\)");
  const std::string resolved = read(scenario).resolved();
  CHECK_THAT(resolved, says("seed = 1") && says("dimensions = 2") && says("radius = 0.5") &&
                           says("temperature = 1.0") && says("frame_interval = 0.1"));
  const Scenario again = Scenario::parse(resolved);
  CHECK(Simulation(again.particle_system()).state_hash() == Simulation(scenario.particle_system()).state_hash());
  CHECK(read(again).resolved() == resolved);
}

TEST_CASE("frames run from the start to the end, each once", "[scenario]") {
  const Scenario scenario = Scenario::parse(plain);
  CHECK(frame_times(scenario).size() == 101);
  CHECK(frame_times(scenario.with("output.frame_interval", "4")) == std::vector<double>{0, 4, 8, 10});
  CHECK(frame_times(scenario.with("output.frame_interval", "0")) == std::vector<double>{0, 10});
  CHECK(frame_times(scenario.with("output.frame_interval", "99")) == std::vector<double>{0, 10});
  CHECK(frame_times(scenario.with("output.frame_times", "[7, 0, 2, 7]")) == std::vector<double>{0, 2, 7, 10});
  CHECK(frame_times(scenario.with("t_end", "0")) == std::vector<double>{0});
  // 2.1 / 0.3 rounds to just over 7, which must not add a frame.
  CHECK(frame_times(scenario.with("t_end", "2.1").with("output.frame_interval", "0.3")).size() == 8);
  // Frames of a million particles take 60 MB each, and by default all frames together stay under 1 GB.
  CHECK(frame_times(scenario.with("species.0.count", "1e6")).size() == 16);
}

TEST_CASE("a start file's values stand unless the scenario gives its own", "[scenario]") {
  ScratchFolder folder;
  folder.write("start.csv",
               "x,y,vx,vy,radius,mass,species\n2,2,1,0,0.3,4,big\n5,5,0,2,0.2,5,small\n8,8,3,0,0.4,6,big\n");
  const Scenario scenario =
      Scenario::load(folder.write("run.toml", "t_end = 1\nbox.size = [10, 10]\nstart.file = 'start.csv'"));

  std::vector<Particle> particles = scenario.particle_system().particles;
  CHECK(particles[1].velocity == Vec3{0, 2, 0});
  CHECK(particles[2].radius == 0.4);
  CHECK(particles[2].mass == 6);
  CHECK(particles[1].species == 1);

  const Scenario tables =
      scenario.with("species", "[{ name = 'small', temperature = 0 }, { name = 'big', radius = 1, density = 2 }]");
  particles = tables.particle_system().particles;
  CHECK(particles[1].species == 0);
  CHECK(particles[1].velocity == Vec3{});
  CHECK(particles[1].radius == 0.2);
  CHECK(particles[2].velocity == Vec3{3, 0, 0});
  CHECK(particles[2].radius == 1);
  CHECK(particles[2].mass == 2 * std::numbers::pi);
  const Scenario copied = scenario.with("start.replicate", "[2, 1]");
  CHECK_THAT(refusal(copied), says("all would move alike. Set start.temperature = "));
  particles = copied.with("start.temperature", "2").particle_system().particles;
  CHECK(particles[5].velocity != particles[2].velocity);

  CHECK_THAT(refusal(tables.with("species.0.name", "tiny")), says(R"(start.csv:3: species is "small"; use a name)"));
  CHECK_THAT(refusal(tables.with("species.1.count", "5")), says("has 2 rows of this species"));
  CHECK_THAT(refusal(scenario.with("box.size", "[10, 10, 10]")), says("it has no column z"));
  CHECK_THAT(refusal(scenario.with("box.size", "[7, 10]")),
             says("start.csv:4: x is 8, so the ball is outside the box"));
  const Particle wrapped =
      scenario.with("box.size", "[7, 10]").with("start.wrap", "true").particle_system().particles[2];
  CHECK((wrapped.position[0] == 1 && wrapped.image[0] == 1));
}

}  // namespace carom::test
