#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "console/output.h"
#include "console/wording.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "views/event_csv.h"
#include "views/messages.h"
#include "watch/watch_writer.h"
#include "wire/forecast_rows.h"

namespace takens::cli {

// One CSV has one header, so give it forecasts or events, not both.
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
    if (!std::exchange(started_, true)) out += kEventCsvHeader;
    out += EventCsvRow(event, /*timed=*/true);
  }

  std::vector<double> levels_;
  bool started_ = false;
  bool warned_ = false;
};

}  // namespace takens::cli
