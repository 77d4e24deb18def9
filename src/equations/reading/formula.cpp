#include "equations/reading/formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "carom/core/error.hpp"
#include "core/text.hpp"
#include "hybrid/compiled_model.hpp"
#include "scenario/schema/toml_reader.hpp"

namespace carom::equations {
namespace {

/// The words that mean something in every formula, or in every result of a typed model.
constexpr std::array reserved_words{"t", "pi", "true", "false", "and", "or", "not", "mode"};

/// The part of a formula around a fault. It helps most where the scenario came from Python, and so has no lines.
std::string excerpt(std::string_view text, std::size_t offset) {
  std::size_t begin = offset > 30 && text.size() > 60 ? offset - 30 : 0;
  while (begin > 0 && (static_cast<unsigned char>(text[begin]) & 0xc0U) == 0x80U) --begin;
  std::string shown = (begin > 0 ? "..." : "") + std::string(text.substr(begin, 100));
  std::ranges::replace_if(shown, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
  return quote(shown);
}

}  // namespace

void refuse_value(const Setting& setting, std::string_view fault) {
  throw InputError(fmt::format("{}: {}: {}", place_in_text(setting.value().origin, 0), setting.path(), fault));
}

void check_name(const Setting& entry, std::string_view name) {
  if (!is_name(name) || name.size() > 100) {
    refuse_value(entry, fmt::format("{} cannot be a name; use up to 100 Latin letters, digits and underscores, and "
                                    "no digit first",
                                    quote(name)));
  }
  if (std::ranges::count(reserved_words, name) > 0 || std::ranges::count(hybrid::taken_names, name) > 0)
    refuse_value(entry, fmt::format("the name {} is Carom's own; choose another", name));
}

std::string advice_for(std::string_view word, const std::vector<std::string>& names, std::string_view things) {
  if (const auto nearest = nearest_word(word, names)) return fmt::format("did you mean {}?", *nearest);
  // The names in equations are often too short for nearest_word(), which allows one slip in three letters.
  const auto differs_by_a_letter = [&](const std::string& name) {
    const bool is_longer = name.size() == word.size() + 1 && name.find(word) != std::string::npos;
    return is_longer || (name.size() + 1 == word.size() && word.find(name) != std::string_view::npos);
  };
  if (names.empty()) return fmt::format("the model has no {}", things);
  const auto near = std::ranges::find_if(names, differs_by_a_letter);
  constexpr std::size_t most_listed = 40;
  return fmt::format("{}the {} are {}{}", near == names.end() ? "" : fmt::format("did you mean {}? Otherwise, ", *near),
                     things, fmt::join(std::span(names).first(std::min(names.size(), most_listed)), ", "),
                     names.size() > most_listed ? " and more" : "");
}

Formula::Formula(Setting setting, std::size_t& terms) : setting_(std::move(setting)) {
  const Value& value = setting_.value();
  if (value.as<std::string>() == nullptr && !std::isfinite(value.number().value_or(NAN)))
    setting_.refuse("use a finite number, or a formula in quotes");
  try {
    items_ = parse_formula(value.number() ? to_inline_toml(value) : setting_.text(), terms);
  } catch (const FormulaFault& fault) {
    refuse(fault.offset, fault.message);
  }
}

void Formula::refuse(std::size_t offset, std::string_view fault) const {
  if (setting_.value().number()) refuse_value(setting_, fault);
  throw InputError(fmt::format("{}: {} = {}: {}", place_in_text(setting_.value().origin, offset), setting_.path(),
                               excerpt(setting_.text(), offset), fault));
}

}  // namespace carom::equations
