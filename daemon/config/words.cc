#include "config/words.h"

#include <fmt/format.h>

#include <cmath>

#include "text/ascii.h"
#include "text/duration.h"
#include "text/number.h"
#include "text/printable.h"

namespace takens {

void RefuseWord(std::string_view word, std::string_view expected) {
  throw ConfigError(fmt::format("expected {}, not {}", expected, Quoted(word)));
}

bool ToBool(const std::string& word) { return ToChoiceIndex(word, {"true", "false"}) == 0; }

double ToNumber(const std::string& word) {
  const std::optional<double> number = ParseNumber(word);
  if (!number || !std::isfinite(*number)) RefuseWord(word, "a number");
  return *number;
}

int64_t ToDurationNs(const std::string& word) {
  const std::optional<int64_t> duration_ns = ParseDuration(word);
  if (!duration_ns || *duration_ns <= 0) RefuseWord(word, "a duration above zero, such as 500ms, 10s or 6h");
  return *duration_ns;
}

int64_t ToDurationWithin(const std::string& word, int64_t least_ns, int64_t most_ns) {
  const int64_t duration_ns = ToDurationNs(word);
  if (duration_ns < least_ns || duration_ns > most_ns) {
    RefuseWord(word, fmt::format("from {} to {}", FormatDuration(least_ns), FormatDuration(most_ns)));
  }
  return duration_ns;
}

TimeZone ToZone(const std::string& word) {
  const std::optional<TimeZone> zone = TimeZone::Load(word);
  if (!zone) RefuseWord(word, "a time zone, such as Europe/Berlin or +02:00");
  return *zone;
}

Words ToNonEmpty(const Words& words, std::string_view expected) {
  if (std::ranges::count(words, "") > 0) RefuseWord("", expected);
  return words;
}

size_t ToChoiceIndex(const std::string& word, std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find_if(choices, [&](auto name) { return EqualIgnoringCase(word, name); });
  if (found == choices.end()) {
    RefuseWord(word, fmt::format("{} or {}", fmt::join(choices.begin(), choices.end() - 1, ", "),
                                 *(choices.end() - 1)));
  }
  return found - choices.begin();
}

int ToCount(const std::string& word, int least, int most) {
  const std::optional<int64_t> count = ParseInteger(word);
  if (!count || *count < least || *count > most) {
    RefuseWord(word, fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<int>(*count);
}

}  // namespace takens
