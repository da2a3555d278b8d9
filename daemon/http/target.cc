#include "http/target.h"

#include <boost/url/pct_string_view.hpp>
#include <ranges>

#include "text/ascii.h"

namespace takens {

std::optional<std::string> PercentDecoded(std::string_view text, bool plus_is_space) {
  const auto encoded = boost::urls::make_pct_string_view(text);
  return encoded ? std::optional(encoded->decode({plus_is_space})) : std::nullopt;
}

// Not parse_query, which refuses the brackets of a pattern and the unescaped UTF-8 that curl sends.
std::optional<std::vector<std::string>> QueryPairs(std::string_view query) {
  std::vector<std::string> pairs;
  for (const auto part : std::views::split(query, '&')) {
    std::optional<std::string> pair = PercentDecoded({part.begin(), part.end()}, /*plus_is_space=*/true);
    if (!pair) return std::nullopt;
    if (!pair->empty()) pairs.push_back(*std::move(pair));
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
