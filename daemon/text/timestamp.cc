#include "text/timestamp.h"

#include <chrono>
#include <cmath>

#include "text/calendar.h"
#include "text/duration.h"
#include "text/number.h"

namespace takens {
namespace {

// Writes the last Width digits of the value, and returns their end.
template <int Width>
char* WriteDigits(char* at, int64_t value) {
  auto rest = static_cast<uint32_t>(value);
  for (int i = Width; i-- > 0; rest /= 10) at[i] = static_cast<char>('0' + rest % 10);
  return at + Width;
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
  char text[] = "yyyy-mm-ddThh:mm:ss.nnnnnnnnn";
  char* end = WriteDigits<4>(text, static_cast<int>(date.year()));
  end = WriteDigits<2>(end + 1, static_cast<unsigned>(date.month()));
  end = WriteDigits<2>(end + 1, static_cast<unsigned>(date.day()));
  end = WriteDigits<2>(end + 1, of_day_ns / kHourNs);
  end = WriteDigits<2>(end + 1, of_day_ns / kMinuteNs % 60);
  end = WriteDigits<2>(end + 1, of_day_ns / kSecondNs % 60);
  if (int64_t fraction = of_day_ns % kSecondNs; fraction > 0) {
    for (end = WriteDigits<9>(end + 1, fraction); fraction % 1000 == 0; fraction /= 1000) end -= 3;
  }
  out.append(text, end).push_back('Z');
}

}  // namespace takens
