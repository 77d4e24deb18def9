#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "run/report.hpp"

// The viewer's page, and the data that it is given. page/types.d.ts describes that.
namespace carom::viewer {

/// What a page may hold of arrays. In base64 and with the scripts, it then stays under 25 MB.
inline constexpr std::size_t array_budget = 16'000'000;

std::string page_with(const Json& data);

/// These become typed arrays in the page.
Json packed(std::span<const double> numbers);
Json packed(std::span<const float> numbers);
Json packed(std::span<const std::uint16_t> numbers);
Json packed(std::span<const std::uint8_t> numbers);

/// Users' text, cut to at most about so many bytes.
std::string shortened(std::string_view text, std::size_t bytes);

/// With a comma between thousands.
std::string grouped(std::uint64_t number);

}  // namespace carom::viewer
