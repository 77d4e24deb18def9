#include "run/stored/analysis_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "collide/open_volume.hpp"
#include "particles/state/geometry.hpp"
#include "run/particles/particle_summary.hpp"
#include "run/particles/summary_json.hpp"
#include "run/particles/summary_text.hpp"
#include "run/stored/frame_sampler.hpp"

namespace carom {
namespace {

Json packing_fraction_in(const FittedFrame& frame, const BoxGeometry& geometry) {
  if (!frame.has_radii) return {};
  double filled = 0;
  for (const Particle& particle : frame.particles) filled += ball_volume(particle.radius, frame.box.dimensions);
  return filled / (volume_of(frame.walls.size(), frame.box.dimensions) * open_share(geometry, frame.walls));
}

}  // namespace

Json analysis_summary(const std::string& source, std::size_t frames, const FrameSampler& sampler,
                      std::span<const AnalysisResult> results) {
  std::size_t analysed = 0;
  std::size_t first = 0;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    if (sampler.takes(frame) && analysed++ == 0) first = frame;
  }
  std::vector<std::string> names;
  std::vector<std::string> notes = sampler.notes();
  for (const AnalysisResult& result : results) {
    names.push_back(result.name);
    if (!result.note.empty() && std::ranges::count(notes, result.note) == 0) notes.push_back(result.note);
  }
  const FittedFrame& last = sampler.latest_frame();
  const Vec3 size = last.walls.size();
  Json summary{{"source", source},
               {"source_frames", frames},
               {"frames_analysed", analysed},
               {"clock", sampler.clock().unit()},
               {"measured_from", sampler.clock().at(first)},
               {"time", sampler.clock().at(last.number)},
               {"particles", last.particles.size()},
               {"dimensions", last.box.dimensions},
               {"box_size", std::vector(size.begin(), size.begin() + last.box.dimensions)},
               {"packing_fraction", packing_fraction_in(last, sampler.geometry())},
               {"analyses", names}};
  add_analysis_figures(figures_of(results), summary);
  summary["notes"] = notes;
  return summary;
}

std::string analysed_frames_text(const Json& summary) {
  std::string particles =
      particles_text(summary.at("particles").get<std::int64_t>(), summary.at("dimensions").get<std::int64_t>());
  if (const Json& fraction = summary.at("packing_fraction"); !fraction.is_null())
    particles += fmt::format(", packing fraction {:.6g}", fraction.get<double>());
  return report_line("source", summary.at("source").get<std::string>()) + report_line("particles", particles) +
         report_line(
             "analysed",
             fmt::format("{} of {}, from {} {:.10g} to {:.10g}", summary.at("frames_analysed").get<std::uint64_t>(),
                         counted(summary.at("source_frames").get<std::uint64_t>(), "frame"),
                         summary.at("clock").get<std::string>(), summary.at("measured_from").get<double>(),
                         summary.at("time").get<double>())) +
         report_line("analyses",
                     fmt::to_string(fmt::join(summary.at("analyses").get<std::vector<std::string>>(), ", ")));
}

}  // namespace carom
