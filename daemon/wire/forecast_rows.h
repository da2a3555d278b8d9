#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "stream/forecast.h"
#include "wire/point_times.h"

// A forecast as flat rows, one for each step ahead, in digits that read back exactly. A band's two columns
// are named for its level, as lo80 and hi80.
namespace takens {

// The 80 of "lo80", for a band's level of 0.8.
std::string LevelName(double level);

// Of values[index]. Empty for a stream without times.
std::optional<int64_t> StepTimeNs(const Forecast& forecast, size_t index);

// origin,step,time,forecast,lo80,hi80,... Unknown times and actuals are empty.
struct CsvColumns {
  std::span<const double> levels;  // A forecast's other bands are left out, and those it lacks are empty.
  bool stream = false;             // First.
  bool actual = false;             // Last.
};
std::string ForecastCsvHeader(const CsvColumns& columns);
// For that column, `actuals` has the outcome of each step, NaN if unknown.
void AppendForecastCsv(std::string& out, const CsvColumns& columns, std::string_view stream,
                       const Forecast& forecast, std::span<const double> actuals = {});

// Objects with those columns, each followed by a comma. An unknown time is null.
void AppendForecastObjects(std::string& out, std::string_view stream, const Forecast& forecast);

// InfluxDB's line protocol. A point's identity is its tags and its time, so a newer forecast for a moment
// replaces the older. Without times, the points are stamped `now_ns` and told apart by a `lead` tag.
void AppendForecastPoints(std::string& out, std::string_view stream, const Forecast& forecast,
                          PointTimes& times, int64_t now_ns);

// Any text, as a tag's value or as a string field in its quotes.
std::string InfluxTag(std::string_view text);
std::string InfluxString(std::string_view text);

}  // namespace takens
