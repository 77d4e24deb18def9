// Makes a PairRule's scalar function and vector kernels from one definition of the rule. A rule's source file, which
// Highway compiles for several instruction sets, includes this once for each, after highway.h.
//
// The definition is a struct with the constants `name`, `side_values` and `exchanges_energy` of a PairRule, and with
//
//   template <class Real, std::size_t Dimensions, class Epoch>
//   static Response<Real, Dimensions> respond(Meeting<Real, Dimensions, side_values>&, const Epoch&);
//
// which changes the two velocities and side states. It must be a pure function of its arguments, because an undone
// event is played again; and it must give the same bits with a and b exchanged, because either may find the collision.
// It may also set the PairRule's `has_spin`, and `reads_materials` to have the Meeting's last fields filled in.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "collide/collision_batch.hpp"
#include "collide/contact_law.hpp"
#include "collide/lanes-inl.hpp"
#include "collide/member_columns-inl.hpp"
#include "collide/pair_rule.hpp"
#include "core/targets.hpp"

HWY_BEFORE_NAMESPACE();
namespace carom::HWY_NAMESPACE {

#include "collide/generic/flux-inl.hpp"

template <class Rule>
concept ReadsMaterials = Rule::reads_materials;
template <class Rule>
concept HasSpin = Rule::has_spin;

/// Two balls at the moment of contact, as a rule sees them. Normal speeds are multiplied by the distance between the
/// centres, which spares a square root.
template <class Real, std::size_t Dimensions, std::size_t SideValues>
struct Meeting {
  struct Ball {
    Vector<Real, Dimensions> velocity;
    Real mass;
    std::array<Real, SideValues> side;
    /// The present radius, and I / (m r^2). Only a rule that reads materials gets these.
    Real radius;
    Real inertia;
  };

