// What flights and collisions carry across the box: the integrals over time of the fluxes of momentum and energy. They
// are summed flight by flight, because moments of the positions would be wrong in a periodic box.
// arithmetic-inl.hpp says how the files in this folder are included.

/// The integral of m v v over a flight up to `time`, by tensor_components. Under shear, v is the velocity about the
/// flow.
template <class Flights, class Real, class Epoch>
[[gnu::always_inline]] inline auto carried_momentum(const Flights& flight, Real mass, Real time, const Epoch& epoch) {
  constexpr std::size_t dimensions = std::tuple_size_v<decltype(flight.velocity)>;
  const Real elapsed = time - flight.time;
  Real weight = mass * elapsed;
  if (epoch.drag != 0) [[unlikely]]
    weight = weight * (1.0 - (epoch.drag * 0.5) * (time + flight.time));
  auto mean_velocity = flight.velocity;
  for (std::size_t axis = 0; axis < dimensions && epoch.has_gravity; ++axis)
    mean_velocity[axis] = mean_velocity[axis] + (epoch.gravity[axis] * 0.5) * elapsed;
  if (epoch.shear_rate != 0) [[unlikely]] {
    const Real mean_height = flight.position[1] + flight.velocity[1] * (elapsed * 0.5);
    mean_velocity[0] = mean_velocity[0] - epoch.shear_rate * (mean_height - epoch.size[1] / 2);
  }
  const auto moved = mean_velocity * weight;
  std::array<Real, tensor_size(dimensions)> terms;
  for (std::size_t k = 0; k < terms.size(); ++k)
    terms[k] = moved[tensor_components[k].first] * mean_velocity[tensor_components[k].second];
  for (std::size_t k = 0; k < terms.size() && epoch.has_gravity; ++k) {
    const auto [row, column] = tensor_components[k];
    terms[k] = terms[k] + (epoch.gravity[row] * epoch.gravity[column] / 12) * (weight * elapsed * elapsed);
  }
  if (epoch.shear_rate != 0) [[unlikely]] {
    // A ball that crosses the flow falls behind it, as if it were accelerated along x. Gravity can only lie along z.
    const Real lagging = flight.velocity[1] * -epoch.shear_rate;
    const Real spread = lagging * (weight * elapsed * elapsed) / 12.0;
    terms[0] = terms[0] + spread * lagging;
    if constexpr (dimensions == 3) terms[4] = terms[4] + spread * epoch.gravity[2];
  }
  return terms;
}

/// The kinetic energy times the distance flown up to `time`. It holds only without gravity and drag.
template <class Flights, class Real>
[[gnu::always_inline]] inline auto carried_energy(const Flights& flight, Real mass, Real time) {
  return flight.velocity * (mass * squared_norm(flight.velocity) * ((time - flight.time) * 0.5));
}

/// The component `k` of a collision's virial, which is the momentum along the row's axis times the separation along the
/// column's. A central impulse gives the same with the two exchanged, apart from rounding.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Real virial_of(const Vector<Real, Dimensions>& separation,
                                             const Vector<Real, Dimensions>& momentum, std::size_t k, bool has_spin) {
  const auto [row, column] = tensor_components[k];
  return has_spin ? momentum[row] * separation[column] : separation[row] * momentum[column];
}

/// By how much the mirror image of that component exceeds it.
template <class Real, std::size_t Dimensions>
[[gnu::always_inline]] inline Real twist_of(const Vector<Real, Dimensions>& separation,
                                            const Vector<Real, Dimensions>& momentum, std::size_t k) {
  return virial_of(separation, momentum, k, false) - virial_of(separation, momentum, k, true);
}

/// Half of what a's kinetic energy exceeds b's by. Its change in a collision is the energy that b has handed to a, and
/// has the same bits whichever of the two is called a.
template <class Flights, class Real>
[[gnu::always_inline]] inline Real energy_imbalance(const Flights& a, Real mass_a, const Flights& b, Real mass_b) {
  return (mass_a * squared_norm(a.velocity) - mass_b * squared_norm(b.velocity)) * 0.25;
}
