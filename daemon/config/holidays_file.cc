#include "config/holidays_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "config/read_file.h"
#include "config/setting.h"
#include "series/times.h"
#include "text/ascii.h"
#include "text/calendar.h"
#include "text/duration.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr size_t kMostHolidays = 10'000;  // Each stream keeps a copy. It is centuries of them.
constexpr size_t kMostWordsOfLine = 16;   // That are searched for its date.
constexpr size_t kMostWordsOfDate = 4;    // As in "Wed 25 December 2024".

struct HolidayLine {
  size_t number = 0;
  std::string_view text;
};

// A date is ASCII, so UTF-16 needs only its zero bytes dropped.
std::string WithoutEncoding(std::string text) {
  for (const std::string_view mark : {"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}) {
    if (text.starts_with(mark)) text.erase(0, mark.size());
  }
  std::erase(text, '\0');
  for (size_t at = 0; (at = text.find("\xC2\xA0", at)) != std::string::npos;) text.replace(at, 2, " ");
  return text;
}

std::vector<HolidayLine> LinesWithContent(std::string_view text) {
  std::vector<HolidayLine> lines;
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = ConsumeWhile(text, [](char c) { return c != '\n' && c != '\r'; });
    Consume(text, "\r");
    Consume(text, "\n");
    const std::string_view content = Trim(line.substr(0, line.find('#')));
    if (content.find_first_not_of(",;\t\" ") != std::string_view::npos && !content.starts_with("sep="))
      lines.push_back({number, content});
  }
  return lines;
}

// The first run of words that is a date. A time of day is left out, so that no offset moves the date.
std::optional<int32_t> FindDate(std::string_view line, DateOrder order) {
  const auto parts = [](char c) { return std::string_view(" \t,;|\"'").find(c) != std::string_view::npos; };
  std::vector<std::string_view> words;
  while (ConsumeWhile(line, parts), !line.empty() && words.size() < kMostWordsOfLine) {
    std::string_view word = ConsumeWhile(line, [&](char c) { return !parts(c); });
    if (word.ends_with(':')) word.remove_suffix(1);
    if (word.find(':') != std::string_view::npos) word = word.substr(0, word.find('T'));
    words.push_back(word);
  }
  for (size_t first = 0; first < words.size(); ++first) {
    std::string text;
    for (size_t last = first; last < std::min(words.size(), first + kMostWordsOfDate); ++last) {
      text.append(last > first ? " " : "").append(words[last]);
      if (const auto date = ParseDate(text, order))
        return static_cast<int32_t>(FloorDivided(date->ns, kDayNs));
    }
  }
  return std::nullopt;
}

// Stops at the first line that has none.
std::vector<int32_t> DatesOf(const std::vector<HolidayLine>& lines, DateOrder order) {
  std::vector<int32_t> dates;
  for (const HolidayLine& line : lines) {
    const std::optional<int32_t> date = FindDate(line.text, order);
    if (!date) break;
    dates.push_back(*date);
  }
  return dates;
}

}  // namespace

std::vector<int32_t> ReadHolidaysFile(const std::filesystem::path& path) {
  const std::string text = WithoutEncoding(ReadSettingsFile(path, "the holidays file"));
  const std::string name = Printable(path.native());
  std::vector<HolidayLine> lines = LinesWithContent(text);
  if (lines.size() > kMostHolidays)
    throw ConfigError(fmt::format("{} has over {} dates", name, kMostHolidays));
  // A header may name a year, but a line with more digits than that is a date gone wrong.
  constexpr int kDigitsOfYear = 4;
  if (lines.size() > 1 && std::ranges::count_if(lines[0].text, IsDigit) <= kDigitsOfYear &&
      !FindDate(lines[0].text, DateOrder::kDayFirst) && !FindDate(lines[0].text, DateOrder::kMonthFirst))
    lines.erase(lines.begin());

  const std::vector<int32_t> day_first = DatesOf(lines, DateOrder::kDayFirst);
  const std::vector<int32_t> month_first = DatesOf(lines, DateOrder::kMonthFirst);
  std::vector<int32_t> dates = month_first.size() > day_first.size() ? month_first : day_first;
  const auto refuse = [&](const HolidayLine& line, std::string_view fault) {
    throw ConfigError(fmt::format("{}:{}: {} {}; write each as in 2024-12-25", name, line.number,
                                  Quoted(line.text), fault));
  };
  if (dates.size() < lines.size()) refuse(lines[dates.size()], "has no date");
  if (day_first.size() == month_first.size() && day_first != month_first)
    refuse(lines[std::ranges::mismatch(day_first, month_first).in1 - day_first.begin()],
           "may have the day or the month first");
  std::ranges::sort(dates);
  dates.erase(std::unique(dates.begin(), dates.end()), dates.end());
  return dates;
}

}  // namespace takens
