#include "run/ensemble/ensemble_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "hybrid/compiled_model.hpp"

namespace carom {
namespace {

constexpr std::size_t failures_shown = 10;

Json value_json(const Quantity& quantity, double value) {
  if (quantity.kind == ValueKind::bits) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return quantity.name == "state_hash" ? Json(fmt::format("{:016x}", bits)) : Json(bits);
  }
  if (!std::isfinite(value)) return {};
  if (quantity.kind == ValueKind::label)
    return value < 0 ? Json() : Json(quantity.labels[static_cast<std::size_t>(value)]);
  return quantity.kind == ValueKind::integer && std::abs(value) < 0x1p63 ? Json(static_cast<std::int64_t>(value))
                                                                         : Json(value);
}

std::string values_text(const Json& values) {
  std::string text;
  for (const auto& [name, value] : values.items()) {
    if (value.is_null()) continue;
    const std::string shown = value.is_string() ? value.get<std::string>() : value.dump();
    text += report_line(name, value.is_number_float() ? fmt::format("{:.12g}", value.get<double>()) : shown);
  }
  return text;
}

}  // namespace

EnsembleSummary::EnsembleSummary(const MemberSource& source) : source_(source) {
  const std::vector<Column>& columns = source.layout.columns;
  const auto index_of = [&](const std::string& name) {
    return static_cast<std::size_t>(std::ranges::find(columns, name, &Column::name) - columns.begin());
  };
  for (const auto& [column, beside, meaning] : source.gaps) {
    if (index_of(column) < columns.size()) gaps_.push_back({meaning, index_of(column), index_of(beside)});
  }
  for (const MemberSource::Caveat& caveat : source.caveats) {
    CaveatWatch& watch = caveats_.emplace_back(CaveatWatch{&caveat});
    for (const std::string& name : caveat.columns) watch.columns.push_back(index_of(name));
  }
}

void EnsembleSummary::CaveatWatch::add(const MemberBlock& block) {
  std::vector<double> values(columns.size());
  for (std::size_t member = 0; member < block.status.size() && !has_applied; ++member) {
    std::ranges::transform(columns, values.begin(), [&](std::size_t column) { return block.columns[column][member]; });
    has_applied = block.status[member] == MemberStatus::done && caveat->applies(values);
  }
}

void EnsembleSummary::add(const MemberBlock& block, std::uint64_t hash) {
  hash_ += hash;
  failed_ += std::ssize(block.failures);
  for (const Failure& failure : block.failures) {
    if (first_failures_.size() == failures_shown) break;
    first_failures_.push_back({failure.member, failure.reason.substr(0, 500)});
  }
  for (GapCount& gap : gaps_) {
    for (std::size_t member = 0; member < block.status.size(); ++member) {
      if (std::isnan(block.columns[gap.column][member]) && !std::isnan(block.columns[gap.beside][member]))
        ++gap.members;
    }
  }
  for (CaveatWatch& watch : caveats_) watch.add(block);
  block_notes_.insert(block.notes.begin(), block.notes.end());
  if (source_.layout.members() > 1) return;
  only_ = {.event_times = block.event_times, .event_kinds = block.event_kinds};
  for (const std::vector<double>& column : block.columns) only_.columns.push_back({column.front()});
}

Json EnsembleSummary::json() const {
  Json json{{"members", source_.layout.members()},
            {"axes", axes_json(source_.layout)},
            {"failed", failed_},
            {"failures", Json::array()},
            {"notes", source_.notes},
            {"state_hash", fmt::format("{:016x}", hash_)}};
  for (const Failure& failure : first_failures_) {
    json["failures"].push_back({{"member", failure.member}, {"reason", failure.reason}});
  }
  for (const GapCount& gap : gaps_) {
    if (gap.members == 0) continue;
    json["notes"].push_back(
        fmt::format("{} of the {} members have {}", gap.members, source_.layout.members(), gap.meaning));
  }
  for (const CaveatWatch& watch : caveats_) {
    if (watch.has_applied) json["notes"].push_back(watch.caveat->note);
  }
  for (const std::string& note : block_notes_) json["notes"].push_back(note);
  if (source_.layout.members() == 1) add_only_member(json);
  return json;
}

void EnsembleSummary::add_only_member(Json& json) const {
  Json values = Json::object();
  for (std::size_t index = 0; index < only_.columns.size(); ++index) {
    const Column& column = source_.layout.columns[index];
    if (column.group.empty() && column.inner.empty())
      values[column.name] = value_json(column, only_.columns[index].front());
  }
  const auto take = [&](const std::string& name) {
    Json value = values.at(name);
    values.erase(name);
    return value;
  };
  Json counts = Json::object();
  Json first_times = Json::object();
  for (const std::string& kind : source_.event_kinds) {
    counts[kind] = take(hybrid::count_name(kind));
    first_times[kind] = take(hybrid::first_time_name(kind));
  }
  Json figures = Json::object();
  for (const std::string& name : source_.figures) figures[name] = take(name);
  json.update({{"final", values}, {"event_counts", counts}, {"first_event_times", first_times}, {"figures", figures}});
}

Json EnsembleSummary::events() const {
  Json events = Json::array();
  for (std::size_t event = 0; event < only_.event_times.size(); ++event) {
    events.push_back({{"t", only_.event_times[event]}, {"kind", source_.event_kinds[only_.event_kinds[event]]}});
  }
  return events;
}

Json axes_json(const EnsembleLayout& layout) {
  Json axes = Json::object();
  for (const Axis& axis : layout.axes) axes[axis.name] = axis.size;
  return axes;
}

std::string members_text(const Json& summary) {
  std::vector<std::string> axes;
  for (const auto& [name, size] : summary.at("axes").items()) axes.push_back(fmt::format("{} ({})", name, size.dump()));
  return fmt::format("{}{}{}", summary.at("members").dump(), axes.empty() ? "" : ": ", fmt::join(axes, " x "));
}

std::string ensemble_summary_text(const Json& summary) {
  std::string text;
  if (!summary.at("axes").empty()) text += report_line("members", members_text(summary));
  if (summary.contains("final")) {
    text += values_text(summary.at("final"));
    for (const auto& [kind, count] : summary.at("event_counts").items()) {
      if (count == 0 || summary.at("first_event_times").at(kind).is_null()) continue;
      text += report_line("  " + kind, fmt::format("{}, first at t = {:.10g}", count.dump(),
                                                   summary.at("first_event_times").at(kind).get<double>()));
    }
    text += values_text(summary.at("figures"));
  }
  if (summary.at("failed") != 0) text += report_line("failed", summary.at("failed").dump());
  for (const Json& failure : summary.at("failures")) {
    text += report_line("  member " + failure.at("member").dump(), failure.at("reason").get<std::string>());
  }
  return text + report_line("state hash", summary.at("state_hash").get<std::string>());
}

}  // namespace carom
