#include "scenario/particles/material_keys.hpp"

#include <string>
#include <string_view>

#include "particles/validation/validation.hpp"

namespace carom {
namespace {

/// Adds the table at `path`, which excludes the key `rival`, and its two keys.
void add_viscoelastic(const std::string& path, std::string_view rival, std::string_view otherwise,
                      const std::string& help, std::vector<Key>& keys) {
  keys.push_back({.path = path, .type = Key::Type::table, .otherwise = otherwise, .excludes = rival, .help = help});
  keys.push_back({.path = path + ".restitution",
                  .lowest = smallest_magnitude,
                  .highest = 1,
                  .required = true,
                  .help = "The coefficient of restitution at that `speed`."});
  keys.push_back({.path = path + ".speed",
                  .lowest = smallest_magnitude,
                  .highest = largest_magnitude,
                  .required = true,
                  .help = "The normal speed of an impact that has that `restitution`."});
}

/// Adds the keys with which a `table` overrides those of [collisions] that begin with `prefix`.
void add_overrides(const std::string& table, const std::string& prefix, std::vector<Key>& keys) {
  constexpr std::string_view inherited = "as in `[collisions]`";
  const auto help = [&](const std::string& name) { return "Overrides `collisions." + prefix + name + "`."; };
  const auto add = [&](const std::string& name, double lowest, double highest) {
    keys.push_back(
        {.path = table + "." + name, .lowest = lowest, .highest = highest, .otherwise = inherited, .help = help(name)});
  };
  add("restitution", 0, 1);
  add_viscoelastic(table + ".viscoelastic", "restitution", inherited, help("viscoelastic"), keys);
  add("friction", 0, largest_magnitude);
  add("tangential_restitution", -1, 1);
  if (prefix.empty()) add("extra_speed", 0, largest_magnitude);
}

/// Adds a `table`'s keys for a potential. A [[pair]] takes its defaults from [collisions].
void add_potential(const std::string& table, std::vector<Key>& keys) {
  const bool is_usual = table == "collisions";
  constexpr double most_energy = largest_magnitude * largest_magnitude;
  // clang-format off
  keys.insert(keys.end(), {
      {.path = table + ".well", .type = Key::Type::table, .otherwise = is_usual ? "none" : "as in `[collisions]`", .excludes = "steps",
       .mistaken_for = is_usual ? std::vector<std::string_view>{"well", "potential", "collisions.potential", "collisions.shoulder"} : std::vector<std::string_view>(),
       .help = is_usual ? "A square well around the hard cores." : "Overrides `collisions.well` or `collisions.steps`."},
      {.path = table + ".well.range", .lowest = 1, .highest = 1e6, .excludes_lowest = true, .preset = is_usual ? "1.5" : "",
       .otherwise = is_usual ? "" : "as in `[collisions]`, else 1.5",
       .help = "How far the well reaches, in contact distances."},
      {.path = table + ".well.depth", .lowest = -most_energy, .highest = most_energy, .preset = is_usual ? "1.0" : "",
       .otherwise = is_usual ? "" : "as in `[collisions]`, else 1",
       .help = "The energy that binds a pair. A negative depth makes a shoulder."},
      {.path = table + ".steps", .form = Key::Form::list_of_lists, .otherwise = is_usual ? "none" : "as in `[collisions]`",
       .help = "Several steps, as `[range, energy inside it]` from the outermost inwards; `[]` is none."},
  });
  // clang-format on
}

}  // namespace

std::vector<Key> collision_keys() {
  using enum Key::Type;
  using enum Key::Form;
  constexpr double tiny = smallest_magnitude;
  constexpr double huge = largest_magnitude;

  // clang-format off
  std::vector<Key> keys{
      {.path = "collisions", .type = table, .preset = "{}",
       .help = "How particles bounce."},
      {.path = "collisions.restitution", .lowest = 0, .highest = 1, .preset = "1.0", .excludes = "viscoelastic",
       .mistaken_for = {"species.restitution", "restitution"},
       .help = "The coefficient of restitution: the fraction of the normal speed that a pair keeps."},
      {.path = "collisions.wall_restitution", .lowest = 0, .highest = 1, .preset = "1.0", .excludes = "wall_viscoelastic",
       .mistaken_for = {"box.restitution"},
       .help = "The coefficient of restitution at walls and obstacles."},
      {.path = "collisions.friction", .lowest = 0, .highest = huge, .otherwise = "no limit",
       .mistaken_for = {"collisions.mu", "species.friction"},
       .help = "Coulomb's coefficient for pairs: the tangential impulse is at most this times the normal one."},
      {.path = "collisions.tangential_restitution", .lowest = -1, .highest = 1, .otherwise = "0 with `friction`, else -1",
       .mistaken_for = {"collisions.beta", "collisions.roughness"},
       .help = "The fraction of their slip that a pair's surfaces reverse: -1 is smooth, and 1 perfectly rough."},
      {.path = "collisions.wall_friction", .lowest = 0, .highest = huge, .otherwise = "no limit",
       .help = "Coulomb's coefficient at walls and obstacles."},
      {.path = "collisions.wall_tangential_restitution", .lowest = -1, .highest = 1,
       .otherwise = "0 with `wall_friction`, else -1",
       .help = "The tangential restitution at walls and obstacles."},
  };
  add_viscoelastic("collisions.viscoelastic", "restitution", "",
                   "A restitution that falls with the speed, instead of `restitution`.", keys);
  add_viscoelastic("collisions.wall_viscoelastic", "wall_restitution", "",
                   "The same at walls and obstacles, instead of `wall_restitution`.", keys);
  add_potential("collisions", keys);
  keys.insert(keys.end(), {
      {.path = "collisions.extra_speed", .lowest = 0, .highest = huge, .otherwise = "0",
       .mistaken_for = {"collisions.delta"},
       .help = "The Δ model: a pair that meets at the normal speed g parts at `restitution` g + 2Δ."},
      {.path = "collisions.sleep", .type = flag, .may_be_table = true, .otherwise = "`false`",
       .mistaken_for = {"sleep"},
       .help = "Balls that have come to rest under gravity stand still, and cost no events."},
      {.path = "collisions.sleep.speed", .lowest = tiny, .highest = huge, .otherwise = "about 0.02 √(gσ)",
       .help = "A ball that is held up falls asleep if it has drifted more slowly than this for `time`."},
      {.path = "collisions.sleep.time", .lowest = tiny, .highest = huge, .otherwise = "about √(σ/g)",
       .help = "How long a ball must have stayed in one place to fall asleep."},
      {.path = "collisions.sleep.wake_speed", .lowest = 0, .highest = huge, .otherwise = "about 0.1 √(gσ)",
       .help = "A sleeper wakes if a hit would make it faster than this."},
      {.path = "collisions.elastic_speed", .lowest = 0, .highest = huge, .otherwise = "follows the speeds and gravity",
       .help = "Prevents inelastic collapse: slower impacts are elastic, and faster ones part at no less than "
               "this speed; 0 turns it off."},
      {.path = "collisions.collapse_time", .lowest = 0, .highest = huge, .otherwise = "none",
       .help = "Replaces `elastic_speed` with the TC model: a collision this soon after either partner's last is "
               "elastic; 0 turns both off."},
      {.path = "collisions.contact", .type = mixed, .form = list_of_lists, .otherwise = "the sums of the radii",
       .help = R"(Non-additive contact distances, as `[["big", "small", 0.9]]`.)"},

      {.path = "pair", .type = table, .form = list,
       .help = "One table for each pair of species that has a material of its own."},
      {.path = "pair.species", .type = text, .form = list, .required = true,
       .help = "The two species, by name or index. They may be the same."},
  });
  // clang-format on
  add_overrides("pair", "", keys);
  add_potential("pair", keys);
  return keys;
}

std::vector<Key> surface_material_keys(const std::string& table) {
  std::vector<Key> keys;
  add_overrides(table, "wall_", keys);
  return keys;
}

}  // namespace carom
