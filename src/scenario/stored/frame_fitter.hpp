#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/start_file.hpp"
#include "scenario/schema/setting.hpp"
#include "scenario/stored/fitted_frame.hpp"
#include "scenario/stored/frame_box.hpp"

namespace carom {

/// Fits the frames of a file to the keys, as file_start.hpp fits a start. The first frame settles the species, the
/// dimensions and the boundary, and the later ones must agree with it. What a file lacks is marked as unknown, and not
/// replaced by a default. Every function throws InputError.
class FrameFitter {
 public:
  /// The keys' defaults are resolved in `root`, which must outlive the fitter.
  FrameFitter(Setting root, std::string name) : root_(std::move(root)), name_(std::move(name)) {}

  /// `number` is the frame's index in the file.
  FittedFrame fit(StartFile file, std::size_t number);

  /// These two are set by the first frame. The notes of later frames would only repeat its own.
  [[nodiscard]] const std::vector<std::string>& species_names() const { return species_names_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  void settle_species(StartFile& first);
  void renumber_species(StartFile& file, const std::string& place) const;
  void require_same_counts(const StartFile& file, const std::string& place);
  void apply_species_tables(StartFile& file, int dimensions) const;
  void note_what_is_assumed(const StartFile& first);

  Setting root_;
  std::string name_;
  std::optional<FrameBox> box_;
  std::vector<std::string> species_names_;
  /// The species of each label. A frame numbers its labels as they happen to appear in it.
  std::map<std::string, std::int32_t> species_of_label_;
  /// The number of particles of each species.
  std::vector<std::size_t> counts_;
  /// It is set if the radii are unknown.
  std::optional<double> stand_in_radius_;
  std::vector<std::string> notes_;
};

}  // namespace carom
