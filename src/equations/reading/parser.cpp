#include "equations/reading/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <system_error>
#include <utility>

#include "core/text.hpp"

namespace carom::equations {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_name_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// What people type or paste from other notations, and what to write instead.
constexpr auto slips =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"=<", "<="},
                                                                  {"=>", ">="},
                                                                  {"=", "== to compare"},
                                                                  {"&", "&&"},
                                                                  {"|", "||, or abs(x) for a size"},
                                                                  {"%", "mod(a, b)"},
                                                                  {"?", "if(condition, a, b)"},
                                                                  {"[", "round brackets"},
                                                                  {"{", "round brackets"},
                                                                  {"−", "the hyphen, -"},
                                                                  {"–", "the hyphen, -"},
                                                                  {"×", "*"},
                                                                  {"·", "*"},
                                                                  {"÷", "/"},
                                                                  {"≤", "<="},
                                                                  {"≥", ">="},
                                                                  {"≠", "!="},
                                                                  {"²", "^2"},
                                                                  {"³", "^3"},
                                                                  {"√", "sqrt(x)"},
                                                                  {"π", "pi"},
                                                                  {"\u00a0", "an ordinary space"},
                                                                  {"'", "a variable of its own for a derivative"}});

/// A parser by recursive descent. Each function reads one level of precedence, from the loosest to the tightest. Only
/// brackets, signs and powers recurse, so the limit on nesting also bounds the stack.
class Parser {
 public:
  Parser(std::string_view text, std::size_t& terms) : text_(text), terms_(terms) {}

  std::vector<Item> parse() {
    disjunction();
    if (skip_spaces() < text_.size()) refuse_here("an operator");
    return std::move(items_);
  }

 private:
  using Level = void (Parser::*)();
  struct Sign {
    std::string_view text;
    std::size_t offset;
  };

