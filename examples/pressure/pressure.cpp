#include <carom/particles/simulation.hpp>
#include <carom/scenario/scenario.hpp>
#include <iostream>

int main() {
  const auto disks = carom::Scenario::parse(R"(
    t_end = 0
    box.packing_fraction = 0.5
    species = [{ count = 1024 }]
  )");
  carom::Simulation simulation(disks.particle_system());

  simulation.advance_to(20);  // Melts the lattice.
  simulation.restart_averages();
  simulation.advance_to(300);

  const carom::Estimate z = simulation.averages().compressibility.value();
  std::cout << "Z = " << z.mean << " +- " << z.error.value() << '\n';
}
