#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "carom/core/error.hpp"
#include "results/ensemble/sweep_record.hpp"
#include "results/hdf5/hdf5.hpp"
#include "results/output_file.hpp"
#include "results/particles/segment_merge.hpp"
#include "run/kinds_of_run.hpp"
#include "run/output_request.hpp"
#include "run/report.hpp"
#include "scenario/resumption.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom {
namespace {

namespace fs = std::filesystem;

const Shard& shard_of(const RunPart& part) { return std::get<EnsembleContents>(part.contents.details).shard; }

Report merge_particle_run(const std::vector<RunPart>& parts, std::span<const fs::path> named,
                          const RunOptions& options) {
  std::vector<fs::path> inputs(parts.size());
  std::ranges::transform(parts, inputs.begin(), &RunPart::path);
  for (const fs::path& path : named) {
    std::error_code error;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(path, input, error); }))
      continue;
    throw InputError(fmt::format("{} is no part of the run {}; name that result alone, and its segments are found",
                                 path.string(), inputs.front().string()));
  }
  if (parts.front().contents.first_rows.frames > 0) {
    throw InputError(
        fmt::format("{} is a later segment; name the result, which lies beside its folder", inputs.front().string()));
  }
  OutputFile output(output_request(options), "merged", ".h5md");
  output.check_room(size_of(parts), inputs);
  output.claim();
  try {
    merge_segments(parts, output.temporary_path());
  } catch (const hdf5::SystemError& error) {
    throw RunError(fmt::format("cannot merge into {}: {}", output.path().string(), error.what()));
  } catch (const hdf5::Error& error) {
    throw InputError(fmt::format("{} is damaged: {}", inputs.front().string(), error.what()));
  }
  output.publish();
  const Report merged = info(output.path());
  Json json{{"output", output.path().string()}};
  json.update(Json::parse(merged.json));
  return {to_text(json), merged.text};
}

/// Sorts the shards by their index. Throws InputError if one is repeated or missing.
std::vector<RunPart> in_order_and_whole(std::vector<RunPart> shards) {
  const auto index_of = [](const RunPart& part) { return shard_of(part).index; };
  std::ranges::stable_sort(shards, {}, index_of);
  const std::uint64_t count = shard_of(shards.front()).count;
  if (const auto twin = std::ranges::adjacent_find(shards, {}, index_of); twin != shards.end()) {
    throw InputError(fmt::format("shard {}/{} is repeated, in {} and {}; name it once", index_of(*twin), count,
                                 twin->path.string(), std::next(twin)->path.string()));
  }
  std::vector<std::uint64_t> missing;
  for (std::uint64_t index = 0; index < count && missing.size() < 20; ++index) {
    if (!std::ranges::binary_search(shards, index, {}, index_of)) missing.push_back(index);
  }
  if (missing.empty()) return shards;
  throw InputError(fmt::format("{} of the {} shards {} missing: {}{}; name them too, or run them",
                               count - shards.size(), count, missing.size() == 1 ? "is" : "are",
                               fmt::join(missing, ", "), missing.size() < count - shards.size() ? " and more" : ""));
}

/// Returns the shards in their order. Throws InputError if one is missing, repeated, incomplete or of another ensemble.
std::vector<RunPart> read_shards(std::span<const fs::path> results) {
  std::vector<RunPart> shards;
  Value scenario;
  std::vector<std::uint64_t> seed_points;
  for (const fs::path& path : results) {
    const std::string name = path.string();
    const RunPart& shard = shards.emplace_back(shown_part(read_run_parts(path)));
    const std::string first = results.front().string();
    if (!std::holds_alternative<EnsembleContents>(shard.contents.details)) {
      throw InputError(fmt::format("{} is a particle run, and no shard of {}; leave it out", name, first));
    }
    const Value own = parse_toml(shard.contents.config, name);
    const std::vector<std::uint64_t> own_seed_points = read_sweep_record(shard.path).history.seed_points;
    if (shards.size() == 1) {
      scenario = own;
      seed_points = own_seed_points;
    }
    std::string difference = first_difference(own, scenario);
    if (difference.empty() && own_seed_points != seed_points)
      difference = "it has grown in other steps, which gave its members other seeds";
    if (shard.contents.input_hash != shards.front().contents.input_hash)
      difference = "its table of members or its start file held other values";
    if (shard.contents.defaults() != shards.front().contents.defaults())
      difference = "it was begun by a Carom with other defaults";
    if (const std::uint64_t count = shard_of(shards.front()).count;
        difference.empty() && shard_of(shard).count != count) {
      difference = fmt::format("it is one of {} shards, and not of {}", shard_of(shard).count, count);
    }
    if (!difference.empty())
      throw InputError(fmt::format("{} is of another ensemble than {}: {}; leave it out", name, first, difference));
    if (!shard.contents.complete) {
      throw InputError(fmt::format("{} is incomplete, with {} of {} members; finish it with --resume", name,
                                   shard.contents.committed, shard.contents.planned));
    }
  }
  return in_order_and_whole(std::move(shards));
}

}  // namespace

Report merge(std::span<const fs::path> results, const RunOptions& options) {
  if (results.empty()) throw InputError("there is nothing to merge; name a result, or an ensemble's shards");
  const RunOptions plain{.output = options.output, .force = options.force, .on_progress = options.on_progress};
  if (const std::vector<RunPart> parts = read_run_parts(results.front()); is_particle_run(parts)) {
    return merge_particle_run(parts, results, plain);
  }
  const std::vector<RunPart> shards = read_shards(results);
  const RunPart& first = shards.front();
  return merge_members(
      {"merged", std::nullopt, parse_toml(first.contents.config, first.path.string()), {}, first.contents.defaults()},
      shards, plain);
}

}  // namespace carom
