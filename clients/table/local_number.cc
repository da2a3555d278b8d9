#include "table/local_number.h"

#include <algorithm>
#include <string>

#include "text/ascii.h"
#include "text/number.h"

namespace takens {
namespace {

bool CanLeadGroups(std::string_view digits) {
  return !digits.empty() && digits.size() <= 3 && digits.front() != '0';
}

std::string_view ConsumeSignCharacters(std::string_view& text) {
  return ConsumeWhile(text, [](char c) { return !IsDigit(c) && c != '.' && c != ','; });
}

// Reads a number that has at most one mark, given with that mark as a point.
std::optional<LocalNumber> ParseUngrouped(std::string_view text, char mark) {
  const std::optional<double> value = ParseNumber(text);
  if (!value) return std::nullopt;
  ConsumeSignCharacters(text);
  const std::string_view whole = ConsumeWhile(text, IsDigit);
  if (!Consume(text, ".")) return LocalNumber{*value};
  return LocalNumber{*value, mark,
                     CanLeadGroups(whole) && text.size() == 3 && std::ranges::all_of(text, IsDigit)};
}

std::optional<LocalNumber> ParseGrouped(std::string_view text) {
  std::string plain(ConsumeSignCharacters(text));
  const std::string_view lead = ConsumeWhile(text, IsDigit);
  if (!CanLeadGroups(lead)) return std::nullopt;
  plain += lead;
  for (const std::string_view gap : {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f"}) {
    if (!text.starts_with(gap)) continue;
    while (Consume(text, gap)) {
      const std::string_view group = ConsumeWhile(text, IsDigit);
      if (group.size() != 3) return std::nullopt;
      plain += group;
    }
    char mark = gap == "," || gap == "." ? OtherDecimalMark(gap.front()) : '\0';
    if (!text.empty()) {
      mark = text.front();
      if (mark != '.' && mark != ',') return std::nullopt;
      plain.append(".").append(text.substr(1));
    }
    if (const std::optional<double> value = ParseNumber(plain)) return LocalNumber{*value, mark};
    break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<LocalNumber> ParseLocalNumber(std::string_view text) {
  if (const auto number = ParseUngrouped(text, '.')) return number;
  if (const size_t comma = text.find(','); comma != std::string_view::npos && !text.ends_with(',')) {
    if (const auto number = ParseUngrouped(std::string(text).replace(comma, 1, "."), ',')) return number;
  }
  return ParseGrouped(text);
}

}  // namespace takens
