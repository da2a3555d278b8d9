#include "text/name_words.h"

#include "text/ascii.h"

namespace takens {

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

}  // namespace takens
