#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "analysis/analysis_list.hpp"
#include "analysis/histograms.hpp"
#include "collide/band_table.hpp"
#include "collide/material_table.hpp"
#include "numerics/portable_math.hpp"

namespace carom {
namespace {

/// The contact network of a packing. Hard balls never rest on each other, so a contact is a pair that keeps colliding,
/// and its force is the impulse that it passes on for each unit of time. Only the last collisions of the stage count,
/// so that a stage of growth gives the packing in which it ends.
class Contacts final : public Analysis {
 public:
  static constexpr const char* name = "contacts";
  static constexpr const char* help = "The contact network of a packing, with its forces and rattlers.";
  static constexpr AnalysisNeeds needs{.events = true};

  struct Options {
    /// It is counted in events.
    double window;
    Vec3 gravity;
    double drag;
    bool has_friction;
  };

  static std::vector<Key> keys() {
    return {{.path = "window",
             .lowest = 1,
             .highest = 1e12,
             .preset = "1000",
             .help = "How many of the stage's last collisions count, for each particle."}};
  }

  static Options read(const Setting& table, const AnalysisContext& context) {
    if (context.flow.is_sheared) {
      table.complain(
          "finds the lasting contacts of a packing, and shear keeps breaking them. Measure it in a stage with "
          "box.shear_rate = 0");
    }
    if (context.subject.most_particles) {
      table.complain(
          "lists the contacts of each particle, and sinks or sources change which particles there are. Measure it in "
          "a run without them, which may begin from this one's result, as its start.file");
    }
    if (context.has_bonds || has_steps(context.conditions) || context.conditions.swap_rate > 0) {
      table.complain(
          "finds the balance of forces among hard cores, which wells, bonds and swaps upset. Measure it in a stage "
          "without them");
    }
    if (context.may_sleep) {
      table.complain(
          "finds forces from collisions, and sleeping balls have none. Measure it in a stage with collisions.sleep = "
          "false");
    }
    return {table["window"].real() * static_cast<double>(context.subject.particles) / 2, context.gravity,
            context.conditions.drag, is_rough(context.conditions)};
  }

  static double memory(const Options& options, const AnalysisContext& context) {
    const std::size_t vectors = options.has_friction ? most_partners * sizeof(VectorImpulse) : 0;
    return static_cast<double>((sizeof(Ball) + vectors + 1200) * context.subject.particles);
  }

  static std::vector<AnalysisFigure> figures() {
    return {{"contact_number", "contact_number", false, "no contact number: all their particles rattle"},
            {"rattler_fraction", "rattler_fraction"}};
  }
  static std::vector<AnalysisPlot> plots() {
    return {{.title = "Distribution of contact forces", .axis_title = "force / mean force"}};
  }

  Contacts(const Options& options, const AnalysisSubject& subject) : options_(options), subject_(subject) {}

  [[nodiscard]] double next_time() const override { return balls_.empty() ? 0 : never; }
  [[nodiscard]] bool needs_last_sample(double /*transient*/) const override { return false; }

  bool sample(const Snapshot& snapshot) override {
    for (const Particle& particle : snapshot.particles())
      balls_.push_back({particle.velocity, snapshot.clock, particle.mass, particle.radius});
    if (options_.has_friction) vector_impulses_.resize(most_partners * balls_.size());
    window_starts_ = {snapshot.clock, snapshot.clock};
    return true;
  }

  void on_events(std::span<const Event> events) override {
    for (const Event& event : events.first(balls_.empty() ? 0 : events.size())) {
      Ball& ball = balls_[event.particle];
      const Vec3 change = event.velocity[0] - velocity_at(event.time, ball);
      ball.velocity = event.velocity[0];
      ball.time = event.time;
      if (event.kind == Event::Kind::pair) {
        balls_[event.partner].velocity = event.velocity[1];
        balls_[event.partner].time = event.time;
      }
      if (event.kind <= Event::Kind::obstacle) count(event, ball.mass, change);
    }
  }

  [[nodiscard]] AnalysisResult result(double /*transient*/) const override {
    std::vector<Contact> contacts = lasting_pairs();
    const std::vector<double> counts = without_rattlers(contacts);
    const auto particles = static_cast<double>(subject_.particles);
    const double rattlers = events_ > 0 ? static_cast<double>(std::ranges::count(counts, 0)) : undefined;
    const double mean_force = std::accumulate(contacts.begin(), contacts.end(), 0.0,
                                              [](double sum, const Contact& contact) { return sum + contact.force; }) /
                              static_cast<double>(contacts.size());
    std::vector<double> density(force_bins, 0 * mean_force);
    for (const Contact& contact : contacts) {
      const double bin = contact.force / mean_force / force_range * force_bins;
      if (bin < force_bins)
        density[static_cast<std::size_t>(bin)] += force_bins / force_range / static_cast<double>(contacts.size());
    }
    AnalysisResult result{
        .axes = {list_axis("contact", room()),
                 list_axis("id", subject_.particles),
                 {"relative_force", bin_middles(force_bins, force_range)}},
        .arrays = {{"value", {"relative_force"}, density},
                   {"coordination", {"id"}, counts},
                   {"count", {}, {static_cast<double>(contacts.size())}},
                   {"mean_force", {}, {mean_force}},
                   {"contact_number", {}, {std::reduce(counts.begin(), counts.end()) / (particles - rattlers)}},
                   {"rattler_fraction", {}, {rattlers / particles}}},
        .note = note_on(contacts.size())};
    add_list(contacts, result);
    return result;
  }

