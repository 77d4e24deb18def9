#include <carom/hybrid/model.hpp>
#include <carom/run/run.hpp>
#include <iostream>

using namespace carom::hybrid;

namespace {

/// A room that loses heat to the outside, and a heater that keeps it near 20 degrees.
Model thermostat() {
  Model model("thermostat");
  const Parameter band = model.parameter("band", 1, positive, "The heater switches this far from 20 degrees (K).");
  const Parameter outside = model.parameter("outside", 5, any_number, "The temperature outside (degrees).");
  const Variable room = model.variable();

  const Mode heating = model.mode("heating");
  const Mode cooling = model.mode("cooling");
  model.flow(heating, room, 0.2 * (outside - room) + 6);
  model.flow(cooling, room, 0.2 * (outside - room));

  const EventKind off = model.event("off");
  const EventKind on = model.event("on");
  model.on(model.guard(heating, 20 + band - room), [=](State&) { return Jump{cooling, off}; });
  model.on(model.guard(cooling, room - (20 - band)), [=](State&) { return Jump{heating, on}; });

  model.start([=](State& now) {
    now[room] = 10;
    return Jump{heating};
  });
  model.output("room", room);
  return model;
}

}  // namespace

int main() {
  register_model(thermostat());
  const auto sweep = carom::Scenario::parse(R"(
    model = "thermostat"
    t_end = 10
    ensemble.grid.band = [1, 2]
  )");
  std::cout << carom::run(sweep, {.output = "thermostat.h5", .force = true}).text;
}
