#include "text/calendar.h"

#include <cctz/time_zone.h>

#include <array>
#include <span>

#include "text/ascii.h"
#include "text/duration.h"

// One scanner covers the spellings that would take a hundred strftime formats, at a tenth of their cost.

namespace takens {
namespace {

constexpr int kFirstYear = 1679;  // The range of 64 bits of nanoseconds, with room for any offset.
constexpr int kLastYear = 2260;
constexpr auto kMonthNames =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto kWeekdayNames = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

struct Digits {
  int value = 0;
  int count = 0;
};

Digits ConsumeDigits(std::string_view& text, int most) {
  Digits digits;
  for (; digits.count < most && !text.empty() && IsDigit(text.front()); ++digits.count) {
    digits.value = 10 * digits.value + (text.front() - '0');
    text.remove_prefix(1);
  }
  return digits;
}

bool ConsumeOneOf(std::string_view& text, std::string_view characters) {
  if (text.empty() || std::ranges::find(characters, text.front()) == characters.end()) return false;
  text.remove_prefix(1);
  return true;
}

bool ConsumeWord(std::string_view& text, std::string_view word) {
  if (!EqualIgnoringCase(text.substr(0, word.size()), word)) return false;
  text.remove_prefix(word.size());
  return true;
}

void SkipSpaces(std::string_view& text) {
  while (ConsumeOneOf(text, " \t") || Consume(text, "\u00a0") || Consume(text, "\u202f")) {
  }
}

void SkipDateSeparator(std::string_view& text) {
  ConsumeOneOf(text, "-/.,");
  SkipSpaces(text);
}

// Takes a name, or at least its first three letters. Returns its place from 1, or 0.
int ConsumeName(std::string_view& text, std::span<const std::string_view> names) {
  std::string_view rest = text;
  const std::string_view word = ConsumeWhile(rest, IsLetter);
  for (size_t i = 0; word.size() >= 3 && i < names.size(); ++i) {
    if (!EqualIgnoringCase(names[i].substr(0, word.size()), word)) continue;
    text = rest;
    return static_cast<int>(i) + 1;
  }
  return 0;
}

std::optional<int64_t> MidnightNs(Digits year, Digits month, Digits day) {
  if (year.count == 2) year.value += year.value < 69 ? 2000 : 1900;  // As strptime does.
  if (year.value < kFirstYear || year.value > kLastYear || month.count > 2 || day.count > 2)
    return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(year.value), std::chrono::month(month.value),
                                         std::chrono::day(day.value)};
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDayNs;
}

std::optional<int64_t> ConsumeDay(std::string_view& text, DateOrder order) {
  std::array<Digits, 3> parts;
  int named = -1;  // The part that is a month's name.
  for (int i = 0; i < 3; ++i) {
    if (i > 0) SkipDateSeparator(text);
    parts[i] = ConsumeDigits(text, i == 0 ? 8 : 4);
    if (const int all = parts[i].value; parts[i].count == 8) {
      return MidnightNs({all / 10000, 4}, {all / 100 % 100, 2}, {all % 100, 2});
    }
    if (i == 1 && text.empty() && parts[0].count == 4 && parts[1].count == 2) {
      return MidnightNs(parts[0], parts[1], {1, 1});
    }
    if (parts[i].count > 0) continue;
    parts[i] = {ConsumeName(text, kMonthNames), 1};
    if (parts[i].value == 0 || named >= 0 || i == 2) return std::nullopt;
    named = i;
  }
  const auto [a, b, c] = parts;
  if (a.count == 4) return MidnightNs(a, b, c);
  if (named >= 0) order = named == 0 ? DateOrder::kMonthFirst : DateOrder::kDayFirst;
  if (order == DateOrder::kDayFirst) return MidnightNs(c, b, a);
  if (order == DateOrder::kMonthFirst) return MidnightNs(c, a, b);
  if (order == DateOrder::kYearFirst) return MidnightNs(a, b, c);
  return std::nullopt;
}

// Reads the time of day and the offset, which end the text.
std::optional<ClockReading> ParseClock(std::string_view text, int64_t midnight_ns) {
  Digits hour = ConsumeDigits(text, 2);
  const std::string_view mark = text.starts_with('.') ? "." : ":";
  Consume(text, mark);
  const Digits minute = ConsumeDigits(text, 2);
  if (minute.count > 0) Consume(text, mark);
  const Digits second = ConsumeDigits(text, 2);
  Digits fraction;
  if (second.count > 0 && text.size() > 1 && IsDigit(text[1]) && ConsumeOneOf(text, ".,")) {
    for (fraction = ConsumeDigits(text, 9); fraction.count < 9; ++fraction.count) fraction.value *= 10;
    ConsumeWhile(text, IsDigit);
  }
  SkipSpaces(text);
  if (!text.empty() && (ToLower(text.front()) == 'a' || ToLower(text.front()) == 'p')) {
    const bool afternoon = ConsumeWord(text, "pm") || ConsumeWord(text, "p.m.");
    if (hour.value > 12 || !(afternoon || ConsumeWord(text, "am") || ConsumeWord(text, "a.m.")))
      return std::nullopt;
    hour.value = hour.value % 12 + (afternoon ? 12 : 0);
    SkipSpaces(text);
  }
  const int64_t ns =
      hour.value * kHourNs + minute.value * kMinuteNs + second.value * kSecondNs + fraction.value;
  // Loggers close a day with 24:00, and a leap second is the 60th.
  if (hour.count == 0 || minute.value > 59 || second.value > 60 || (hour.value > 23 && ns != kDayNs))
    return std::nullopt;
  if (text.empty()) return ClockReading{midnight_ns + ns};
  const std::optional<int64_t> offset_ns = ParseUtcOffset(text);
  if (!offset_ns) return std::nullopt;
  return ClockReading{midnight_ns + ns - *offset_ns, true};
}

}  // namespace

