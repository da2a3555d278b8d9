#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/setting.h"
#include "text/number.h"
#include "text/time_zone.h"

// The types that a setting's words can have. Each function throws ConfigError, saying what it expected.
namespace takens {

[[noreturn]] void RefuseWord(std::string_view word, std::string_view expected);

bool ToBool(const std::string& word);
double ToNumber(const std::string& word);       // Finite.
int64_t ToDurationNs(const std::string& word);  // Positive.
int64_t ToDurationWithin(const std::string& word, int64_t least_ns, int64_t most_ns);
TimeZone ToZone(const std::string& word);
Words ToNonEmpty(const Words& words, std::string_view expected);
size_t ToChoiceIndex(const std::string& word, std::initializer_list<std::string_view> choices);
int ToCount(const std::string& word, int least, int most);

template <class Integer>
Integer ToInteger(const std::string& word) {
  const std::optional<int64_t> value = ParseInteger(word);
  if (!value) RefuseWord(word, "a whole number");
  if (!std::in_range<Integer>(*value)) RefuseWord(word, *value < 0 ? "a larger number" : "a smaller number");
  return static_cast<Integer>(*value);
}

// `choices` names the enumerators in order.
template <class Enum>
Enum ToChoice(const std::string& word, std::initializer_list<std::string_view> choices) {
  return static_cast<Enum>(ToChoiceIndex(word, choices));
}

// "auto" and "none" unset a value, so that one stream can undo a setting made for all.
inline bool MeansUnset(std::string_view word) { return word == "auto" || word == "none"; }

template <class T>
std::optional<T> ToOptional(const std::string& word, T (*convert)(const std::string&)) {
  return MeansUnset(word) ? std::nullopt : std::optional<T>(convert(word));
}

template <class T>
std::vector<T> ToList(const Words& words, T (*convert)(const std::string&)) {
  std::vector<T> list;
  if (words.size() == 1 && MeansUnset(words[0])) return list;
  for (const std::string& word : words) list.push_back(convert(word));
  return list;
}

}  // namespace takens
