#include "run/ensemble/member_scenario.hpp"

#include <optional>
#include <utility>

#include "carom/core/error.hpp"

namespace carom {

ParticleScenario read_member_scenario(const EnsemblePlan& plan, std::uint64_t member,
                                      const std::filesystem::path& folder) {
  const auto read = [&](Value tree) {
    return read_particle_scenario(std::move(tree), folder, plan.defaults(), nullptr, plan.keys());
  };
  Value tree = plan.tree_of(member);
  const std::optional<double> first_t_end = plan.history().first_t_end;
  if (!first_t_end || tree.find("t_end") == nullptr) return read(std::move(tree));

  Value first = tree;
  first.find("t_end")->data = *first_t_end;
  try {
    ParticleScenario scenario = read(std::move(first));
    Value extended = *scenario.tree;
    extended.put("t_end", *tree.find("t_end"));
    reread_with_same_start(std::move(extended), scenario);
    return scenario;
  } catch (const InputError&) {
    // A member may be valid only with the later end, as one with a late `measure_from` is.
    return read(std::move(tree));
  }
}

}  // namespace carom
