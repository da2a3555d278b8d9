#include "wire/forecast_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/ascii.h"
#include "text/number.h"
#include "text/printable.h"
#include "text/timestamp.h"
#include "wire/json.h"

namespace takens {
namespace {

// A column of numbers, and the text that goes before each.
struct NumberColumn {
  std::string lead_in;
  std::span<const double> values;
};

// The forecast and its bands. `pattern` makes a lead-in from a column's name.
std::vector<NumberColumn> NamedColumns(const Prediction& prediction,
                                       fmt::format_string<std::string> pattern) {
  std::vector<NumberColumn> columns = {{fmt::format(pattern, std::string("forecast")), prediction.values}};
  for (const Band& band : prediction.bands) {
    const std::string level = LevelName(band.level);
    columns.push_back({fmt::format(pattern, "lo" + level), band.lower});
    columns.push_back({fmt::format(pattern, "hi" + level), band.upper});
  }
  return columns;
}

void AppendColumns(std::string& out, std::span<const NumberColumn> columns, size_t index) {
  for (const auto& [lead_in, values] : columns) {
    out += lead_in;
    if (index < values.size() && std::isfinite(values[index])) AppendNumber(out, values[index]);
  }
}

void AppendWhole(std::string& out, int64_t value) {
  const fmt::format_int digits(value);
  out.append(digits.data(), digits.size());
}

}  // namespace

std::string LevelName(double level) { return fmt::format("{:g}", 100 * level); }

std::optional<int64_t> StepTimeNs(const Forecast& forecast, size_t index) {
  if (index < forecast.times_ns.size()) return forecast.times_ns[index];
  int64_t time_ns = 0;
  if (!forecast.start_time_ns || (index > 0 && !forecast.step_ns) ||
      __builtin_mul_overflow(index, forecast.step_ns.value_or(0), &time_ns) ||
      __builtin_add_overflow(time_ns, *forecast.start_time_ns, &time_ns))
    return std::nullopt;
  return time_ns;
}

std::string ForecastCsvHeader(const CsvColumns& columns) {
  std::string header = std::string(columns.stream ? "stream," : "") + "origin,step,time,forecast";
  for (const double level : columns.levels) header += fmt::format(",lo{0},hi{0}", LevelName(level));
  return header + (columns.actual ? ",actual\n" : "\n");
}

void AppendForecastCsv(std::string& out, const CsvColumns& columns, std::string_view stream,
                       const Forecast& forecast, std::span<const double> actuals) {
  const std::vector<Band>& bands = forecast.prediction.bands;
  const Band none;
  std::vector<NumberColumn> numbers = {{",", forecast.prediction.values}};
  for (const double level : columns.levels) {
    const auto found = std::ranges::find(bands, level, &Band::level);
    const Band& band = found == bands.end() ? none : *found;
    numbers.insert(numbers.end(), {{",", band.lower}, {",", band.upper}});
  }
  if (columns.actual) numbers.push_back({",", actuals});

  const std::string start =
      fmt::format("{}{},", columns.stream ? CsvField(stream) + ',' : "", forecast.origin);
  for (size_t k = 0; k < forecast.prediction.values.size(); ++k) {
    AppendWhole(out += start, k + 1);
    out += ',';
    if (const std::optional<int64_t> time_ns = StepTimeNs(forecast, k)) AppendTime(out, *time_ns);
    AppendColumns(out, numbers, k);
    out += '\n';
  }
}

void AppendForecastObjects(std::string& out, std::string_view stream, const Forecast& forecast) {
  const std::vector<NumberColumn> numbers = NamedColumns(forecast.prediction, R"(,"{}":)");
  std::string start = R"({"stream":)";
  AppendJsonString(start, stream);
  start += fmt::format(R"(,"origin":{},"step":)", forecast.origin);
  for (size_t k = 0; k < forecast.prediction.values.size(); ++k) {
    AppendWhole(out += start, k + 1);
    if (const std::optional<int64_t> time_ns = StepTimeNs(forecast, k)) {
      AppendTime(out += R"(,"time":")", *time_ns);
      out += '"';
    } else {
      out += R"(,"time":null)";
    }
    AppendColumns(out, numbers, k);
    out += "},";
  }
}

void AppendForecastPoints(std::string& out, std::string_view stream, const Forecast& forecast,
                          PointTimes& times, int64_t now_ns) {
  const std::vector<int64_t> times_ns = times.Assign(stream, forecast);
  const std::vector<NumberColumn> numbers = NamedColumns(forecast.prediction, ",{}=");
  const std::string series = "takens_forecast,stream=" + InfluxTag(stream);
  const std::string origin = fmt::format(" origin={}i,step=", forecast.origin);
  for (size_t k = 0; k < forecast.prediction.values.size(); ++k) {
    const bool timed = k < times_ns.size();
    out += series;
    if (!timed) AppendWhole(out += ",lead=", k + 1);
    AppendWhole(out += origin, k + 1);
    AppendColumns(out += 'i', numbers, k);
    AppendWhole(out += ' ', timed ? times_ns[k] : now_ns);
    out += '\n';
  }
}

std::string InfluxTag(std::string_view text) {
  const std::string printable = Printable(text);
  std::string tag;
  for (size_t i = 0; i < printable.size(); ++i) {
    const char c = printable[i];
    const char next = printable.c_str()[i + 1];
    if (c == ',' || c == '=' || c == ' ') tag += '\\';
    tag += c;
    // In a tag, a backslash has no escape of its own, and would disarm the separator after it.
    if (c == '\\' && !IsLetter(next) && !IsDigit(next)) tag += "x5c";
  }
  return tag;
}

std::string InfluxString(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : Printable(text)) quoted.append(c == '"' || c == '\\', '\\').push_back(c);
  return quoted + '"';
}

}  // namespace takens
