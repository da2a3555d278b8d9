#include "text/timestamp.h"

#include <chrono>
#include <cmath>

#include "text/calendar.h"
#include "text/duration.h"
#include "text/number.h"

namespace takens {
namespace {

void AppendPadded(std::string& out, int64_t value, int width, char after) {
  out.append(width + 1, after);
  for (auto digit = out.rbegin() + 1; width > 0; --width, value /= 10)
    *digit++ = static_cast<char>('0' + value % 10);
}

}  // namespace

int64_t GuessEpochUnit(double count) {
  int64_t unit_ns = kSecondNs;
  while (unit_ns > 1 && std::abs(count) * static_cast<double>(unit_ns) >= 9.18e18) unit_ns /= 1000;
  return unit_ns;
}

std::optional<int64_t> ParseTime(std::string_view text, std::optional<int64_t> unit_ns,
                                 const TimeZone& zone) {
  if (const std::optional<double> count = ParseNumber(text)) {
    return ParseScaled(text, unit_ns.value_or(GuessEpochUnit(*count)));
  }
  const std::optional<ClockReading> reading = ParseDate(text);
  if (!reading) return std::nullopt;
  return reading->has_offset ? reading->ns : zone.Resolve(reading->ns).earlier_ns;
}

std::optional<int64_t> EpochToTime(int64_t count, std::optional<int64_t> unit_ns) {
  int64_t time_ns = 0;
  if (__builtin_mul_overflow(count, unit_ns.value_or(GuessEpochUnit(static_cast<double>(count))), &time_ns))
    return std::nullopt;
  return time_ns;
}

std::optional<int64_t> EpochToTime(double count, std::optional<int64_t> unit_ns) {
  // Through its shortest digits, 1700000000.1 gives the time that the sender wrote, not one 95 ns off.
  std::string digits;
  AppendNumber(digits, count);
  return ParseScaled(digits, unit_ns.value_or(GuessEpochUnit(count)));
}

std::string FormatTime(int64_t time_ns) {
  std::string out;
  AppendTime(out, time_ns);
  return out;
}

// cctz::format takes ten times as long, and a backtest writes a time on each of millions of rows.
void AppendTime(std::string& out, int64_t time_ns) {
  const int64_t of_day_ns = (time_ns % kDayNs + kDayNs) % kDayNs;
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::floor<std::chrono::days>(std::chrono::nanoseconds(time_ns))));
  int64_t fraction = of_day_ns % kSecondNs;
  int decimals = 9;
  for (; decimals > 0 && fraction % 1000 == 0; decimals -= 3) fraction /= 1000;
  AppendPadded(out, static_cast<int>(date.year()), 4, '-');
  AppendPadded(out, static_cast<unsigned>(date.month()), 2, '-');
  AppendPadded(out, static_cast<unsigned>(date.day()), 2, 'T');
  AppendPadded(out, of_day_ns / kHourNs, 2, ':');
  AppendPadded(out, of_day_ns / kMinuteNs % 60, 2, ':');
  AppendPadded(out, of_day_ns / kSecondNs % 60, 2, decimals > 0 ? '.' : 'Z');
  if (decimals > 0) AppendPadded(out, fraction, decimals, 'Z');
}

}  // namespace takens
