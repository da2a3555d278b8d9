#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "text/number.h"
#include "text/time_zone.h"
#include "text/timestamp.h"
#include "wire/payload_options.h"

// Values and times as the text and JSON formats spell them.
namespace takens {

inline constexpr double kNoReading = std::numeric_limits<double>::quiet_NaN();

inline std::optional<double> ParseReading(std::string_view text) {
  if (const std::optional<double> number = ParseNumber(text)) return number;
  return MeansMissing(text) ? std::optional(kNoReading) : std::nullopt;
}

class TimeParser {
 public:
  explicit TimeParser(const PayloadOptions& options)
      : unit_ns_(options.time_unit_ns), zone_(TimeZone::Load(options.timezone).value()) {}

  std::optional<int64_t> operator()(std::string_view text) const { return ParseTime(text, unit_ns_, zone_); }

 private:
  std::optional<int64_t> unit_ns_;
  TimeZone zone_;
};

// C programs often send a string's closing zero byte with it.
constexpr std::string_view WithoutTerminator(std::string_view text) {
  while (text.ends_with('\0')) text.remove_suffix(1);
  return text;
}

}  // namespace takens
