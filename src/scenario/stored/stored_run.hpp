#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "analysis/analysis_kind.hpp"
#include "collide/contact_table.hpp"
#include "formats/frame_source.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// What analyses need to know of a run of Carom beyond its frames. That comes from the scenario and the obstacles that
/// the result keeps. The scenario is not read as a whole, since its start file and its meshes may be gone.
class StoredRun {
 public:
  /// The source must be a result of Carom. Throws InputError.
  StoredRun(FrameSource& source, const std::string& name);

  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  /// The table goes by the run's own species.
  [[nodiscard]] const ContactTable& contacts() const { return contacts_; }

  /// A frame has the stage that led up to it.
  [[nodiscard]] std::size_t stage_of(std::size_t frame) const;
  [[nodiscard]] const Conditions& conditions_in(std::size_t frame) const { return stages_[stage_of(frame)].conditions; }

  /// Whether the obstacles stand where they did in the run, if the frames are put into this box.
  [[nodiscard]] bool has_same_box(const Box& box) const;

  /// Tells the `context` what acts on the particles from the `first` frame to the `last`.
  void describe(std::size_t first, std::size_t last, AnalysisContext& context) const;

 private:
  struct StageForces {
    Vec3 gravity;
    Conditions conditions;
  };

  void add_stage(Value settings, const std::vector<std::string>& species_names);

  const FrameIndex& index_;
  std::uint64_t seed_ = 0;
  Box box_;
  ContactTable contacts_;
  std::vector<StageForces> stages_;
};

/// Reads collisions.contact, whose distances hold for the mean radii of these `particles`. Throws InputError.
ContactTable read_contact_table(const Setting& root, const std::vector<std::string>& species_names,
                                const std::vector<Particle>& particles);

}  // namespace carom
