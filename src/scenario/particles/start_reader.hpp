#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/file_bonds.hpp"
#include "particles/start/recipe.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// The peak memory for each particle in a run of a homogeneous fluid, rounded up; see docs/benchmarks.md.
inline constexpr double bytes_a_particle = 400;

struct StartFile;

/// How a run of particles begins, as read from a scenario. It holds a recipe and not the placed particles, because
/// placing them can take long, and a scenario should be checked in full before that.
struct Start {
  StartRecipe recipe;
  /// The start file, if there is one.
  std::optional<std::filesystem::path> file;
  /// A hash of the particles and the box that the start file gave, and of all other files, by which a resumed run
  /// notices a changed file.
  std::uint64_t input_hash = 0;
  /// Remarks for the user about what was left out or guessed.
  std::vector<std::string> notes;
  /// The start file's bonds, until they have been given their lengths.
  FileBonds file_bonds;
};

/// Reads [box], [[species]], [start], [[obstacle]], [[bond]] and their files, which are relative to `folder`. If
/// `arrays` is not null, its particles take the place of the start file, and are moved out of it. Throws InputError.
Start read_start(const Setting& root, const std::filesystem::path& folder, Defaults defaults, StartFile* arrays);

/// Whether a source with a rate is given anywhere in this part of a scenario, in a stage's `set` too. The start may
/// then be empty.
bool has_source_with_rate(const Value& value, bool is_in_source = false);

/// Throws InputError, which names `table`, if a run of this many particles would not fit in memory. Call it before slow
/// work on every particle, which would then be wasted.
void require_memory_for(double particles, const Setting& table);

/// Moves the particles into the box by whole periods along its periodic axes, and counts those periods in their images.
void wrap_given_positions(ParticleSystem& given);

}  // namespace carom
