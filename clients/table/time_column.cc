#include "table/time_column.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "table/column_name.h"
#include "table/local_number.h"
#include "text/ascii.h"
#include "text/count_pace.h"
#include "text/duration.h"
#include "text/number.h"
#include "text/printable.h"
#include "text/timestamp.h"

namespace takens {
namespace {

constexpr int64_t kSpreadsheetEpochDays = 25569;  // 1 January 1970, as spreadsheets count days.

struct NamedOrder {
  std::string_view name;
  DateOrder order;
  std::string_view meaning;
};

constexpr auto kNamedOrders = std::to_array<NamedOrder>({{"dmy", DateOrder::kDayFirst, "day"},
                                                         {"mdy", DateOrder::kMonthFirst, "month"},
                                                         {"ymd", DateOrder::kYearFirst, "year"}});

std::optional<int64_t> ParseCount(std::string_view cell, int64_t unit_ns) {
  const size_t comma = cell.find(',');
  if (comma == std::string_view::npos) return ParseScaled(cell, unit_ns);
  return ParseScaled(std::string(cell).replace(comma, 1, "."), unit_ns);
}

int64_t NearestMultiple(int64_t value, int64_t grain) {
  return (value + (value < 0 ? -grain : grain) / 2) / grain * grain;
}

}  // namespace

TimeColumn::TimeColumn(const TableColumn& column, bool joined, const TableOptions& options)
    : format_(options.time_format) {
  const auto named = std::ranges::find(kNamedOrders, format_, &NamedOrder::name);
  if (format_.find('%') != std::string::npos) {
    style_ = Style::kFormat;
  } else if (named != kNamedOrders.end()) {
    candidates_ = {{named->order}};
  } else if (format_ == "excel") {
    style_ = Style::kSpreadsheet;
  } else if (const auto unit_ns = ParseDurationUnit(format_)) {
    style_ = Style::kEpoch;
    unit_ns_ = *unit_ns;
  } else if (!format_.empty()) {
    throw std::invalid_argument(
        fmt::format("--time-format {} is not a format such as '%d/%m/%Y %H:%M', an order (dmy, mdy, ymd), a "
                    "unit (s, ms, us, ns) or excel",
                    Quoted(format_)));
  } else if (column.kind == CellKind::kNumber && !joined) {
    GuessNumericStyle(column);
  } else if (column.kind == CellKind::kTimeOfDay && !joined) {
    style_ = Style::kTimeOfDay;
  } else if (column.examples.empty() || !ParseDate(column.examples[0])) {
    candidates_ = {{DateOrder::kDayFirst}, {DateOrder::kMonthFirst}, {DateOrder::kYearFirst}};
  }
}

void TimeColumn::GuessNumericStyle(const TableColumn& column) {
  const std::vector<std::string>& cells = column.examples;
  const std::string& typical = cells[cells.size() / 2];
  const double count = ParseLocalNumber(typical)->value;
  const auto unit_ns =
      TimeUnitInName(column.name) ? TimeUnitInName(column.name) : TimeUnitInName(column.unit);
  // Ten digits may be an epoch time that only happens to spell an hour, so they need more proof.
  const auto spells_date = [](auto& cell) {
    return std::ranges::all_of(cell, IsDigit) && cell < "21" && cell > "19" && ParseDate(cell);
  };
  if (!unit_ns && std::ranges::all_of(cells, spells_date) && (typical.size() != 10 || cells.size() > 24))
    return;

  const double first = ParseLocalNumber(cells[0])->value;
  if (!unit_ns && std::min(first, count) > 32874 && std::max(first, count) < 54789) {  // 1990 to 2049.
    throw TableError(fmt::format(
        "the time {} could be a spreadsheet's date or seconds; give --time-format excel or --time-format s",
        Quoted(cells[0])));
  }
  style_ = Style::kEpoch;
  unit_ns_ = unit_ns.value_or(GuessEpochUnit(count));
  seconds_assumed_ = !unit_ns && unit_ns_ == kSecondNs;
  is_uptime_ = NamesUptime(column.name);
}

void TimeColumn::CheckUnit(std::span<const ClockReading> readings) {
  constexpr size_t kCountsJudged = 256;  // Enough for a steady median.
  if (!seconds_assumed_) return;
  for (const ClockReading reading : readings.first(std::min(readings.size(), kCountsJudged))) {
    // No device counts fractions of a millisecond.
    seconds_assumed_ = seconds_assumed_ && reading.ns % kSecondNs == 0;
    const int64_t count = reading.ns / kSecondNs;
    if (counts_.empty() || counts_.back() != static_cast<double>(count))
      counts_.push_back(static_cast<double>(count));
  }
  if (!seconds_assumed_ || counts_.size() < 2) return;

  std::vector<double> steps;
  for (size_t i = 1; i < counts_.size(); ++i) steps.push_back(std::abs(counts_[i] - counts_[i - 1]));
  std::ranges::sort(steps);
  const double step = steps[(steps.size() - 1) / 2];
  if (is_uptime_ || JudgeCountPace(std::ranges::min(counts_), step) != CountPace::kSeconds) {
    throw TableError(
        fmt::format("times such as {}, about {} apart, could count seconds or a device's "
                    "milliseconds; give --time-format s, ms or us",
                    Quoted(example_), step));
  }
  seconds_assumed_ = false;
}

std::optional<ClockReading> TimeColumn::Parse(std::string_view cell, DateOrder order) {
  if (style_ == Style::kDate) return ParseDate(cell, order);
  if (style_ == Style::kFormat) return ParseDate(cell, format_);
  if (style_ == Style::kTimeOfDay) {
    std::optional<ClockReading> reading = ParseTimeOfDay(cell);
    if (!reading) return std::nullopt;
    // Midnight passes: take the day that brings it nearest to the time before.
    reading->ns += NearestMultiple(last_time_of_day_ns_.value_or(reading->ns) - reading->ns, kDayNs);
    if (std::abs(reading->ns) > 100000 * kDayNs) return std::nullopt;
    last_time_of_day_ns_ = reading->ns;
    return reading;
  }
  const std::optional<int64_t> ns = ParseCount(cell, style_ == Style::kEpoch ? unit_ns_ : kDayNs);
  if (!ns || (style_ == Style::kSpreadsheet && *ns < 0)) return std::nullopt;
  if (style_ == Style::kEpoch) return ClockReading{*ns, true};
  // A fraction of a day is inexact: with under nine decimals it cannot even hold milliseconds.
  const int64_t grain_ns =
      cell.size() >= std::string_view("45000.123456789").size() ? kMillisecondNs : kSecondNs;
  return ClockReading{NearestMultiple(*ns - kSpreadsheetEpochDays * kDayNs, grain_ns)};
}

void TimeColumn::Add(std::string_view cell) {
  std::array<std::optional<ClockReading>, kNamedOrders.size()> found;
  for (size_t i = 0; i < candidates_.size(); ++i) found[i] = Parse(cell, candidates_[i].order);
  if (std::ranges::none_of(found, &std::optional<ClockReading>::has_value)) {
    if (!format_.empty())
      throw TableError(
          fmt::format("the time {} does not fit --time-format {}", Quoted(cell), Quoted(format_)));
    if (!example_.empty())
      throw TableError(fmt::format("{} is not a time like {} above it", Quoted(cell), Quoted(example_)));
    throw TableError(fmt::format(
        "cannot read the time {}; describe it with --time-format, or give --time-column none", Quoted(cell)));
  }
  if (example_.empty()) example_ = cell;
  for (size_t i = candidates_.size(); i-- > 0;) {
    Candidate& candidate = candidates_[i];
    if (!found[i]) {
      candidates_.erase(candidates_.begin() + static_cast<ptrdiff_t>(i));
      continue;
    }
    if (candidates_.size() > 1 && !candidate.readings.empty()) {
      const int64_t last_ns = candidate.readings.back().ns;
      candidate.leaps += last_ns % kDayNs != found[i]->ns % kDayNs &&
                         std::abs(last_ns / kDayNs - found[i]->ns / kDayNs) > 360;
    }
    candidate.readings.push_back(*found[i]);
  }
}

std::vector<const TimeColumn::Candidate*> TimeColumn::Likeliest() const {
  const int fewest_leaps = std::ranges::min_element(candidates_, {}, &Candidate::leaps)->leaps;
  const size_t first_mark = example_.find_first_not_of("0123456789");
  const bool dotted = first_mark != std::string::npos && example_[first_mark] == '.';
  std::vector<const Candidate*> likeliest;
  for (const Candidate& candidate : candidates_) {
    if (candidate.leaps > fewest_leaps) continue;
    // No country puts the month first with dots, and orders that agree are no dispute.
    const bool redundant = !likeliest.empty() && ((dotted && candidate.order == DateOrder::kMonthFirst) ||
                                                  candidate.readings == likeliest[0]->readings);
    if (!redundant) likeliest.push_back(&candidate);
  }
  return likeliest;
}

bool TimeColumn::InDoubt() const { return Likeliest().size() > 1; }

std::vector<ClockReading> TimeColumn::Take() {
  const std::vector<const Candidate*> likeliest = Likeliest();
  if (likeliest.size() > 1) {
    std::vector<std::string> choices;
    for (const Candidate* candidate : likeliest) {
      const NamedOrder& named = *std::ranges::find(kNamedOrders, candidate->order, &NamedOrder::order);
      choices.push_back(fmt::format("--time-format {} if the {} is first", named.name, named.meaning));
    }
    throw TableError(fmt::format("dates such as {} are ambiguous; give {}", Quoted(example_),
                                 fmt::join(choices, ", or ")));
  }
  // Orders that have agreed so far stay in play: on a pipe, 01/01 is followed by 02/01 or by 01/02.
  Candidate& chosen = candidates_[likeliest[0] - candidates_.data()];
  for (Candidate& candidate : candidates_) {
    if (candidate.readings != chosen.readings) candidate.leaps = -1;
  }
  std::vector<ClockReading> readings = std::move(chosen.readings);
  std::erase_if(candidates_, [](const Candidate& candidate) { return candidate.leaps < 0; });
  for (Candidate& candidate : candidates_) candidate.readings.clear();
  return readings;
}

}  // namespace takens
