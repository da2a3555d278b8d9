#pragma once

#include <fmt/format.h>

#include "takens/v1/takens.pb.h"
#include "transport/wall_clock.h"
#include "views/messages.h"
#include "watch/watch_writer.h"
#include "wire/forecast_rows.h"

namespace takens::cli {

// InfluxDB's line protocol.
class InfluxWriter final : public WatchWriter {
  void Write(std::string& out, const v1::Forecast& forecast) override {
    AppendForecastPoints(out, forecast.stream(), CurveOf(forecast), times_, WallTimeNs());
  }

  // A start and an end may have the same time, and only tags keep one from replacing the other.
  void Write(std::string& out, const v1::Event& event) override {
    out += fmt::format("takens_event,stream={},kind={}{}{},ended={} origin={}i,detail={} {}\n",
                       InfluxTag(event.stream()), InfluxTag(KindOf(event)), event.has_alarm() ? ",side=" : "",
                       SideOf(event), event.ended(), event.origin(), InfluxString(event.detail()),
                       event.time_ns());
  }

  PointTimes times_;
};

}  // namespace takens::cli
