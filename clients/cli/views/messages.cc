#include "views/messages.h"

#include <fmt/format.h>

#include "console/wording.h"
#include "takens/v1/takens.pb.h"
#include "text/ascii.h"
#include "text/duration.h"
#include "text/printable.h"
#include "text/timestamp.h"
#include "views/phrases.h"

namespace takens::cli {
namespace {

// "KIND_CLOCK_JUMP" gives "clock_jump".
std::string PlainName(const std::string& enumerator) {
  std::string name = enumerator.substr(enumerator.find('_') + 1);
  std::ranges::transform(name, name.begin(), ToLower);
  return name;
}

}  // namespace

Forecast CurveOf(const v1::Forecast& message) {
  const auto copy = [](const auto& numbers) { return std::vector<double>(numbers.begin(), numbers.end()); };
  Forecast forecast{
      .origin = message.origin(), .step_ns = StepOf(message), .prediction = {copy(message.values())}};
  if (message.has_start_time_ns()) forecast.start_time_ns = message.start_time_ns();
  forecast.times_ns.assign(message.times_ns().begin(), message.times_ns().end());
  for (const v1::Interval& band : message.intervals())
    forecast.prediction.bands.push_back({band.level(), copy(band.lower()), copy(band.upper())});
  return forecast;
}

std::string KindOf(const v1::Event& event) { return PlainName(v1::Event::Kind_Name(event.kind())); }

std::string SideOf(const v1::Event& event) {
  return event.has_alarm() ? PlainName(v1::Alarm::Side_Name(event.alarm().side())) : "";
}

std::string StateName(int state) {
  return state == v1::STATE_WARMING_UP ? "warming up"
         : state == v1::STATE_READY    ? "ready"
         : state == v1::STATE_STALE    ? "stale"
                                       : "unknown";
}

std::string AlarmLine(const v1::Alarm& alarm, std::optional<int64_t> step_ns) {
  const auto step = alarm.has_likely_step() ? std::optional<uint64_t>(alarm.likely_step()) : std::nullopt;
  const auto firing = alarm.state() == v1::Alarm::STATE_UNKNOWN
                          ? std::nullopt
                          : std::optional(alarm.state() == v1::Alarm::STATE_FIRING);
  return AlarmPhrase(LimitName(alarm.side() == v1::Alarm::SIDE_ABOVE, alarm.limit()), firing,
                     alarm.probability(), step, step_ns);
}

std::string LeadWithBand(const v1::Forecast& forecast, int lead) {
  if (lead < 1 || lead > forecast.values_size()) return "-";
  const double value = forecast.values(lead - 1);
  if (forecast.intervals().empty() ||
      lead > std::min(forecast.intervals(0).lower_size(), forecast.intervals(0).upper_size()))
    return Brief(value);
  const double lower = forecast.intervals(0).lower(lead - 1);
  const double upper = forecast.intervals(0).upper(lead - 1);
  return fmt::format("{} [{}, {}]", Brief(value, upper - lower), Brief(lower, upper - lower),
                     Brief(upper, upper - lower));
}

std::string EventLine(const v1::Event& event) {
  std::string kind = v1::Event::Kind_Name(event.kind());
  kind.erase(0, std::string_view("KIND_").size());
  const bool moment =
      event.kind() == v1::Event::KIND_CLOCK_JUMP || event.kind() == v1::Event::KIND_RATE_CHANGE;
  return Printable(fmt::format(
      "{}  {}  {}{}{}{}", FormatTime(event.time_ns() / kMillisecondNs * kMillisecondNs), event.stream(), kind,
      moment          ? ""
      : event.ended() ? " ended"
                      : " started",
      event.detail().empty() ? "" : ": ", event.detail()));
}

}  // namespace takens::cli
