#pragma once

#include <algorithm>
#include <string_view>

namespace takens {

// Character tests that, unlike <cctype>, ignore the locale and accept any byte.
constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char ToLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool IsLetter(char c) { return ToLower(c) >= 'a' && ToLower(c) <= 'z'; }

constexpr bool EqualIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ToLower, ToLower);
}

constexpr bool IsOneAsciiWord(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; });
}

// Removes `prefix` from the front of `text`, if it is there.
constexpr bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Removes and returns the leading characters that pass `test`.
constexpr std::string_view ConsumeWhile(std::string_view& text, auto test) {
  size_t size = 0;
  while (size < text.size() && test(text[size])) ++size;
  const std::string_view run = text.substr(0, size);
  text.remove_prefix(size);
  return run;
}

// Strips white space, and the no-break spaces that spreadsheets and web pages leave.
constexpr std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  do {
    ConsumeWhile(text, IsSpace);
  } while (Consume(text, kNoBreakSpace));
  while (!text.empty() && (IsSpace(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(IsSpace(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

}  // namespace takens
