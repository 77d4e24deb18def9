#include "run/stored/frame_sampler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "analysis/open_room.hpp"
#include "core/resources.hpp"
#include "particles/state/geometry.hpp"
#include "scenario/stored/frame_plan_reader.hpp"

namespace carom {
namespace {

/// A side that a file gives as two bounds varies by rounding if the box moves.
bool is_same_box_size(const Vec3& size, const Vec3& other) {
  return std::ranges::equal(size, other, [](double a, double b) { return std::abs(a - b) <= 1e-12 * a; });
}

std::string sides_text(const Box& box) {
  return fmt::to_string(fmt::join(std::span(box.size).first(static_cast<std::size_t>(box.dimensions)), " x "));
}

bool has_array_named(const AnalysisResult& result, std::string_view beginning) {
  return std::ranges::any_of(result.arrays, [&](const auto& array) { return array.name.starts_with(beginning); });
}

}  // namespace

FrameSampler::FrameSampler(const Setting& root, const std::vector<const AnalysisKind*>& kinds, FrameSource& source,
                           std::string_view frames, const std::string& name)
    : root_(root), source_(source), name_(name), clock_(source.index()), fitter_(root, name), paths_(name) {
  const FrameIndex& index = source.index();
  const std::vector<std::size_t> named = read_named_frames(root, frames, index.frames);
  for (const AnalysisKind* kind : kinds) entries_.push_back({kind, select_frames(root, *kind, index, clock_, named)});
  if (!index.config.empty()) run_.emplace(source, name);
  for (Entry& entry : entries_) {
    if (!index.sizes.empty()) begin_at_fullest_frame(entry);
  }
}

bool FrameSampler::takes(std::size_t frame) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.selection.is_chosen[frame]; });
}

void FrameSampler::read_contacts() {
  if (!run_ || root_["collisions"].has("contact")) {
    geometry_.contacts = read_contact_table(root_, species_names(), frame_.particles);
    return;
  }
  geometry_.contacts = run_->contacts();
  if (!geometry_.contacts.is_additive() && root_.has("species")) {
    root_["species"].complain(
        "would change the species or the radii on which the run's contact distances rest; set collisions.contact too");
  }
}

void FrameSampler::place_obstacles() {
  const std::vector<Obstacle>& obstacles = source_.index().obstacles;
  if (!run_ || obstacles.empty() || !run_->has_same_box(frame_.box) || root_["start"].has("origin")) return;
  geometry_.obstacles = geometry_of(ParticleSystem{.box = frame_.box, .obstacles = obstacles}).obstacles;
}

void FrameSampler::read_frame(std::size_t frame) {
  frame_ = {};
  frame_ = fitter_.fit(source_.read(frame), frame);
  if (!first_box_) {
    first_box_ = frame_.box;
    read_contacts();
    place_obstacles();
  }
  const BoxGeometry before = std::exchange(geometry_, geometry_of(frame_.box));
  geometry_.contacts = before.contacts;
  geometry_.obstacles = before.obstacles;
  if (geometry_.obstacles && run_)
    geometry_.roles = std::make_shared<ObstacleRoles>(run_->conditions_in(frame).obstacles);
}

double FrameSampler::shear_rate_in(std::size_t frame) const { return run_ ? run_->conditions_in(frame).shear_rate : 0; }

/// Where the number changes, the first frame may be empty, and says little about the others.
void FrameSampler::begin_at_fullest_frame(Entry& entry) {
  const std::vector<std::size_t>& sizes = source_.index().sizes;
  std::size_t fullest = entry.selection.first;
  for (std::size_t frame = fullest; frame <= entry.selection.last; ++frame) {
    if (entry.selection.is_chosen[frame] && sizes[frame] > sizes[fullest]) fullest = frame;
  }
  if (sizes[fullest] == 0) {
    root_["analysis"][entry.kind->name].complain(
        fmt::format("needs particles, and no chosen frame of {} has any; choose others", name_));
  }
  read_frame(fullest);
  begin(entry);
}

void FrameSampler::begin(Entry& entry) {
  entry.plan =
      read_analysis_of_frames(root_, *entry.kind, entry.selection, frame_, species_names().size(),
                              run_ ? &*run_ : nullptr, geometry_.obstacles && take_room(source_.index().obstacles));
  // Analyses take most of their memory only later, so those that have begun count too.
  double bytes = 0;
  for (const Entry& each : entries_) bytes += each.plan.maker.memory;
  require_memory(bytes, fmt::format("{}: the analyses of {} particles need", name_, frame_.particles.size()),
                 "use fewer analyses at once, or fewer bins");
  entry.analysis = entry.plan.make();
}