std::optional<ClockReading> ParseDate(std::string_view text, DateOrder order) {
  text = Trim(text);
  if (ConsumeName(text, kWeekdayNames) > 0) {
    SkipDateSeparator(text);
    if (const auto reading = ParseDate(text, "%b %d %H:%M:%S %Y")) return reading;  // As ctime writes it.
  }
  const std::optional<int64_t> midnight_ns = ConsumeDay(text, order);
  if (!midnight_ns) return std::nullopt;
  if (text.empty()) return ClockReading{*midnight_ns};
  ConsumeOneOf(text, "Tt,_");
  SkipSpaces(text);
  return ParseClock(text, *midnight_ns);
}

std::optional<ClockReading> ParseDate(std::string_view text, const std::string& format) {
  cctz::time_point<cctz::seconds> whole;
  std::chrono::system_clock::time_point exact;
  const std::string input(Trim(text));
  // A second reading, in another zone, shows whether the text fixes its own offset.
  static const cctz::time_zone kOtherZone = cctz::fixed_time_zone(std::chrono::hours(1));
  if (!cctz::parse(format, input, kOtherZone, &whole)) return std::nullopt;
  const auto year = cctz::convert(whole, kOtherZone).year();
  if (year < kFirstYear || year > kLastYear || !cctz::parse(format, input, cctz::utc_time_zone(), &exact))
    return std::nullopt;
  return ClockReading{std::chrono::nanoseconds(exact.time_since_epoch()).count(),
                      std::chrono::floor<cctz::seconds>(exact) == whole};
}

std::optional<ClockReading> ParseTimeOfDay(std::string_view text) {
  if (text.find(':') == std::string_view::npos) return std::nullopt;
  return ParseClock(Trim(text), 0);
}

std::optional<int64_t> ParseUtcOffset(std::string_view text) {
  const bool named = ConsumeWord(text, "z") || ConsumeWord(text, "utc") || ConsumeWord(text, "gmt");
  if (named && text.empty()) return 0;
  const bool west = text.starts_with('-');
  if (!ConsumeOneOf(text, "+-")) return std::nullopt;
  const Digits hours = ConsumeDigits(text, 2);
  Consume(text, ":");
  const Digits minutes = ConsumeDigits(text, 2);
  if (!text.empty() || hours.count == 0 || hours.value > 18 || minutes.count == 1 || minutes.value > 59)
    return std::nullopt;
  return (west ? -1 : 1) * (hours.value * kHourNs + minutes.value * kMinuteNs);
}

}  // namespace takens
