#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The parts of a request's target.

namespace takens {

// Empty if a % is not followed by two hexadecimal digits.
std::optional<std::string> PercentDecoded(std::string_view text, bool plus_is_space = false);

// The decoded parts of a query such as "a=1&b=2", in which + is a space. Absent if one is malformed.
std::optional<std::vector<std::string>> QueryPairs(std::string_view query);

// The first value of `key` among them.
std::optional<std::string> QueryValue(std::string_view query, std::string_view key);

}  // namespace takens
