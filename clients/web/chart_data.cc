#include "web/chart_data.h"

#include <cmath>

#include "takens/v1/takens.pb.h"
#include "text/duration.h"
#include "wire/messages.h"

namespace takens {
namespace {

template <class Message>
json::value AsMessage(const auto&... parts) {
  Message message;
  ToMessage(parts..., message);
  return MessageJson(message);
}

// Faster than json::value_from, which converts each element through a call of its own.
json::array Numbers(std::span<const double> values) { return json::array(values.begin(), values.end()); }

double InMilliseconds(std::optional<int64_t> ns) {
  return ns ? static_cast<double>(*ns) / kMillisecondNs : NAN;
}

}  // namespace

json::value StatusJson(const StreamReport& report) { return AsMessage<v1::StreamStatus>(report); }

json::value ForecastJson(const Forecast& forecast) { return AsMessage<v1::Forecast>("", forecast); }

json::array EventsJson(std::string_view stream, std::span<const Event> events) {
  json::array items;
  for (const Event& event : events) items.push_back(AsMessage<v1::Event>(stream, event, /*now_ns=*/0));
  return items;
}

json::value HistoryJson(const Gridded& series, std::span<const double> readings) {
  json::array times_ms;
  for (const int64_t time_ns : series.times_ns) times_ms.emplace_back(InMilliseconds(time_ns));
  return {{"last_step", series.length},
          {"last_time_ms", InMilliseconds(series.last_time_ns)},
          {"step_ms", InMilliseconds(series.step_ns)},
          {"times_ms", std::move(times_ms)},
          {"values", Numbers(readings)}};
}

json::value AttractorJson(Attractor attractor) {
  for (std::vector<double>& axis : attractor.path) {
    for (double& entry : axis) entry = std::round(1000 * entry) / 1000;
  }
  return {{"dimension", attractor.embedding.dimension},
          {"delay", attractor.embedding.delay},
          {"singular_values", Numbers(attractor.singular_values)},
          {"dominant", attractor.dominant},
          {"continuous", attractor.continuous},
          {"x", Numbers(attractor.path[0])},
          {"y", Numbers(attractor.path[1])},
          {"z", Numbers(attractor.path[2])}};
}

}  // namespace takens
