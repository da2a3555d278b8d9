#include "text/duration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "text/ascii.h"
#include "text/number.h"

namespace takens {
namespace {

struct DurationUnit {
  int64_t ns;
  std::array<std::string_view, 5> names;  // The first is the one we write.
};

constexpr auto kDurationUnits = std::to_array<DurationUnit>({
    {kMeanMonthNs, {"mo", "month", "months"}},
    {7 * kDayNs, {"w", "week", "weeks"}},
    {kDayNs, {"d", "day", "days"}},
    {kHourNs, {"h", "hr", "hrs", "hour", "hours"}},
    {kMinuteNs, {"m", "min", "mins", "minute", "minutes"}},
    {kSecondNs, {"s", "sec", "secs", "second", "seconds"}},
    {kMillisecondNs, {"ms", "msec", "millisecond", "milliseconds"}},
    {kMicrosecondNs, {"us", "\u00b5s", "\u03bcs", "microsecond", "microseconds"}},
    {1, {"ns", "nanosecond", "nanoseconds"}},
});

}  // namespace

std::optional<int64_t> ParseDurationUnit(std::string_view name) {
  // A capital M means months to pandas and Grafana.
  if (name.empty() || name == "M") return std::nullopt;
  for (const DurationUnit& unit : kDurationUnits) {
    if (std::ranges::any_of(unit.names, [name](auto known) { return EqualIgnoringCase(known, name); }))
      return unit.ns;
  }
  return std::nullopt;
}

std::optional<int64_t> ParseDuration(std::string_view text) {
  const auto is_numeric = [](char c) { return IsDigit(c) || c == '.'; };
  text = Trim(text);
  if (text.empty()) return std::nullopt;
  int64_t total = 0;
  while (!text.empty()) {
    const std::string_view count = ConsumeWhile(text, is_numeric);
    const auto unit = ParseDurationUnit(Trim(ConsumeWhile(text, [&](char c) { return !is_numeric(c); })));
    const auto part = unit ? ParseScaled(count, *unit) : std::nullopt;
    if (!part || __builtin_add_overflow(total, *part, &total)) return std::nullopt;
  }
  return total;
}

std::string FormatDuration(int64_t duration_ns) {
  if (duration_ns == 0) return "0s";
  if (duration_ns % kMeanMonthNs == 0) return std::to_string(duration_ns / kMeanMonthNs) + "mo";
  std::string out = duration_ns < 0 ? "-" : "";
  uint64_t left = duration_ns < 0 ? -static_cast<uint64_t>(duration_ns) : duration_ns;
  for (const DurationUnit& unit : kDurationUnits) {
    const auto size = static_cast<uint64_t>(unit.ns);
    if (unit.ns > kDayNs || left < size) continue;
    const bool last = unit.ns <= kSecondNs;
    AppendNumber(out, static_cast<double>(last ? left : left - left % size) / static_cast<double>(size));
    out += unit.names[0];
    left = last ? 0 : left % size;
  }
  return out;
}

std::string FormatRoughDuration(int64_t duration_ns) {
  if (duration_ns % kMeanMonthNs == 0) return FormatDuration(duration_ns);
  const double size = std::abs(static_cast<double>(duration_ns));
  int64_t grain = size >= kDayNs ? kHourNs : size >= kHourNs ? kMinuteNs : kSecondNs;
  if (size < kMinuteNs) {
    grain = 1;
    while (size >= 1000 * static_cast<double>(grain)) grain *= 10;
  }
  const int64_t most = std::numeric_limits<int64_t>::max() / grain;
  const int64_t grains = std::llround(static_cast<double>(duration_ns) / static_cast<double>(grain));
  return FormatDuration(std::clamp(grains, -most, most) * grain);
}

}  // namespace takens
