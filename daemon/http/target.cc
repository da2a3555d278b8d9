#include "http/target.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "text/ascii.h"

namespace takens {

std::optional<std::string> PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = text[i];
    if (byte == '%') {
      const std::string_view digits = text.substr(i + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
        return std::nullopt;
      i += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

std::optional<std::vector<std::string>> QueryPairs(std::string_view query) {
  std::vector<std::string> pairs;
  for (; !query.empty(); Consume(query, "&")) {
    std::string pair(ConsumeWhile(query, [](char c) { return c != '&'; }));
    std::ranges::replace(pair, '+', ' ');
    std::optional<std::string> decoded = PercentDecoded(pair);
    if (!decoded) return std::nullopt;
    if (!decoded->empty()) pairs.push_back(*std::move(decoded));
  }
  return pairs;
}

std::optional<std::string> QueryValue(std::string_view query, std::string_view key) {
  for (std::string_view pair : QueryPairs(query).value_or(std::vector<std::string>())) {
    if (Consume(pair, key) && Consume(pair, "=")) return std::string(pair);
  }
  return std::nullopt;
}

}  // namespace takens