  Ball a;
  Ball b;
  Real time;
  /// The time of the later of the two balls' previous events.
  Real last_event;
  /// From the centre of b to that of a. Its length differs from the contact distance by rounding, and using the
  /// contact distance in its place would show as a drift in energy.
  Vector<Real, Dimensions> separation;
  Real squared_distance;
  /// The normal speed at which the centres must part just to keep up with growing radii.
  Real parting;
  /// The normal speed at which the surfaces approach. It is never negative.
  Real closing;
  /// The law of the two species, for a rule that reads materials.
  ContactLaw<Real> law;
};

/// What a rule reports to the Tally. The fields mean what those of a PairImpulse do.
template <class Real, std::size_t Dimensions>
struct Response {
  Vector<Real, Dimensions> momentum;
  Real heat;
  Condition<Real> guarded;
};

/// Pushes the balls apart along the line of their centres, so that their normal speed rises by `change`.
template <class Real, std::size_t Dimensions, std::size_t SideValues>
HWY_INLINE Response<Real, Dimensions> push_apart(Meeting<Real, Dimensions, SideValues>& meeting, Real change,
                                                 Condition<Real> guarded = {}) {
  auto& a = meeting.a;
  auto& b = meeting.b;
  // Equal masses cancel exactly. Unequal ones are summed only after they meet a factor that varies: the rounding of
  // their plain sum would be the same in every collision, and add up.
  const Real weight_a = where(a.mass == b.mass, 1.0, a.mass);
  const Real weight_b = where(a.mass == b.mass, 1.0, b.mass);
  const Real kick = change / (meeting.squared_distance * weight_a + meeting.squared_distance * weight_b);
  a.velocity = a.velocity + meeting.separation * (kick * weight_b);
  b.velocity = b.velocity - meeting.separation * (kick * weight_a);

  const Real strength = kick * (weight_b * a.mass);
  return {meeting.separation * strength, strength * ((meeting.parting - meeting.closing) + change * 0.5), guarded};
}

/// Moves both flights to the meeting's time, which must be set, as must the masses and side states.
template <class Flights, class Meeting, class Epoch>
HWY_INLINE void move_to_contact(Flights& a, Flights& b, Meeting& meeting, const Epoch& epoch) {
  meeting.last_event = maximum(a.time, b.time);
  move_to(a, meeting.time, epoch);
  move_to(b, meeting.time, epoch);
}

/// A graze can round to no impulse at all, and would then repeat for ever. This pushes the velocities apart, by one
/// unit in the last place and then doubling, until the balls no longer approach.
template <class Real, std::size_t Dimensions, std::size_t SideValues, class Epoch>
HWY_INLINE void nudge_apart(Meeting<Real, Dimensions, SideValues>& meeting, Real radii, Condition<Real> is_used,
                            const Vector<Real, Dimensions>& shift, const Epoch& epoch) {
  auto& a = meeting.a.velocity;
  auto& b = meeting.b.velocity;
  auto closes = is_used && dot(meeting.separation, velocity_from_image(a - b, shift, epoch)) < meeting.parting;
  if (HWY_LIKELY(!anywhere(closes))) return;
  const Real speed = square_root(squared_norm(a)) + square_root(squared_norm(b));
  for (Real nudge = maximum(0x1p-53 * speed / radii, first_instant); anywhere(closes); nudge = nudge * 2.0) {
    a = where(closes, a + meeting.separation * nudge, a);
    b = where(closes, b - meeting.separation * nudge, b);
    closes = closes && dot(meeting.separation, velocity_from_image(a - b, shift, epoch)) < meeting.parting;
  }
}

/// Adds `speed` to the relative velocity along x. A pair that meets across a sheared side collides in a frame in which
/// both images move alike. Each ball takes half, so the bits do not depend on which is called a.
template <class Real, std::size_t Dimensions, std::size_t SideValues>
HWY_INLINE void slide_apart(Meeting<Real, Dimensions, SideValues>& meeting, Real speed) {
  meeting.a.velocity[0] = meeting.a.velocity[0] + speed * 0.5;
  meeting.b.velocity[0] = meeting.b.velocity[0] - speed * 0.5;
}

/// Completes the meeting of two flights that are in contact, and gives them the velocities that the rule decides. The
/// lanes that are not `is_used` may hold anything.
template <class Rule, class Flights, class Real, std::size_t Dimensions, class Epoch>
HWY_INLINE Response<Real, Dimensions> apply_rule(Flights& a, Flights& b, Real contact_factor,
                                                 const Vector<Real, Dimensions>& shift, Condition<Real> is_used,
                                                 Meeting<Real, Dimensions, Rule::side_values>& meeting,
                                                 const Epoch& epoch) {
  const Real contact = (a.radius + b.radius) * contact_factor;
  meeting.a.velocity = a.velocity;
  meeting.b.velocity = b.velocity;
  meeting.separation = from_image(a.position - b.position, shift, meeting.time, epoch);
  if (epoch.is_tilted) [[unlikely]]
    slide_apart(meeting, shift[1] * -epoch.image_speed);
  meeting.squared_distance = squared_norm(meeting.separation);
  meeting.parting = (contact * scale_at(meeting.time, epoch)) * (contact * epoch.growth);
  meeting.closing = maximum(meeting.parting - dot(meeting.separation, meeting.a.velocity - meeting.b.velocity), 0.0);
  if constexpr (ReadsMaterials<Rule>) {
    meeting.a.radius = a.radius * scale_at(meeting.time, epoch);
    meeting.b.radius = b.radius * scale_at(meeting.time, epoch);
  }

  const Response<Real, Dimensions> response = Rule::respond(meeting, epoch);
  if (epoch.is_tilted) [[unlikely]]
    slide_apart(meeting, shift[1] * epoch.image_speed);
  nudge_apart(meeting, a.radius + b.radius, is_used, shift, epoch);
  a.velocity = meeting.a.velocity;
  b.velocity = meeting.b.velocity;
  if (epoch.has_sleepers) [[unlikely]] {
    a.velocity = kept_awake(a.velocity, epoch);
    b.velocity = kept_awake(b.velocity, epoch);
  }
  return response;
}

template <class Rule>
PairImpulse collide_one(const CollidingBall& a, const CollidingBall& b, double contact_factor, double time,
                        const Vec3& shift, const EpochParameters& epoch) {
  Meeting<double, 3, Rule::side_values> meeting;
  meeting.time = time;
  meeting.a.mass = a.mass;
  meeting.b.mass = b.mass;
  std::copy_n(a.side, Rule::side_values, meeting.a.side.begin());
  std::copy_n(b.side, Rule::side_values, meeting.b.side.begin());
  if constexpr (ReadsMaterials<Rule>) {
    meeting.a.inertia = epoch.inertia_of(a.species);
    meeting.b.inertia = epoch.inertia_of(b.species);
    meeting.law = epoch.materials->of_pair(a.species, b.species);
  }

  move_to_contact(a.flight, b.flight, meeting, epoch);
  const auto [momentum, heat, guarded] =
      apply_rule<Rule>(a.flight, b.flight, contact_factor, shift, true, meeting, epoch);

  std::ranges::copy(meeting.a.side, a.side);
  std::ranges::copy(meeting.b.side, b.side);
  return {meeting.separation, momentum, heat, guarded};
}

/// Loads the side state of the first `used` of some flights into lanes. The other lanes get zeros.
template <std::size_t SideValues>
HWY_INLINE void load_side(const CollisionBatch& batch, Flight* const* flights, std::size_t used,
                          std::array<Lanes, SideValues>& side) {
  for (std::size_t index = 0; index != SideValues; ++index) {
    std::array<double, lane_count> column{};
    for (std::size_t lane = 0; lane < used; ++lane)
      column[lane] = batch.side->at(flights[lane] - batch.first_flight)[index];
    side[index] = load(column.data());
  }
}

template <std::size_t SideValues>
HWY_INLINE void store_side(const CollisionBatch& batch, Flight* const* flights, std::size_t used,
                           const std::array<Lanes, SideValues>& side) {
  for (std::size_t index = 0; index != SideValues; ++index) {
    std::array<double, lane_count> column;
    store(side[index], column.data());
    for (std::size_t lane = 0; lane < used; ++lane)
      batch.side->at(flights[lane] - batch.first_flight)[index] = column[lane];
  }
}

/// Gives a meeting the moments of inertia and the laws of the `used` pairs from `first` on.
template <class Meeting>
HWY_INLINE void load_materials(const CollisionBatch& batch, std::size_t first, std::size_t used, Meeting& meeting,
                               const EpochParameters& epoch) {
  if (!epoch.reads_species()) {
    const auto& [restitution, viscosity, grip, friction, extra_speed] = epoch.materials->of_pair(0, 0);
    meeting.law = {restitution, viscosity, grip, friction, extra_speed};
    meeting.a.inertia = meeting.b.inertia = epoch.inertia_of(0);
    return;
  }
  using Column = std::array<double, lane_count>;
  ContactLaw<Column> laws;
  std::array<Column, 2> inertia;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const std::size_t pair = first + std::min(lane, used - 1);
    const std::int32_t a = batch.species[batch.a[pair] - batch.first_flight];
    const std::int32_t b = batch.species[batch.b[pair] - batch.first_flight];
    const ContactLaw<double>& law = epoch.materials->of_pair(a, b);
    laws.restitution[lane] = law.restitution;
    laws.viscosity[lane] = law.viscosity;
    laws.grip[lane] = law.grip;
    laws.friction[lane] = law.friction;
    laws.extra_speed[lane] = law.extra_speed;
    inertia[0][lane] = epoch.inertia_of(a);
    inertia[1][lane] = epoch.inertia_of(b);
  }
  meeting.law = {load(laws.restitution.data()), load(laws.viscosity.data()), load(laws.grip.data()),
                 load(laws.friction.data()), load(laws.extra_speed.data())};
  meeting.a.inertia = load(inertia[0].data());
  meeting.b.inertia = load(inertia[1].data());
}

