#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collide/contact_table.hpp"
#include "formats/frame_source.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// What analyses need to know of a run of Carom beyond its frames. That comes from the scenario that the result keeps.
/// The scenario is not read as a whole, since its start file may be gone.
class StoredRun {
 public:
  /// The source must be a result of Carom. Throws InputError.
  StoredRun(FrameSource& source, const std::string& name);

  [[nodiscard]] std::uint64_t seed() const { return seed_; }

  /// The table goes by the run's own species.
  [[nodiscard]] const ContactTable& contacts() const { return contacts_; }

  [[nodiscard]] Vec3 gravity_in(std::size_t frame) const { return stage_of(frame).gravity; }

  /// Whether only collisions of pairs change the momenta along periodic axes, from the `first` frame to the `last`.
  [[nodiscard]] bool conserves_momentum(std::size_t first, std::size_t last) const;

 private:
  struct StageForces {
    Vec3 gravity;
    bool conserves_momentum;
  };

  static StageForces forces_in(const Setting& root, int dimensions);
  [[nodiscard]] const StageForces& stage_of(std::size_t frame) const;

  const FrameIndex& index_;
  std::uint64_t seed_ = 0;
  ContactTable contacts_;
  std::vector<StageForces> stages_;
};

/// Reads collisions.contact, whose distances hold for the mean radii of these `particles`. Throws InputError.
ContactTable read_contact_table(const Setting& root, const std::vector<std::string>& species_names,
                                const std::vector<Particle>& particles);

}  // namespace carom
