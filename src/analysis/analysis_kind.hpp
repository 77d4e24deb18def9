#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/analysis.hpp"
#include "analysis/stage_flow.hpp"
#include "core/defaults.hpp"
#include "scenario/schema/keys.hpp"
#include "scenario/schema/setting.hpp"

namespace carom {

/// What an analysis may consult while it reads its keys, to check them and to choose defaults.
struct AnalysisContext {
  AnalysisSubject subject;
  Defaults defaults = Defaults::current;
  /// Whether the user has chosen the interval between samples.
  bool has_own_interval = false;
  /// Stored frames exist only at whole intervals, and may lack the radii. A stand-in then takes the `diameter`'s place.
  bool has_stored_frames = false;
  bool has_radii = true;
  /// The number of particles in the smallest species that has any.
  double rarest_species = 0;

  /// The rest describes the stage in which the analysis runs. The scales are estimates, and are meant for defaults.
  Vec3 gravity{};
  Conditions conditions;
  StageFlow flow{};
  bool has_obstacles = false;
  /// Whether bins must be measured by the part of them that obstacles leave open.
  bool obstacles_take_room = false;
  bool radii_grow = false;
  /// Whether particles may turn, from their start or from friction in this stage or an earlier one.
  bool has_spin = false;
  bool has_bonds = false;
  bool may_sleep = false;
  std::array<bool, 3> conserved_axes{};
  double diameter = 0;
  /// The time between a particle's collisions, and the time in which it would fly its diameter. Both are `never` if
  /// nothing is known to move.
  double free_time = never;
  double crossing_time = never;
  /// Gives the mean spacing of the particles, where they are. That may take a pass over them.
  std::function<double()> spacing;
};

/// A number of the result that the run's summary shows too. Every summary has its key, which is null where there is no
/// value, so that all summaries have the same keys.
struct AnalysisFigure {
  std::string key;
  /// The name of an array without axes.
  std::string array;
  /// If this is set, the figure is an estimate, whose error is the array with "_error" added to the name.
  bool has_error = false;
  /// An ensemble counts the members that lack the figure, in a note. This text follows "3 of the 8 members have".
  std::string if_missing;
};

/// A plot that the viewer shows.
struct AnalysisPlot {
  enum class Style : std::uint8_t { linear, logarithmic_x, logarithmic };

  std::string title;
  /// Each of these arrays gives a curve along its last axis, or one for each coordinate of its other axes. Those that
  /// a result lacks are left out.
  std::vector<std::string> arrays{"value"};
  /// For a mixture of a few species, this array is shown in their place, with a curve for each species or each pair.
  std::string array_by_species;
  /// Empty stands for the name of the axis.
  std::string axis_title;
  Style style = Style::linear;
  /// Whether the one array is a field over time and space, which is drawn in colours and not as curves.
  bool is_map = false;
};

/// An analysis whose keys have been read. The options stay hidden in `make`, since only its own file knows their type.
struct AnalysisMaker {
  /// A rough upper bound, in bytes. It also bounds the size of the analysis' part of a checkpoint.
  double memory = 0;
  std::function<std::unique_ptr<Analysis>(const AnalysisSubject&)> make;
};

/// All that the rest of Carom knows about one kind of analysis. The scenario reader, the summary, the result's tables
/// and the viewer each go through the list of these, so none of them names an analysis. Make one with kind_of().
struct AnalysisKind {
  /// The name of its table under [analysis], and of its group in the result.
  std::string name;
  std::string help;
  /// The keys of that table, with paths that start inside it. `stage` and `interval` are added.
  std::vector<Key> keys;
  std::vector<AnalysisFigure> figures;
  std::vector<AnalysisPlot> plots;
  AnalysisNeeds needs;
  std::uint32_t archive_version;
  /// The default of `interval`, and its description. The context's sample times are not yet set.
  double (*usual_interval)(const AnalysisContext& context);
  std::string_view usual_interval_text;
  /// The values in `table` have been checked against `keys`. Throws InputError for any further fault.
  AnalysisMaker (*read)(const Setting& table, const AnalysisContext& context);
};

/// What the class of an analysis must declare, beside the virtual functions of Analysis. Nothing here has a default,
/// so an omission does not compile. kinds/speeds.cpp is a short example.
template <class Kind>
concept DeclaresAnalysis =
    std::derived_from<Kind, Analysis> && std::constructible_from<Kind, typename Kind::Options, AnalysisSubject> &&
    requires(const Setting& table, const AnalysisContext& context, const typename Kind::Options& options) {
      { Kind::name } -> std::convertible_to<std::string>;
      { Kind::help } -> std::convertible_to<std::string>;
      { Kind::needs } -> std::convertible_to<AnalysisNeeds>;
      { Kind::keys() } -> std::same_as<std::vector<Key>>;
      { Kind::read(table, context) } -> std::same_as<typename Kind::Options>;
      { Kind::memory(options, context) } -> std::same_as<double>;
      { Kind::figures() } -> std::same_as<std::vector<AnalysisFigure>>;
      { Kind::plots() } -> std::same_as<std::vector<AnalysisPlot>>;
    };

inline double hundredth_of_run(const AnalysisContext& context) {
  return context.subject.measured_time > 0 ? context.subject.measured_time / 100 : 1;
}

/// A class may also declare `usual_interval()` and `usual_interval_text`, in place of a hundredth of the run.
template <DeclaresAnalysis Kind>
AnalysisKind kind_of() {
  const auto read = [](const Setting& table, const AnalysisContext& context) {
    const typename Kind::Options options = Kind::read(table, context);
    return AnalysisMaker{Kind::memory(options, context), [options](const AnalysisSubject& subject) {
                           return std::make_unique<Kind>(options, subject);
                         }};
  };
  AnalysisKind kind{Kind::name,
                    Kind::help,
                    Kind::keys(),
                    Kind::figures(),
                    Kind::plots(),
                    Kind::needs,
                    Kind::archive_version,
                    hundredth_of_run,
                    "`analysis.interval`",
                    read};
  if constexpr (requires { Kind::usual_interval_text; }) {
    kind.usual_interval = Kind::usual_interval;
    kind.usual_interval_text = Kind::usual_interval_text;
  }
  return kind;
}

}  // namespace carom