  std::size_t skip_spaces() { return at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  [[nodiscard]] std::string_view word() const {
    const std::string_view rest = text_.substr(at_);
    return rest.substr(0, std::ranges::find_if_not(rest, is_name_letter) - rest.begin());
  }

  /// Takes the first of the `signs` that stands here.
  std::optional<Sign> take(std::initializer_list<std::string_view> signs) {
    const std::size_t offset = skip_spaces();
    for (const std::string_view sign : signs) {
      if (is_name_letter(sign.front()) ? word() != sign : !text_.substr(at_).starts_with(sign)) continue;
      at_ += sign.size();
      return Sign{sign, offset};
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse_here(std::string_view expected) {
    const std::string_view rest = text_.substr(skip_spaces());
    if (rest.empty()) throw FormulaFault{at_, fmt::format("the formula ends where {} should follow", expected)};
    for (const auto& [slip, remedy] : slips) {
      if (rest.starts_with(slip) && !rest.starts_with("==") && !rest.starts_with("&&") && !rest.starts_with("||"))
        throw FormulaFault{at_, fmt::format("found {}; write {}", quote(slip), remedy)};
    }
    std::size_t length = std::max<std::size_t>(word().size(), 1);
    while (length < rest.size() && (static_cast<unsigned char>(rest[length]) & 0xc0U) == 0x80U) ++length;
    std::string_view hint;
    if (!word().empty() || rest.front() == '(') hint = "; write * for a product";
    if (rest.front() == ',' && rest.size() > 1 && is_digit(rest[1])) hint = "; write a decimal point, as in 0.5";
    if (static_cast<unsigned char>(rest.front()) >= 0x80U) hint = "; names have Latin letters, digits and underscores";
    throw FormulaFault{at_,
                       fmt::format("found {} where {} should be{}", quote(rest.substr(0, length)), expected, hint)};
  }

  void add_call(std::string_view name, std::size_t arguments, std::size_t offset) {
    items_.push_back({.kind = Item::Kind::call, .name = std::string(name), .arguments = arguments, .offset = offset});
  }

  void count_terms(std::size_t count, std::size_t offset) {
    terms_ += count;
    if (terms_ <= most_terms) return;
    throw FormulaFault{offset, fmt::format("the model has over {0} terms; the limit is {0}", most_terms)};
  }

  void nested(Level level, std::size_t offset) {
    if (++depth_ > most_nesting)
      throw FormulaFault{offset, fmt::format("the formula is nested over {0} deep; the limit is {0}", most_nesting)};
    (this->*level)();
    --depth_;
  }

  void disjunction() {
    conjunction();
    while (const auto sign = take({"||", "or"})) {
      conjunction();
      add_call("||", 2, sign->offset);
    }
  }

  void conjunction() {
    negation();
    while (const auto sign = take({"&&", "and"})) {
      negation();
      add_call("&&", 2, sign->offset);
    }
  }

  void negation() {
    if (const auto sign = take({"!", "not"})) {
      nested(&Parser::negation, sign->offset);
      add_call("!", 1, sign->offset);
    } else {
      comparison();
    }
  }

  /// As on paper, a < b < c means a < b && b < c.
  void comparison() {
    sum();
    std::vector<Item> middle;
    while (const auto sign = take({"<=", ">=", "==", "!=", "<", ">"})) {
      const bool is_chained = !middle.empty();
      count_terms(middle.size(), sign->offset);
      items_.insert(items_.end(), middle.begin(), middle.end());
      const auto begin = std::ssize(items_);
      sum();
      middle.assign(items_.begin() + begin, items_.end());
      add_call(sign->text, 2, sign->offset);
      if (is_chained) add_call("&&", 2, sign->offset);
    }
  }

  void sum() {
    product();
    while (const auto sign = take({"+", "-"})) {
      product();
      add_call(sign->text, 2, sign->offset);
    }
  }

  void product() {
    signed_power();
    while (const auto sign = take({"*", "/"})) {
      signed_power();
      add_call(sign->text, 2, sign->offset);
    }
  }

  /// -x^2 is -(x^2), and a^b^c is a^(b^c).
  void signed_power() {
    if (const auto sign = take({"-", "+"})) {
      nested(&Parser::signed_power, sign->offset);
      if (sign->text == "-") add_call("-", 1, sign->offset);
      return;
    }
    operand();
    if (const auto sign = take({"^", "**"})) {
      nested(&Parser::signed_power, sign->offset);
      add_call("^", 2, sign->offset);
    }
  }

  void close_bracket(std::size_t opening) {
    if (take({")"})) return;
    if (at_ == text_.size()) throw FormulaFault{opening, "this bracket is never closed; add a )"};
    refuse_here("an operator or )");
  }

  void operand() {
    if (const auto bracket = take({"("})) {
      nested(&Parser::disjunction, bracket->offset);
      close_bracket(bracket->offset);
      return;
    }
    const std::size_t offset = at_;
    const std::string_view name = word();
    if (name.empty() && !text_.substr(at_).starts_with('.')) refuse_here("a number, a name or (");
    count_terms(1, offset);
    if (name.empty() || is_digit(name.front())) {
      number();
      return;
    }
    at_ += name.size();
    const auto bracket = take({"("});
    if (!bracket) {
      items_.push_back({.kind = Item::Kind::name, .name = std::string(name), .offset = offset});
      return;
    }
    std::size_t arguments = 0;
    if (!take({")"})) {
      for (; arguments == 0 || take({","}); ++arguments) nested(&Parser::disjunction, bracket->offset);
      close_bracket(bracket->offset);
    }
    add_call(name, arguments, offset);
  }

  void number() {
    Item item{.offset = at_};
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), item.number);
    if (error == std::errc::result_out_of_range) throw FormulaFault{at_, "this number is beyond double precision"};
    if (error != std::errc()) refuse_here("a number, a name or (");
    at_ = static_cast<std::size_t>(end - text_.data());
    items_.push_back(item);
  }

  std::string_view text_;
  std::size_t& terms_;
  std::size_t at_ = 0;
  int depth_ = 0;
  std::vector<Item> items_;
};

}  // namespace

std::vector<Item> parse_formula(std::string_view text, std::size_t& terms) { return Parser(text, terms).parse(); }

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_name_letter);
}

}  // namespace carom::equations