/// Stores the separation times the momentum transferred, by tensor_components, in each of the `columns` from `place`
/// on.
template <class Rule, std::size_t Dimensions, class Meeting, class Columns>
HWY_INLINE void store_virial(const Meeting& meeting, const Response<Lanes, Dimensions>& response, Columns& columns,
                             std::size_t place) {
  for (std::size_t k = 0; k < tensor_size(Dimensions); ++k)
    store(virial_of(meeting.separation, response.momentum, k, HasSpin<Rule>), &columns[k][place]);
}

template <class Rule, std::size_t Dimensions, class Meeting>
HWY_INLINE void append_terms(const Meeting& meeting, const Response<Lanes, Dimensions>& response, std::size_t term,
                             const EpochParameters& epoch, CollisionBatch& batch) {
  store_virial<Rule>(meeting, response, batch.terms.virial, term);
  for (std::size_t k = 0; k < off_diagonal_size(Dimensions) && HasSpin<Rule>; ++k)
    store(twist_of(meeting.separation, response.momentum, off_diagonal[k]), &batch.terms.twist[k][term]);
  if (!epoch.pairs_change_energy()) return;
  store(response.heat, &batch.terms.heat[term]);
  const Lanes energy_clock = meeting.time * (1.0 - epoch.drag * meeting.time * 0.5);
  store(response.heat * energy_clock, &batch.terms.timed_heat[term]);
}

