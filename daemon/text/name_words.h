#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace takens {

// The words of a column's or a key's name, in lower case: split at punctuation and at the humps of camelCase.
std::vector<std::string> WordsOf(std::string_view name);

inline bool IsOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace takens
