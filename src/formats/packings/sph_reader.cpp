// Reads .sph files, the snapshots of Smallenburg's event-driven codes, as described in the README of
// https://github.com/FSmallenburg/EDMD. A frame is the number of particles, the three sides of the box, and for each
// particle a letter for its type, x, y, z and the radius. There are no velocities, masses or walls.
#include <algorithm>

#include "formats/counted_frames.hpp"
#include "formats/readers.hpp"

namespace carom {
namespace {

TextIndex scan_sph(WordLines& lines, std::size_t most_frames) {
  return scan_counted_frames(lines, most_frames, [](const WordLines& /*box*/) { return FrameStamp(); });
}

StartFile read_sph_frame(WordLines& lines) {
  StartFile file;
  file.has_z = file.has_radii = true;
  begin_counted_frame(lines, file);

  // Related codes write the box as a matrix.
  const bool is_matrix = lines.words().size() == 9;
  if (!is_matrix) lines.require_words(3, "the box's sides");
  std::array<Vec3, 3> edges{};
  for (std::size_t at = 0; at < lines.words().size(); ++at) edges[is_matrix ? at / 3 : at][at % 3] = lines.real_at(at);
  file.set_box(edges, lines.place());

  for (Particle& particle : file.particles) {
    lines.next("a particle");
    lines.require_words(5, "a letter for the type, x, y, z and the radius");
    file.lines.push_back(lines.line_number());
    particle.species = file.species_of(lines.words()[0]);
    particle.position = {lines.real_at(1), lines.real_at(2), lines.real_at(3)};
    particle.radius = lines.real_at(4);
  }

  file.number_types_by_labels();
  const auto is_letter = [](const std::string& label) { return label.size() == 1 && label >= "a" && label <= "z"; };
  if (std::ranges::all_of(file.species_labels, is_letter)) {
    for (const std::string& label : file.species_labels) file.type_numbers.push_back(label[0] - 'a');
    file.first_type = 0;
  }
  return file;
}

}  // namespace

TextFormat sph_format() { return {scan_sph, read_sph_frame}; }

}  // namespace carom
