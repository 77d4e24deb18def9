#include "scenario/schema/toml_reader.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <vector>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "formats/text/typed_number.hpp"

namespace carom {
namespace {

constexpr int max_depth = 64;

[[noreturn]] void refuse_depth(const std::string& source, std::size_t line) {
  throw InputError(
      fmt::format("{}:{}: the scenario is nested over {} deep; the limit is {}", source, line, max_depth, max_depth));
}

/// Returns the offset just past the string or comment that begins at `at`.
std::size_t skip_literal(std::string_view text, std::size_t at) {
  if (text[at] == '#') return std::min(text.find('\n', at), text.size());
  const char mark = text[at];
  const std::string closing(text.substr(at, 3) == std::string(3, mark) ? 3 : 1, mark);
  for (at += closing.size(); at < text.size() && text.substr(at, closing.size()) != closing; ++at) {
    if (closing.size() == 1 && text[at] == '\n') return at;
    if (mark == '"' && text[at] == '\\') ++at;
  }
  return std::min(text.find_first_not_of(mark, std::min(at, text.size())), text.size());
}

/// Refuses deep nesting before the text is parsed. toml++ recurses and sets no limit on dotted keys, so a very long one
/// would overflow the stack.
void check_depth(std::string_view text, const std::string& source) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '#' || letter == '"' || letter == '\'') {
      at = skip_literal(text, at);
      continue;
    }
    if (letter == '[' || letter == '{') ++brackets;
    if (letter == ']' || letter == '}') brackets = std::max(brackets - 1, 0);
    if (letter == '.') ++dots;
    if (letter == ',' || letter == '=' || letter == '\n') dots = 0;
    if (brackets > max_depth || dots > max_depth) {
      refuse_depth(source, 1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, at), '\n')));
    }
    ++at;
  }
}