  void transfer(Archive& archive, std::uint32_t /*version*/) override {
    archive(events_, latest_, window_starts_, total_impulse_);
    archive.in_bulk(balls_);
    if (options_.has_friction) archive.in_bulk(vector_impulses_);
  }

 private:
  static constexpr std::size_t force_bins = 40;
  static constexpr double force_range = 8;
  static constexpr std::size_t most_partners = 16;

  /// What one partner has done. The times of its first and last hit are counted in events, from 1.
  struct Hits {
    std::int32_t partner = -1;
    /// An Event::Kind.
    std::int32_t kind = 0;
    double first = 0;
    double last = 0;
    /// The impulse in the window before the present one, and in the present one.
    std::array<double, 2> impulse{};
  };

  /// The smaller ball of a pair keeps its hits. It can touch at most 12 that are as large, so a few more places are
  /// enough, and a new partner takes that of the one which has been silent for longest.
  struct Ball {
    Vec3 velocity;
    double time;
    double mass;
    double radius;
    std::array<Hits, most_partners> partners;
  };

  /// Hits::impulse as vectors, on the ball that keeps them. With friction, the hits of one contact point in different
  /// directions and partly cancel, so the sum of their sizes would overstate the force.
  using VectorImpulse = std::array<Vec3, 2>;

  struct Contact {
    std::int32_t particle;
    std::int32_t kind;
    std::int32_t partner;
    double force;

    [[nodiscard]] bool is_pair() const { return kind == static_cast<std::int32_t>(Event::Kind::pair); }
  };

  static AnalysisResult::Axis list_axis(std::string axis, std::size_t size) {
    std::vector<double> indices(size);
    std::iota(indices.begin(), indices.end(), 0);
    return {std::move(axis), indices, std::nullopt, true};
  }

  /// The rows of the list of contacts. The closest packings have 3 and 6 for each particle.
  [[nodiscard]] std::size_t room() const { return (subject_.box.dimensions == 2 ? 4 : 8) * subject_.particles; }

  /// The velocity of a ball that has had no event until this `time`. Drag and gravity never act together.
  [[nodiscard]] Vec3 velocity_at(double time, const Ball& ball) const {
    if (options_.drag > 0) return ball.velocity * portable_exp(-options_.drag * (time - ball.time));
    return ball.velocity + options_.gravity * (time - ball.time);
  }

  /// The index in `vector_impulses_` for one of the `hits` that the ball with this `id` keeps.
  [[nodiscard]] std::size_t index_of(std::int32_t id, const Hits& hits) const {
    return most_partners * static_cast<std::size_t>(id) + static_cast<std::size_t>(&hits - balls_[id].partners.data());
  }

  /// The size of the impulse that those hits have passed on in both windows.
  [[nodiscard]] double net_impulse(std::int32_t id, const Hits& hits) const {
    if (!options_.has_friction) return hits.impulse[0] + hits.impulse[1];
    const auto& [earlier, present] = vector_impulses_[index_of(id, hits)];
    return std::sqrt(squared_norm(earlier + present));
  }

  /// Counts a collision that has changed the velocity of the event's first particle, of this `mass`, by `change`.
  void count(const Event& event, double mass, const Vec3& change) {
    if (std::fmod(++events_, std::ceil(options_.window)) == 0) {
      window_starts_ = {window_starts_[1], latest_};
      total_impulse_ = {total_impulse_[1], 0};
      for (Ball& ball : balls_) {
        for (Hits& hits : ball.partners) hits.impulse = {hits.impulse[1], 0};
      }
      for (VectorImpulse& impulse : vector_impulses_) impulse = {impulse[1], Vec3{}};
    }
    latest_ = event.time;
    std::int32_t keeper = event.particle;
    Hits fresh{event.partner, static_cast<std::int32_t>(event.kind), events_};
    if (event.kind == Event::Kind::pair && balls_[event.partner].radius < balls_[keeper].radius)
      std::swap(keeper, fresh.partner);
    auto& partners = balls_[keeper].partners;
    Hits* hits = std::ranges::find_if(
        partners, [&](const Hits& known) { return known.partner == fresh.partner && known.kind == fresh.kind; });
    const bool is_new = hits == partners.end();
    if (is_new) {
      hits = std::ranges::min_element(partners, {}, &Hits::last);
      *hits = fresh;
    }
    const double impulse = mass * std::sqrt(squared_norm(change));
    hits->last = events_;
    hits->impulse[1] += impulse;
    total_impulse_[1] += impulse;
    if (!options_.has_friction) return;
    VectorImpulse& sums = vector_impulses_[index_of(keeper, *hits)];
    if (is_new) sums = {};
    sums[1] = sums[1] + change * (keeper == event.particle ? mass : -mass);
  }

