#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "carom/run/run.hpp"

namespace carom {

using Json = nlohmann::ordered_json;

/// On one line. A file name that is not UTF-8 gets replacement characters.
inline std::string to_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// One row of a report for people.
inline std::string report_line(std::string_view label, std::string_view value) {
  constexpr std::size_t label_width = 18;
  std::string line(label);
  line.resize(std::max(label_width, line.size() + 1), ' ');
  return line.append(value).append("\n");
}

}  // namespace carom
