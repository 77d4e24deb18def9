#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "equations/chart.hpp"
#include "equations/reading/kinks.hpp"

namespace carom::equations {

/// Turns plain formulas into switched ones (see chart.hpp), and adds the surfaces that they need to the chart.
///
/// In a rate such as min(F, sign(v)), the gap of one surface jumps where another is crossed. A member that slides along
/// that other surface needs the flows from both of its sides at once. So rates are written as if they had been typed
/// case by case, here as if(v > 0, min(F, 1), ...), and each case gets surfaces of its own.
class Switcher {
 public:
  /// The symbols below `parameter_count` are the parameters.
  Switcher(Chart& chart, std::size_t parameter_count)
      : chart_(chart), parameter_count_(parameter_count), kinks_(chart) {}

  NodeId switched_rate(Node plain) { return switched(plain, rates_); }
  NodeId switched_trigger(Node plain) { return switched(plain, triggers_); }

  /// Whether a formula depends on parameters alone.
  bool is_fixed(NodeId id) { return dependence_of(id) == Dependence::parameters; }

 private:
  enum class Dependence : std::uint8_t { parameters, time, state };

  struct Translation {
    NodeId switched = 0;
    /// The switched truth values at whose change this formula jumps. Those that follow the time alone are left out.
    std::set<NodeId> jumps;
  };
  using Translations = std::unordered_map<NodeId, Translation>;

  Dependence dependence_of(NodeId id);
  NodeId switched(Node plain, Translations& done);
  Translation known(NodeId plain, const Translations& done);
  Translation translate(NodeId plain, const Translations& done);
  Node case_by_case(Node argument, std::span<const NodeId> jumps, const std::function<Node(Node)>& make);
  void forbid_sliding(Node gap);

  Chart& chart_;
  std::size_t parameter_count_;
  Kinks kinks_;
  std::vector<Dependence> dependences_;
  std::unordered_map<NodeId, NodeId> derived_;
  std::set<NodeId> forbidden_;
  Translations rates_;
  Translations triggers_;
};

}  // namespace carom::equations
