#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace takens {

// The whole of `text`, but for white space around it, as a number with a decimal point: "+1.5" is one,
// "1,5" and "1.5kW" are not. "nan" and "inf" give those values, and so does a number too large for a double.
std::optional<double> ParseNumber(std::string_view text);

std::optional<int64_t> ParseInteger(std::string_view text);

// The number times `scale`, rounded. Plain decimals keep all their digits, which a double would not: a time
// in seconds has nineteen. Empty if the result does not fit.
std::optional<int64_t> ParseScaled(std::string_view text, int64_t scale);

// Whether `text` is empty or a usual word for "no reading", such as NA, null or #N/A, in any letter case.
bool MeansMissing(std::string_view text);

// Appends the fewest digits that read back as exactly `value`.
void AppendNumber(std::string& out, double value);

}  // namespace takens
