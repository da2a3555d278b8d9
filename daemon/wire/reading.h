#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "text/calendar.h"
#include "text/duration.h"
#include "text/number.h"
#include "text/time_zone.h"
#include "text/timestamp.h"
#include "wire/decoded_batch.h"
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

  std::optional<PayloadTime> operator()(std::string_view text) const {
    const std::optional<int64_t> whole = ParseInteger(text);  // Much the quicker, and the usual case.
    if (const std::optional<double> count = whole ? static_cast<double>(*whole) : ParseNumber(text)) {
      const int64_t unit_ns = unit_ns_.value_or(GuessEpochUnit(*count));
      const std::optional<int64_t> time_ns = ParseScaled(text, unit_ns);
      if (!time_ns) return std::nullopt;
      return PayloadTime{*time_ns,
                         !unit_ns_ && unit_ns == kSecondNs ? TimeBasis::kAssumedSeconds : TimeBasis::kUnix};
    }
    const std::optional<ClockReading> reading = ParseDate(text);
    if (!reading) return std::nullopt;
    if (reading->has_offset) return PayloadTime{reading->ns};
    return zone_.is_fixed_offset() ? PayloadTime{zone_.Resolve(reading->ns).earlier_ns}
                                   : PayloadTime{reading->ns, TimeBasis::kLocalClock};
  }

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
