#include "views/watch_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "console/output.h"
#include "console/text_table.h"
#include "console/wording.h"
#include "takens/v1/takens.pb.h"
#include "text/ascii.h"
#include "text/number.h"
#include "text/printable.h"
#include "text/timestamp.h"
#include "transport/wall_clock.h"
#include "views/messages.h"
#include "wire/forecast_rows.h"
#include "wire/json.h"

namespace takens::cli {
namespace {

// As much of the message as rows show.
Forecast CurveOf(const v1::Forecast& message) {
  const auto copy = [](const auto& numbers) { return std::vector<double>(numbers.begin(), numbers.end()); };
  Forecast forecast{
      .origin = message.origin(), .step_ns = StepOf(message), .prediction = {copy(message.values())}};
  if (message.has_start_time_ns()) forecast.start_time_ns = message.start_time_ns();
  for (const v1::Interval& band : message.intervals())
    forecast.prediction.bands.push_back({band.level(), copy(band.lower()), copy(band.upper())});
  return forecast;
}

// "KIND_CLOCK_JUMP" gives "clock_jump".
std::string PlainName(const std::string& enumerator) {
  std::string name = enumerator.substr(enumerator.find('_') + 1);
  std::ranges::transform(name, name.begin(), ToLower);
  return name;
}

std::string SideOf(const v1::Event& event) {
  return event.has_alarm() ? PlainName(v1::Alarm::Side_Name(event.alarm().side())) : "";
}

// A row for each forecast, with the heading again on every screenful.
class TableWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& forecast) override {
    if (rows_++ % std::max(TerminalSize().rows - 2, 10) == 0) {
      const std::string band =
          forecast.intervals().empty() ? "" : " [" + Percent(forecast.intervals(0).level()) + "]";
      table_.Add({"Stream", "Origin", "Next" + band, "At the horizon" + band, "Skilful", "Model"});
    }
    std::string remarks = Concerns(forecast);
    if (forecast.state() != v1::STATE_READY)
      remarks.insert(0, StateName(forecast.state()) + (remarks.empty() ? "" : "; "));
    table_.Add({forecast.stream(), std::to_string(forecast.origin()), LeadWithBand(forecast, 1),
                LeadWithBand(forecast, forecast.values_size()),
                fmt::format("{}/{}", forecast.skilful_steps(), forecast.values_size()), forecast.model(),
                remarks});
    out += table_.Take();
  }

  void Write(std::string& out, const v1::Event& event) override {
    out += bold_ ? "\x1b[1m" + EventLine(event) + "\x1b[0m\n" : EventLine(event) + '\n';
  }

  TextTable table_{"<>>>><"};
  int64_t rows_ = 0;
  bool bold_ = OutputIsTerminal();
};

class JsonWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& forecast) override {
    Line(out += R"({"type":"forecast")", forecast);
  }
  void Write(std::string& out, const v1::Event& event) override { Line(out += R"({"type":"event")", event); }

  static void Line(std::string& out, const google::protobuf::Message& message) {
    const size_t brace = out.size();
    AppendJson(out, message);
    out[brace] = ',';
    out += '\n';
  }
};

class CsvWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& message) override {
    const Forecast forecast = CurveOf(message);
    const bool first = !std::exchange(started_, true);
    for (const Band& band : forecast.prediction.bands) {
      if (first) levels_.push_back(band.level);
      if (std::ranges::count(levels_, band.level) > 0 || std::exchange(warned_, true)) continue;
      Warn(fmt::format(
          "the {} band of {} has no column, since the first forecast had other levels: watch such "
          "streams apart",
          Percent(band.level), Quoted(message.stream())));
    }
    const CsvColumns columns{.levels = levels_, .stream = true};
    if (first) out += ForecastCsvHeader(columns);
    AppendForecastCsv(out, columns, message.stream(), forecast);
  }

  void Write(std::string& out, const v1::Event& event) override {
    if (!std::exchange(started_, true)) out += "stream,origin,time,kind,side,ended,detail\n";
    out += fmt::format("{},{},{},{},{},{},{}\n", CsvField(event.stream()), event.origin(),
                       FormatTime(event.time_ns()), PlainName(v1::Event::Kind_Name(event.kind())),
                       SideOf(event), event.ended(), CsvField(event.detail()));
  }

  std::vector<double> levels_;
  bool started_ = false;
  bool warned_ = false;
};

class InfluxWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& forecast) override {
    AppendForecastPoints(out, forecast.stream(), CurveOf(forecast), WallTimeNs());
  }

  // A start and an end may have the same time, and only tags keep one from replacing the other.
  void Write(std::string& out, const v1::Event& event) override {
    out += fmt::format("takens_event,stream={},kind={}{}{},ended={} origin={}i,detail={} {}\n",
                       InfluxTag(event.stream()), InfluxTag(PlainName(v1::Event::Kind_Name(event.kind()))),
                       event.has_alarm() ? ",side=" : "", SideOf(event), event.ended(), event.origin(),
                       InfluxString(event.detail()), event.time_ns());
  }
};

}  // namespace

std::unique_ptr<WatchWriter> MakeWatchWriter(WatchFormat format) {
  switch (format) {
    case WatchFormat::kJson:
      return std::make_unique<JsonWriter>();
    case WatchFormat::kCsv:
      return std::make_unique<CsvWriter>();
    case WatchFormat::kInflux:
      return std::make_unique<InfluxWriter>();
    case WatchFormat::kTable:
      break;
  }
  return std::make_unique<TableWriter>();
}

}  // namespace takens::cli