/// Stores what the two flights have carried up to their meeting, and returns their energy_imbalance() if that is
/// needed.
template <std::size_t Dimensions, class Meeting>
HWY_INLINE Lanes append_flights(const FlightLanes<Dimensions>& a, const FlightLanes<Dimensions>& b,
                                const Meeting& meeting, std::size_t term, const EpochParameters& epoch,
                                CollisionBatch& batch) {
  if (epoch.fluxes == Fluxes::none) return 0.0;
  const auto of_a = carried_momentum(a, meeting.a.mass, meeting.time, epoch);
  const auto of_b = carried_momentum(b, meeting.b.mass, meeting.time, epoch);
  for (std::size_t k = 0; k < of_a.size(); ++k) store(of_a[k] + of_b[k], &batch.terms.carried_momentum[k][term]);
  if (epoch.fluxes == Fluxes::momentum) return 0.0;
  const auto energy = carried_energy(a, meeting.a.mass, meeting.time) + carried_energy(b, meeting.b.mass, meeting.time);
  for (std::size_t axis = 0; axis < Dimensions; ++axis) store(energy[axis], &batch.terms.carried_energy[axis][term]);
  return energy_imbalance(a, meeting.a.mass, b, meeting.b.mass);
}

/// Carries out `used` collisions from `first` on, one in each lane, and returns in how many the collapse guard acted.
template <class Rule, std::size_t Dimensions>
HWY_INLINE std::size_t collide_lanes(CollisionBatch& batch, std::size_t first, std::size_t used,
                                     const EpochParameters& epoch) {
  FlightLanes<Dimensions> a(&batch.a[first]);
  FlightLanes<Dimensions> b(&batch.b[first]);
  Meeting<Lanes, Dimensions, Rule::side_values> meeting;
  meeting.time = load(&batch.time[first]);
  meeting.a.mass = load(&batch.mass_a[first]);
  meeting.b.mass = load(&batch.mass_b[first]);
  load_side(batch, &batch.a[first], used, meeting.a.side);
  load_side(batch, &batch.b[first], used, meeting.b.side);
  if constexpr (ReadsMaterials<Rule>) load_materials(batch, first, used, meeting, epoch);
  const std::size_t term = batch.terms.count + first;
  const Lanes imbalance = append_flights(a, b, meeting, term, epoch, batch);

  move_to_contact(a, b, meeting, epoch);
  const LaneCondition is_used = hn::FirstN(DoubleTag(), used);
  const auto response =
      apply_rule<Rule>(a, b, load(&batch.contact_factor[first]),
                       periods_in(a.position - b.position, {}, meeting.time, epoch), is_used, meeting, epoch);

  a.store(&batch.a[first]);
  b.store(&batch.b[first]);
  store_side(batch, &batch.a[first], used, meeting.a.side);
  store_side(batch, &batch.b[first], used, meeting.b.side);
  append_terms<Rule>(meeting, response, term, epoch, batch);
  if (epoch.fluxes == Fluxes::momentum_and_energy) {
    const Lanes handed = energy_imbalance(a, meeting.a.mass, b, meeting.b.mass) - imbalance;
    for (std::size_t axis = 0; axis < Dimensions; ++axis) {
      double* const carried = &batch.terms.carried_energy[axis][term];
      store(load(carried) + meeting.separation[axis] * handed, carried);
    }
  }
  return hn::CountTrue(DoubleTag(), (is_used && response.guarded).raw);
}

