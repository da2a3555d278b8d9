#include "http/row_table.h"

#include <algorithm>
#include <set>

#include "http/target.h"
#include "text/printable.h"
#include "transport/wall_clock.h"
#include "wire/forecast_rows.h"

namespace takens {

RowTable::RowTable(std::string_view query) {
  std::vector<std::string> patterns;
  const std::optional<std::vector<std::string>> pairs = QueryPairs(query);
  if (!pairs) throw std::invalid_argument("a % in the query must be written as %25");
  for (const std::string& pair : *pairs) {
    if (pair.starts_with("match=")) {
      patterns.push_back(pair.substr(pair.find('=') + 1));
    } else if (pair == "format=csv") {
      format_ = RowFormat::kCsv;
    } else if (pair == "format=influx") {
      format_ = RowFormat::kInflux;
    } else if (pair != "format=json") {
      throw std::invalid_argument("expected match=GLOB, or format=json, csv or influx, not " + Quoted(pair));
    }
  }
  match_ = GlobSet(std::move(patterns));
}

bool RowTable::Add(const StreamReport& report) {
  if (!report.forecast) return true;
  forecasts_.emplace_back(report.stream, *report.forecast);
  rows_ += report.forecast->prediction.values.size();
  return rows_ <= kMaxRows;
}

HttpResponse RowTable::Finish(PointTimes& point_times) const {
  if (rows_ > kMaxRows) {
    return HttpError(
        400, "that is over " + std::to_string(kMaxRows) + " rows: choose fewer streams with ?match=GLOB");
  }
  if (format_ == RowFormat::kCsv) return {200, Csv(), "text/csv; charset=utf-8"};
  if (format_ == RowFormat::kInflux) {
    const int64_t now_ns = WallTimeNs();
    std::string points;
    for (const auto& [stream, forecast] : forecasts_)
      AppendForecastPoints(points, stream, forecast, point_times, now_ns);
    return {200, std::move(points), "text/plain; charset=utf-8"};
  }
  std::string array = "[";
  for (const auto& [stream, forecast] : forecasts_) AppendForecastObjects(array, stream, forecast);
  if (array.ends_with(',')) array.pop_back();
  return {200, std::move(array) + ']'};
}

std::string RowTable::Csv() const {
  std::set<double> in_use;
  for (const auto& [stream, forecast] : forecasts_) {
    for (const Band& band : forecast.prediction.bands) in_use.insert(band.level);
  }
  const std::vector<double> levels(in_use.begin(), in_use.end());
  const CsvColumns columns{.levels = levels, .stream = true};
  std::string csv = ForecastCsvHeader(columns);
  for (const auto& [stream, forecast] : forecasts_) AppendForecastCsv(csv, columns, stream, forecast);
  return csv;
}

}  // namespace takens
