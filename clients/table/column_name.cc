#include "table/column_name.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "text/duration.h"
#include "text/name_words.h"

namespace takens {
namespace {

bool IsTimeWord(std::string_view word) {
  return IsOneOf(
      word, {"time", "times", "timestamp", "stamp", "date", "datetime", "epoch", "unix", "unixtime", "utc",
             "elapsed", "millis", "micros", "zeit", "zeitstempel", "datum", "fecha", "tiempo", "temps"});
}

}  // namespace

bool SameWords(std::string_view a, std::string_view b) {
  const auto letters = [](std::string_view name) {
    const std::vector<std::string> words = WordsOf(name);
    return std::accumulate(words.begin(), words.end(), std::string());
  };
  const std::string of_a = letters(a);
  return !of_a.empty() && of_a == letters(b);
}

std::string_view WithoutUnit(std::string_view name) { return name.substr(0, name.find_first_of("([,")); }

bool NamesTime(std::string_view name) {
  std::vector<std::string> words = WordsOf(name);
  if (words.size() > 1 && TimeUnitInName(name)) words.pop_back();
  return !words.empty() && std::ranges::all_of(words, IsTimeWord);
}

bool MentionsTime(std::string_view name) {
  const std::vector<std::string> words = WordsOf(name);
  // "T" and "Ts" may as well be temperatures.
  const bool short_form =
      !words.empty() && IsOneOf(words.front(), {"t", "ts"}) && (words.size() == 1 || TimeUnitInName(name));
  return short_form || NamesUptime(name) || std::ranges::any_of(words, IsTimeWord) ||
         (words.size() == 1 && words[0].size() > 1 && TimeUnitInName(name));
}

bool NamesLabel(std::string_view name) {
  const std::vector<std::string> words = WordsOf(name);
  return name == "#" || (!words.empty() &&
                         (IsOneOf(words.back(), {"id", "index", "idx", "record", "row", "rownames", "seq"}) ||
                          words.front() == "unnamed"));
}

bool NamesUptime(std::string_view name) {
  return std::ranges::any_of(WordsOf(name), [](auto& word) { return IsOneOf(word, {"uptime", "ticks"}); });
}

std::optional<int64_t> TimeUnitInName(std::string_view name) {
  const std::vector<std::string> words = WordsOf(name);
  if (words.empty()) return std::nullopt;
  if (words.back() == "millis") return kMillisecondNs;
  if (words.back() == "micros") return kMicrosecondNs;
  return ParseDurationUnit(words.back());
}

}  // namespace takens