template <class Rule, std::size_t Dimensions>
std::int64_t collide_batch(CollisionBatch& batch, std::size_t count, const EpochParameters& epoch) {
  Flight spare{};  // NOLINT(misc-const-correctness): the unused lanes write their results to it.
  std::fill_n(&batch.a[count], most_flight_lanes, &spare);
  std::fill_n(&batch.b[count], most_flight_lanes, &spare);
  std::size_t guarded = 0;
  for (std::size_t first = 0; first < count; first += lane_count)
    guarded += collide_lanes<Rule, Dimensions>(batch, first, std::min(lane_count, count - first), epoch);
  batch.terms.count += count;
  return static_cast<std::int64_t>(guarded);
}

template <class Rule, std::size_t Dimensions>
void collide_members(MemberEvents& events, std::size_t lanes, const EpochColumns& epochs) {
  constexpr std::size_t side_values = std::min(Rule::side_values, most_side_values_in_lanes);
  for (std::size_t first = 0; first < lanes; first += lane_count) {
    const EpochLanes<Dimensions> epoch(epochs, first);
    const LaneCondition is_pair = load(&events.is_pair[first]) > 0.0;
    Meeting<Lanes, Dimensions, Rule::side_values> meeting{};
    meeting.time = load(&events.time[first]);
    meeting.a.mass = load(&events.a.mass[first]);
    meeting.b.mass = load(&events.b.mass[first]);
    for (std::size_t index = 0; index != side_values; ++index) {
      meeting.a.side[index] = load(&events.a.side[index][first]);
      meeting.b.side[index] = load(&events.b.side[index][first]);
    }

    auto a = load_flight<Dimensions>(events.a, first);
    auto b = load_flight<Dimensions>(events.b, first);
    move_to_contact(a, b, meeting, epoch);
    const auto response = apply_rule<Rule>(
        a, b, Lanes(1.0), periods_in(a.position - b.position, {}, meeting.time, epoch), is_pair, meeting, epoch);

    store_flight(where(is_pair, a, load_flight<Dimensions>(events.a, first)), events.a, first);
    store_flight(where(is_pair, b, load_flight<Dimensions>(events.b, first)), events.b, first);
    for (std::size_t index = 0; index != side_values; ++index) {
      store(where(is_pair, meeting.a.side[index], load(&events.a.side[index][first])), &events.a.side[index][first]);
      store(where(is_pair, meeting.b.side[index], load(&events.b.side[index][first])), &events.b.side[index][first]);
    }
    store_virial<Rule>(meeting, response, events.virial, first);
    store(response.heat, &events.heat[first]);
    store(where(response.guarded, 1.0, 0.0), &events.guarded[first]);
  }
}

/// The rule's kernels for the instruction set that is being compiled.
template <class Rule>
RuleKernels rule_kernels(int dimensions) {
  RuleKernels kernels{dimensions == 2 ? collide_batch<Rule, 2> : collide_batch<Rule, 3>, nullptr};
  if constexpr (!ReadsMaterials<Rule>)
    kernels.in_members = dimensions == 2 ? collide_members<Rule, 2> : collide_members<Rule, 3>;
  return kernels;
}

/// The table of a rule. `Table` is Highway's dispatch table of a function that chooses its rule_kernels().
template <class Rule, const auto& Table>
constexpr PairRule pair_rule_of() {
  return {Rule::name,    Rule::side_values, Rule::exchanges_energy,
          HasSpin<Rule>, collide_one<Rule>, kernels_in<RuleKernels, Table>};
}

}  // namespace carom::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
