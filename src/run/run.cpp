#include "carom/run/run.hpp"

#include "run/kinds_of_run.hpp"
#include "scenario/model_keys.hpp"

namespace carom {

Report run(const Scenario& scenario, const RunOptions& options) {
  const Scenario::Document& document = scenario.document();
  return is_one_particle_system(document.root) ? run_particles(document, options) : run_members(document, options);
}

Report check(const Scenario& scenario, const RunOptions& options) {
  const Scenario::Document& document = scenario.document();
  return is_one_particle_system(document.root) ? check_particles(document, options) : check_members(document, options);
}

}  // namespace carom