/// `file` has a document only if the source has lines.
Value convert(const toml::node& node, const Origin& file, int depth) {
  const toml::source_position begin = node.source().begin;
  if (depth > max_depth) refuse_depth(*file.source, begin.line);
  Value value{.data = false, .origin = {file.source, file.document ? begin.line : 0, begin.column}};
  if (const toml::table* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> written;
    for (const auto& [key, entry] : *table) written.emplace_back(&key, &entry);
    std::ranges::sort(written,
                      [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    auto& entries = value.data.emplace<Value::Table>();
    for (const auto& [key, entry] : written) {
      entries.push_back({std::string(key->str()), convert(*entry, file, depth + 1)});
    }
  } else if (const toml::array* array = node.as_array()) {
    auto& list = value.data.emplace<Value::List>();
    for (const toml::node& element : *array) list.push_back(convert(element, file, depth + 1));
  } else if (const auto* text = node.as_string()) {
    value.data = text->get();
    value.origin.document = file.document;
  } else if (const auto* integer = node.as_integer()) {
    value.data = integer->get();
  } else if (const auto* real = node.as_floating_point()) {
    value.data = real->get();
  } else if (const auto* flag = node.as_boolean()) {
    value.data = flag->get();
  } else {
    throw InputError(
        fmt::format("{}: found a date or a time of day; use a number, or text in quotes", value.origin.place()));
  }
  return value;
}

std::string_view line_of(std::string_view text, std::size_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

/// Walks through a document, and counts its lines and columns.
struct Cursor {
  std::string_view rest;
  std::uint32_t line = 1;
  std::uint32_t column = 1;

  [[nodiscard]] bool is_at_line_end() const { return rest.starts_with('\n') || rest.starts_with("\r\n"); }

  void skip(std::size_t letters) {
    for (; letters > 0 && !rest.empty(); --letters) {
      line += rest.front() == '\n' ? 1 : 0;
      column = rest.front() == '\n' ? 1 : column + 1;
      rest.remove_prefix(1);
      while (!rest.empty() && (static_cast<unsigned char>(rest.front()) & 0xc0U) == 0x80U) rest.remove_prefix(1);
    }
  }
};

}  // namespace

Value parse_toml(std::string_view text, const std::string& source) {
  if (text.size() > max_scenario_bytes) {
    throw InputError(fmt::format("{} is {}; the limit is {}", source, format_bytes(static_cast<double>(text.size())),
                                 format_bytes(max_scenario_bytes)));
  }
  check_depth(text, source);
  try {
    Value root = convert(
        toml::parse(text),
        {.source = std::make_shared<const std::string>(source), .document = std::make_shared<const std::string>(text)},
        0);
    root.origin.line = 0;
    return root;
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw InputError(fmt::format(
        R"({}:{}: cannot read {} as TOML ({}); write each key once, as in count = 100, radius = 0.5, name = "ball" or )"
        "size = [4, 3]",
        source, line, quote(trim(line_of(text, line))), error.description()));
  }
}

std::string place_in_text(const Origin& origin, std::size_t offset) {
  if (origin.line == 0) return origin.place();
  if (!origin.document) return fmt::format("{}:{}", origin.place(), origin.column);
  Cursor cursor{*origin.document};
  while (!cursor.rest.empty() && (cursor.line < origin.line || cursor.column < origin.column)) cursor.skip(1);
  const bool has_escapes = cursor.rest.starts_with('"');
  const bool is_long = cursor.rest.starts_with(R"(""")") || cursor.rest.starts_with("'''");
  cursor.skip(is_long ? 3 : 1);
  if (is_long && cursor.is_at_line_end()) cursor.skip(cursor.rest.find('\n') + 1);
  // A formula is ASCII up to its first fault, so each escape stands for one byte.
  for (std::size_t passed = 0; !cursor.rest.empty();) {
    const bool is_escape = has_escapes && cursor.rest.size() > 1 && cursor.rest.front() == '\\';
    if (is_escape && std::string_view(" \t\r\n").find(cursor.rest[1]) != std::string_view::npos) {
      cursor.skip(cursor.rest.find_first_not_of(" \t\r\n", 1));
      continue;
    }
    if (passed++ == offset) break;
    const std::size_t escape_length = cursor.rest.starts_with("\\u") ? 6 : 2;
    cursor.skip(is_escape || cursor.rest.starts_with("\r\n") ? escape_length : 1);
  }
  return fmt::format("{}:{}:{}", *origin.source, cursor.line, cursor.column);
}

Value parse_typed_value(std::string_view text, const std::string& source) {
  const auto shared_source = std::make_shared<const std::string>(source);
  const std::string document = fmt::format("value = {}", text);
  check_depth(document, source);
  try {
    const toml::table table = toml::parse(document);
    const toml::node& node = *table.get("value");
    if (table.size() == 1 && !node.is_date() && !node.is_time()) return convert(node, {shared_source}, 1);
  } catch (const toml::parse_error& error) {
    // A shell strips the quotes from boundary=["walls","periodic"].
    const std::string_view list = trim(text);
    if (list.starts_with('[') && list.ends_with(']') && list.find_first_of("[{\"'", 1) == std::string_view::npos) {
      Value::List elements;
      for (std::size_t first = 1, end = 0; first < list.size(); first = end + 1) {
        end = std::min(list.find(',', first), list.size() - 1);
        elements.push_back(parse_typed_value(trim(list.substr(first, end - first)), source));
      }
      return {elements, {shared_source}};
    }
    if (list.starts_with('[') || list.starts_with('{')) {
      throw InputError(fmt::format("{}: cannot read the value ({}); write it as in TOML", source, error.description()));
    }
  }
  // People type ".5" and "5.", which are not numbers in TOML.
  if (const auto number = parse_number(text, '.'); number && text.find(',') == std::string_view::npos) {
    return {*number, {shared_source}};
  }
  return {std::string(text), {shared_source}};
}

}  // namespace carom