  /// Whether a ball's free path is under a fiftieth of its diameter, as it is above a compressibility of about 100. In
  /// a dense fluid, neighbours keep colliding for a long time too, but hold nothing in place.
  [[nodiscard]] bool is_tight() const {
    double squared_rates = 0;
    for (const Ball& ball : balls_) squared_rates += squared_norm(ball.velocity) / (4 * ball.radius * ball.radius);
    const double window = std::ceil(options_.window);
    const double events = events_ < window ? events_ : window + std::fmod(events_, window);
    const auto count = static_cast<double>(balls_.size());
    const double free_time = count * (latest_ - window_starts_[0]) / (2 * events);
    return free_time * std::sqrt(squared_rates / count) < 0.02;
  }

  /// The pairs that have met in the last window, sorted by their ids. In a packing, no others come close enough, while
  /// a weak contact may have only one hit. So it is the whole that is tested: there are none unless most of the impulse
  /// has passed between pairs that met both before and after the window's middle.
  [[nodiscard]] std::vector<Contact> lasting_pairs() const {
    const double span = std::min(options_.window, events_);
    const double middle = events_ - span / 2;
    double lasting_impulse = 0;
    std::vector<Contact> contacts;
    for (std::int32_t id = 0; id < std::ssize(balls_); ++id) {
      for (const Hits& hits : balls_[id].partners) {
        if (hits.last <= events_ - span) continue;
        if (hits.first <= middle && hits.last > middle) lasting_impulse += hits.impulse[0] + hits.impulse[1];
        Contact contact{id, hits.kind, hits.partner, net_impulse(id, hits) / (latest_ - window_starts_[0])};
        if (contact.is_pair() && contact.partner < id) std::swap(contact.particle, contact.partner);
        contacts.push_back(contact);
      }
    }
    if (lasting_impulse < 0.75 * (total_impulse_[0] + total_impulse_[1]) || !is_tight()) return {};
    std::ranges::sort(contacts, {}, [](const Contact& one) { return std::tuple(one.particle, one.kind, one.partner); });
    return contacts;
  }

  /// Removes the contacts of rattlers, again and again until there are no more, and returns how many each particle has
  /// left. It takes one more contact than there are dimensions to hold a ball, unless gravity holds it.
  [[nodiscard]] std::vector<double> without_rattlers(std::vector<Contact>& contacts) const {
    const int fewest = options_.gravity == Vec3{} ? subject_.box.dimensions + 1 : 1;
    std::vector<double> counts;
    const auto is_loose = [&](const Contact& contact) {
      return counts[contact.particle] < fewest || (contact.is_pair() && counts[contact.partner] < fewest);
    };
    for (bool has_changed = true; has_changed; has_changed = std::erase_if(contacts, is_loose) > 0) {
      counts.assign(subject_.particles, 0);
      for (const Contact& contact : contacts) {
        ++counts[contact.particle];
        if (contact.is_pair()) ++counts[contact.partner];
      }
    }
    return counts;
  }

  void add_list(std::span<const Contact> contacts, AnalysisResult& result) const {
    const auto add = [&](const char* array, auto Contact::* field) {
      std::vector<double> values(room(), undefined);
      for (std::size_t row = 0; row < std::min(room(), contacts.size()); ++row) values[row] = contacts[row].*field;
      result.arrays.push_back({array, {"contact"}, std::move(values)});
    };
    add("particle", &Contact::particle);
    add("kind", &Contact::kind);
    add("partner", &Contact::partner);
    add("force", &Contact::force);
  }

  [[nodiscard]] std::string note_on(std::size_t contacts) const {
    if (contacts > room()) return fmt::format("only the first {} of the {} contacts are listed", room(), contacts);
    if (const double each = 2 * std::min(events_, options_.window) / static_cast<double>(subject_.particles);
        each < 250) {
      return fmt::format(
          "the contacts rest on {:.0f} collisions a particle, so weak ones are missed; run for 1000 or more", each);
    }
    return contacts > 0 ? "" : "there is no contact number: no pairs keep colliding, so the particles are not jammed";
  }

  Options options_;
  AnalysisSubject subject_;
  std::vector<Ball> balls_;
  /// There is one for each of every ball's partners, or none without friction.
  std::vector<VectorImpulse> vector_impulses_;
  /// The number of collisions so far, and the time of the latest.
  double events_ = 0;
  double latest_ = 0;
  /// When the window before the present one began, and when the present one did.
  std::array<double, 2> window_starts_{};
  /// The impulse of all collisions in those two windows.
  std::array<double, 2> total_impulse_{};
};

}  // namespace

AnalysisKind contacts_analysis() { return kind_of<Contacts>(); }

}  // namespace carom
