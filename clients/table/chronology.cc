#include "table/chronology.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "text/duration.h"
#include "text/timestamp.h"

namespace takens {
namespace {

std::string FormatClock(int64_t clock_ns) {
  std::string text = FormatTime(clock_ns);
  text.pop_back();
  return text;
}

// Whether row `i` starts again from a clock's zero, with orderly rows on both sides.
bool RestartsClock(std::span<const int64_t> times_ns, size_t i) {
  constexpr size_t kOrderlyRows = 8;
  constexpr int64_t kYear2000Ns = 10957 * kDayNs;  // The zero of most real-time clock chips.
  if (times_ns[i] >= times_ns[i - 1] || i < kOrderlyRows || i + kOrderlyRows > times_ns.size()) return false;
  const auto restarts_from = [&](int64_t zero_ns) {
    const auto since = [&](size_t row) {
      return static_cast<double>(times_ns[row]) - static_cast<double>(zero_ns);
    };
    return since(i) > -kDayNs && since(i) < kDayNs && since(i) < since(i - 2) / 2 &&
           since(i + 1) < since(i - 2) / 2;
  };
  return (restarts_from(0) || restarts_from(kYear2000Ns)) &&
         std::ranges::is_sorted(times_ns.subspan(i - kOrderlyRows, kOrderlyRows)) &&
         std::ranges::is_sorted(times_ns.subspan(i, kOrderlyRows));
}

TimeZone::Moments MomentsOf(int64_t clock_ns, const TableOptions& options) {
  if (!options.zone && options.zone_required) {
    throw std::invalid_argument(
        fmt::format("times such as {} state no zone; give --timezone, for example UTC or Europe/Berlin",
                    FormatClock(clock_ns)));
  }
  if (!options.zone) return {clock_ns, clock_ns};
  const TimeZone::Moments moments = options.zone->Resolve(clock_ns);
  // A logger that stamps the end of each interval does write the very moment of the jump.
  if (moments.skipped && options.zone->Resolve(clock_ns - 1).skipped) {
    throw TableError(
        fmt::format("clocks in that --timezone skipped {}; if the logger ignores daylight saving, give its "
                    "fixed offset, as in --timezone +01:00",
                    FormatClock(clock_ns)));
  }
  return moments;
}

}  // namespace

bool IsNewestFirst(std::span<const ClockReading> readings) {
  int64_t balance = 0;
  for (size_t i = 1; i < readings.size(); ++i)
    balance += (readings[i].ns < readings[i - 1].ns) - (readings[i].ns > readings[i - 1].ns);
  return balance > 0;
}

int64_t ToUnixTime(ClockReading reading, const TableOptions& options, LocalClock& clock) {
  const int64_t time_ns = reading.has_offset ? reading.ns : clock.Choose(MomentsOf(reading.ns, options));
  clock.Follow(time_ns);
  return time_ns;
}

void SortByTime(Recording& series) {
  if (std::ranges::is_sorted(series.times_ns)) return;
  std::vector<std::pair<int64_t, double>> rows(series.values.size());
  size_t begin = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {series.times_ns[i], series.values[i]};
    if (i + 1 < rows.size() && !RestartsClock(series.times_ns, i + 1)) continue;
    std::ranges::stable_sort(std::span(rows).subspan(begin, i + 1 - begin), {},
                             &std::pair<int64_t, double>::first);
    begin = i + 1;
  }
  for (size_t i = 0; i < rows.size(); ++i) std::tie(series.times_ns[i], series.values[i]) = rows[i];
}

}  // namespace takens
