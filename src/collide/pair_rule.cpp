#include "collide/pair_rule.hpp"

#include <algorithm>

namespace carom {

std::vector<const PairRule*>& pair_rules() {
  static std::vector<const PairRule*> rules{
      &smooth_rule,
      &grain_rule,
      &rough_grain_rule,
  };
  return rules;
}

const PairRule* find_pair_rule(std::string_view name) {
  const auto found = std::ranges::find(pair_rules(), name, &PairRule::name);
  return found == pair_rules().end() ? nullptr : *found;
}

}  // namespace carom
