#include "http/dashboard.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "http/target.h"
#include "takens/v1/takens.pb.h"
#include "text/number.h"
#include "text/printable.h"
#include "web/assets.h"
#include "web/chart_data.h"

namespace takens {
namespace {

constexpr int64_t kMostHistorySteps = 16384;
constexpr size_t kAttractorSteps = 3000;

// Over all leads. NaN if the naive forecast made no error.
double HorizonSkill(const Accuracy& accuracy) {
  const double naive_error = std::reduce(accuracy.naive_error.begin(), accuracy.naive_error.end());
  if (naive_error <= 0) return NAN;
  return std::trunc(1000 * (1 - std::reduce(accuracy.error.begin(), accuracy.error.end()) / naive_error)) /
         1000;
}

json::object OverviewRow(const StreamReport& report) {
  constexpr std::string_view kStates[] = {"warming up", "ready", "stale"};
  const StreamStatus& status = report.status;
  const auto any = [&](AlarmState state) {
    return std::ranges::count(status.alarms, state, &Alarm::state) > 0;
  };
  json::object row = {{"stream", report.stream},
                      {"state", kStates[static_cast<size_t>(status.state)]},
                      {"skill", HorizonSkill(status.accuracy)}};
  if (!status.alarms.empty())
    row["alarm"] = any(AlarmState::kFiring) ? "firing" : any(AlarmState::kUnknown) ? "unknown" : "clear";
  if (report.asleep) row["asleep"] = true;
  if (status.anomaly) row["anomaly"] = true;
  return row;
}

// A counter's history holds increments. They are taken off its latest reading, back to the first long gap.
std::vector<double> CounterReadings(const Gridded& increments, double latest) {
  std::vector<double> readings(increments.values.size());
  for (size_t i = readings.size(); i-- > 0;) {
    readings[i] = increments.slots[i] == Slot::kObserved ? latest : NAN;
    latest -= increments.values[i];
  }
  return readings;
}

HttpResponse WithHistory(ApiBackend& backend, std::string_view query, size_t steps,
                         const std::function<json::value(const StreamReport&)>& answer) {
  const std::optional<std::string> name = QueryValue(query, "stream");
  if (!name) return HttpError(400, "give ?stream=NAME, percent-encoded");
  const std::optional<StreamReport> report = backend.ReportWithHistory(*name, steps);
  if (!report) return HttpError(404, "there is no stream named " + Quoted(*name));
  return {200, JsonText(answer(*report))};
}

}  // namespace

std::optional<HttpResponse> DashboardFile(std::string_view path) {
  constexpr std::string_view kScript = "text/javascript; charset=utf-8";
  if (path == "/") return HttpResponse{200, std::string(kDashboardPage), "text/html; charset=utf-8"};
  if (path == "/assets/style.css")
    return HttpResponse{200, std::string(kWebStyle), "text/css; charset=utf-8"};
  if (path == "/assets/charts.js") return HttpResponse{200, std::string(kChartsScript), kScript};
  if (path == "/assets/dashboard.js") return HttpResponse{200, std::string(kDashboardScript), kScript};
  return std::nullopt;
}

HttpResponse ShowOverview(ApiBackend& backend) {
  v1::DaemonStatus daemon;
  backend.DescribeDaemon(daemon);
  json::array rows;
  for (const StreamReport& report : backend.ReportAll()) rows.push_back(OverviewRow(report));
  return {200, JsonText({{"daemon", MessageJson(daemon)}, {"streams", std::move(rows)}})};
}

HttpResponse ShowHistory(ApiBackend& backend, std::string_view query) {
  const int64_t steps = ParseInteger(QueryValue(query, "steps").value_or("1024")).value_or(0);
  if (steps < 1 || steps > kMostHistorySteps) return HttpError(400, "steps must be from 1 to 16384");
  return WithHistory(backend, query, steps, [&](const StreamReport& report) {
    const StreamStatus& status = report.status;
    const Gridded series{report.history.values, report.history.slots, report.history.end,
                         status.step_ns,        status.last_time_ns,  report.history.times_ns};
    const std::vector<double> readings = report.history.increments
                                             ? CounterReadings(series, status.last_value.value_or(NAN))
                                             : series.Readings();
    return json::value{{"status", StatusJson(report)},
                       {"skill", HorizonSkill(status.accuracy)},
                       {"history", HistoryJson(series, readings)},
                       {"events", EventsJson(report.stream, backend.RecentEvents(report.stream))}};
  });
}

HttpResponse ShowAttractor(ApiBackend& backend, std::string_view query) {
  return WithHistory(backend, query, kAttractorSteps, [](const StreamReport& report) {
    return AttractorJson(ReconstructReadings(report.history.values, report.history.slots));
  });
}

}  // namespace takens
