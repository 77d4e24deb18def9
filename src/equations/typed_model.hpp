#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hybrid/compiled_model.hpp"
#include "scenario/schema/setting.hpp"

namespace carom::equations {

/// The value of `model` in a scenario that holds its own equations.
inline constexpr std::string_view typed_model_name = "equations";

/// A variable whose start is a plain number has a parameter for it, so that ensembles and sliders can vary it. Its name
/// is that of its key, as in "state.y".
inline constexpr std::string_view start_prefix = "state.";

/// What the viewer shows of a typed model, besides its outputs.
struct Drawing {
  struct Shape {
    std::string kind;
    /// This is empty if the viewer is to choose.
    std::string colour;
    bool has_trail = false;
    /// The outputs that hold its numbers: x, y and the radius of a circle; x and y of both ends of a line; or x, y, the
    /// width, the height and the angle of a rectangle. They are NaN while it is hidden.
    std::vector<std::string> outputs;
  };

  /// A transition in the state chart.
  struct Arrow {
    std::string name;
    /// Its trigger, and its `if`, as the user wrote them.
    std::string trigger;
    std::vector<std::size_t> from;
    std::optional<std::size_t> to;
    bool stops = false;
  };

  std::vector<std::string> variables;
  /// For each parameter, whether the motion depends on it through the start alone.
  std::vector<bool> acts_at_start;
  std::vector<std::string> modes;
  std::vector<Arrow> arrows;
  std::vector<Shape> shapes;
};

/// Reads the model of a conformed scenario. Each parameter's `preset` is its value in that scenario. If there is a
/// `drawing`, it is filled in, and the model gets the shapes' numbers as its last outputs. Throws InputError.
std::shared_ptr<const hybrid::CompiledModel> read_typed_model(const Setting& root, Drawing* drawing = nullptr);

}  // namespace carom::equations