void FrameSampler::require_what_it_needs(const Entry& entry) const {
  const AnalysisNeeds& needs = entry.kind->needs;
  const Setting table = root_["analysis"][entry.kind->name];
  if (needs.velocities && !frame_.has_velocities) {
    table.complain(fmt::format("needs velocities, and frame {} of {} has {}", frame_.number, name_,
                               frame_.has_only_momenta ? "momenta without masses; set each species' mass"
                                                       : "none; store them, or choose frames that have them"));
  }
  if (needs.fixed_box && !is_same_box_size(entry.plan.subject.box.size, frame_.box.size)) {
    table.complain(fmt::format(
        "needs a box of constant size, and that of {} is {} in frame {}, but {} in frame {}; choose frames with "
        "--frames, or, if the sides are not periodic, set a box.size and a start.origin that hold all frames",
        name_, sides_text(entry.plan.subject.box), entry.selection.first, sides_text(frame_.box), frame_.number));
  }
}

void FrameSampler::follow_paths() {
  for (const Entry& entry : entries_) {
    const AnalysisNeeds& needs = entry.kind->needs;
    if (!needs.paths || !entry.selection.is_chosen[frame_.number]) continue;
    paths_.require_same_particles(frame_, entry.kind->name);
    // An analysis that follows velocities alone needs neither images nor a fixed box.
    if (!needs.fixed_box || unwrapped_frame_ == frame_.number) continue;
    double strain = 0;
    for (std::size_t frame = unwrapped_frame_.value_or(frame_.number); frame < frame_.number; ++frame)
      strain += shear_rate_in(frame + 1) * (clock_.at(frame + 1) - clock_.at(frame));
    paths_.unwrap(frame_, strain, entry.kind->name);
    unwrapped_frame_ = frame_.number;
  }
}

bool FrameSampler::sample(std::size_t frame, Workers& workers, const std::function<bool()>& proceed) {
  read_frame(frame);
  box_changes_ = box_changes_ || !is_same_box_size(first_box_->size, frame_.box.size);
  lacks_velocities_ = lacks_velocities_ || !frame_.has_velocities;
  for (Entry& entry : entries_) {
    if (!entry.selection.is_chosen[frame]) continue;
    if (!entry.analysis) begin(entry);
    require_what_it_needs(entry);
  }
  follow_paths();

  const auto particles = [&] { return std::span<const Particle>(frame_.particles); };
  Snapshot snapshot{0,         clock_.at(frame), geometry_, frame_.walls,         nullptr,
                    particles, workers,          proceed,   shear_rate_in(frame), run_ ? run_->stage_of(frame) : 0};
  snapshot.bonds = source_.index().bonds;
  if (!paths_.carried().empty()) snapshot.carried = [&](std::size_t row) { return paths_.carried()[row]; };
  for (Entry& entry : entries_) {
    if (!entry.selection.is_chosen[frame]) continue;
    snapshot.time = static_cast<double>(entry.frames_seen++) * entry.selection.spacing;
    if (entry.kind->needs.paths && entry.analysis->next_time() > snapshot.time + entry.selection.spacing / 2) continue;
    if (!entry.analysis->sample(snapshot)) return false;
  }
  return true;
}

std::vector<std::string> FrameSampler::notes() const {
  const FrameIndex& index = source_.index();
  std::vector<std::string> notes = index.notes;
  std::ranges::copy(fitter_.notes(), std::back_inserter(notes));
  if (index.lacks_last_line_end && index.frames > 1 && takes(index.frames - 1))
    notes.push_back(name_ + " ends without a line end; if it was cut off, leave out its last frame with --frames :-1");
  for (const Entry& entry : entries_) {
    if (!entry.selection.note.empty()) notes.push_back(entry.selection.note);
  }
  const auto any_entry = [&](const auto& holds) { return std::ranges::any_of(entries_, holds); };
  if (clock_.unit() != "time" && any_entry([](const Entry& entry) { return entry.kind->needs.paths; }))
    notes.push_back(fmt::format("{} gives no times, so lags and rates are in {}s", name_, clock_.unit()));
  if (paths_.is_unwrapped()) {
    notes.push_back(name_ + " has no images, and its coordinates spread beyond the box, so they count as unwrapped");
  } else if (paths_.has_inferred_images()) {
    notes.push_back(name_ + " has no images, so each particle is taken to go the shortest way between frames");
  }
  if (first_box_ && !index.obstacles.empty() && !geometry_.obstacles)
    notes.push_back(name_ + " is put into another box than its own, so its obstacles are left out");
  if (box_changes_) notes.push_back(name_ + ": the box changes; defaults and a field's axes go by the first frame's");
  return notes;
}

std::vector<AnalysisResult> FrameSampler::results() const {
  std::vector<AnalysisResult> results;
  for (const Entry& entry : entries_) {
    AnalysisResult& result = results.emplace_back(entry.plan.result_of(*entry.analysis, 0));
    for (AnalysisResult::Array& array : result.arrays) {
      if (!frame_.has_radii && array.name.starts_with("packing_fraction")) std::ranges::fill(array.values, undefined);
    }
    if (lacks_velocities_ && result.note.empty() && has_array_named(result, "velocity"))
      result.note = name_ + " has frames without velocities, so temperatures and velocities are NaN where those count";
  }
  return results;
}

}  // namespace carom
