#include "web/chart_data.h"

#include <cmath>

#include "takens/v1/takens.pb.h"
#include "web/json_object.h"
#include "wire/json.h"
#include "wire/messages.h"

namespace takens {
namespace {

template <class Message>
std::string MessageJson(const auto&... parts) {
  Message message;
  ToMessage(parts..., message);
  return ToJson(message);
}

std::optional<double> InMilliseconds(std::optional<int64_t> ns) {
  return ns ? std::optional(static_cast<double>(*ns) / 1e6) : std::nullopt;
}

}  // namespace

std::string StatusJson(const StreamReport& report) { return MessageJson<v1::StreamStatus>(report); }

std::string ForecastJson(const Forecast& forecast) { return MessageJson<v1::Forecast>("", forecast); }

std::vector<std::string> EventsJson(std::string_view stream, std::span<const Event> events) {
  std::vector<std::string> items;
  for (const Event& event : events) items.push_back(MessageJson<v1::Event>(stream, event, /*now_ns=*/0));
  return items;
}

std::string HistoryJson(const Gridded& series, std::span<const double> readings) {
  return JsonObject()
      .Number("last_step", series.length)
      .Number("last_time_ms", InMilliseconds(series.last_time_ns))
      .Number("step_ms", InMilliseconds(series.step_ns))
      .Numbers("values", readings)
      .json();
}

std::string AttractorJson(Attractor attractor) {
  for (std::vector<double>& axis : attractor.path) {
    for (double& entry : axis) entry = std::round(1000 * entry) / 1000;
  }
  return JsonObject()
      .Number("dimension", attractor.embedding.dimension)
      .Number("delay", attractor.embedding.delay)
      .Numbers("singular_values", attractor.singular_values)
      .Number("dominant", attractor.dominant)
      .Bool("continuous", attractor.continuous)
      .Numbers("x", attractor.path[0])
      .Numbers("y", attractor.path[1])
      .Numbers("z", attractor.path[2])
      .json();
}

}  // namespace takens
