#include "table/column_name.h"

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <string>
#include <vector>

#include "text/ascii.h"
#include "text/duration.h"

namespace takens {
namespace {

// In lower case, split at punctuation and at the humps of camelCase.
std::vector<std::string> WordsOf(std::string_view name) {
  std::vector<std::string> words;
  bool in_word = false;
  bool after_small_letter = false;
  for (const char c : name) {
    const bool of_word = IsLetter(c) || IsDigit(c) || static_cast<unsigned char>(c) >= 0x80;
    if (of_word && (!in_word || (after_small_letter && ToLower(c) != c))) words.emplace_back();
    if (of_word) words.back() += ToLower(c);
    in_word = of_word;
    after_small_letter = IsLetter(c) && ToLower(c) == c;
  }
  return words;
}

bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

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
  return short_form || std::ranges::any_of(words, IsTimeWord) ||
         (words.size() == 1 && words[0].size() > 1 && TimeUnitInName(name));
}

bool NamesLabel(std::string_view name) {
  const std::vector<std::string> words = WordsOf(name);
  return name == "#" || (!words.empty() &&
                         (IsOneOf(words.back(), {"id", "index", "idx", "record", "row", "rownames", "seq"}) ||
                          words.front() == "unnamed"));
}

bool NamesSensor(std::string_view name) {
  std::vector<std::string> words = WordsOf(name);
  if (words.size() > 1 && IsOneOf(words.back(), {"id", "name"})) words.pop_back();
  return words.size() == 1 && IsOneOf(words[0], {"sensor", "device", "entity", "topic", "station", "channel",
                                                 "meter", "metric", "variable", "host", "node", "name"});
}

std::optional<int64_t> TimeUnitInName(std::string_view name) {
  const std::vector<std::string> words = WordsOf(name);
  if (words.empty()) return std::nullopt;
  if (words.back() == "millis") return kMillisecondNs;
  if (words.back() == "micros") return kMicrosecondNs;
  return ParseDurationUnit(words.back());
}

}  // namespace takens
