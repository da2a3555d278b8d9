#include "text/number.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "text/ascii.h"

namespace takens {
namespace {

// from_chars knows neither a plus sign nor the typographic minus. Returns whether the sign was negative.
bool ConsumeSign(std::string_view& text) {
  return !Consume(text, "+") && (Consume(text, "-") || Consume(text, "\u2212"));
}

}  // namespace

std::optional<double> ParseNumber(std::string_view text) {
  text = Trim(text);
  const bool negative = ConsumeSign(text);
  if (text.empty() || text.front() == '-') return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size()) return std::nullopt;
  // from_chars does not say whether the number was too large or too small.
  if (error == std::errc::result_out_of_range) value = std::strtod(std::string(text).c_str(), nullptr);
  return negative ? -value : value;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  text = Trim(text);
  const bool negative = ConsumeSign(text);
  if (text.empty() || text.front() == '-') return std::nullopt;
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return negative ? -value : value;
}

std::optional<int64_t> ParseScaled(std::string_view text, int64_t scale) {
  text = Trim(text);
  const std::optional<int64_t> integer = ParseInteger(text);
  const std::optional<double> number = integer ? static_cast<double>(*integer) : ParseNumber(text);
  if (!number || !(std::abs(*number) * static_cast<double>(scale) < 9.2e18)) return std::nullopt;
  if (integer) return *integer * scale;
  const bool negative = ConsumeSign(text);
  const std::string_view whole = ConsumeWhile(text, IsDigit);
  if (text.find_first_of("eE") != std::string_view::npos)
    return std::llround(*number * static_cast<double>(scale));
  const int64_t scaled = ParseInteger(whole).value_or(0) * scale +
                         std::llround(ParseNumber(text).value_or(0) * static_cast<double>(scale));
  return negative ? -scaled : scaled;
}

bool MeansMissing(std::string_view text) {
  static constexpr auto kWords = std::to_array<std::string_view>(
      {"",    "na",   "n/a",   "n.a.",  "nan",     "null",    "none",   "nil",   "missing", "unknown",
       "?",   ".",    "-",     "--",    "---",     "\u2013",  "\u2014", "\\n",   "<na>",    "unavailable",
       "nat", "#n/a", "#num!", "#ref!", "#div/0!", "#value!", "#name?", "#null!"});
  text = Trim(text);
  return std::ranges::any_of(kWords, [text](std::string_view word) { return EqualIgnoringCase(word, text); });
}

void AppendNumber(std::string& out, double value) {
  std::array<char, 32> digits;
  // Left to itself, to_chars writes 100000 as 1e+05.
  const bool plain = std::abs(value) >= 1e-4 && std::abs(value) < 1e15;
  const auto result = plain ? std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed)
                            : std::to_chars(digits.begin(), digits.end(), value);
  out.append(digits.data(), result.ptr);
}

}  // namespace takens
