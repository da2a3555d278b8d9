#include "views/backtest_json.h"

#include <cmath>

#include "text/duration.h"
#include "text/timestamp.h"
#include "views/alarm_totals.h"

namespace takens::cli {
namespace {

// A mean over no outcomes is null, so that it cannot pass for a perfect score.
json::object ErrorScoreJson(const ErrorScore& score) {
  const auto mean = [&](double value) { return score.outcomes > 0 ? value : NAN; };
  json::array coverage;
  for (const double share : score.coverage) coverage.push_back(mean(share));
  return {{"outcomes", score.outcomes},
          {"error", mean(score.error)},
          {"naive_error", mean(score.naive_error)},
          {"skill", score.skill().value_or(NAN)},
          {"coverage", std::move(coverage)}};
}

json::value MomentJson(const std::optional<AlarmScore::Moment>& moment) {
  if (!moment) return nullptr;
  return {{"origin", moment->origin},
          {"time", moment->time_ns ? json::value(FormatTime(*moment->time_ns)) : json::value()}};
}

json::value LimitJson(const AlarmScore& score) {
  json::array alarms;
  for (const AlarmScore::Firing& firing : score.firings) {
    alarms.push_back({{"start", MomentJson(firing.start)},
                      {"end", MomentJson(firing.end)},
                      {"false_alarm", IsFalseAlarm(firing)}});
  }
  json::array crossings;
  for (const AlarmScore::Breach& breach : score.breaches)
    crossings.push_back({{"at", MomentJson(breach.at)}, {"warning_steps", breach.warning_steps}});
  const AlarmTotals totals = TotalsOf(score);
  return {{"side", score.side == AlarmSide::kAbove ? "above" : "below"},
          {"limit", score.limit},
          {"false_alarms", totals.false_alarms},
          {"missed_crossings", totals.missed},
          {"median_warning_steps", json::value_from(totals.median_warning_steps)},
          {"shortest_warning_steps", json::value_from(totals.shortest_warning_steps)},
          {"alarms", std::move(alarms)},
          {"crossings", std::move(crossings)}};
}

}  // namespace

json::value BacktestJson(const BacktestReport& report, std::span<const double> levels) {
  const StreamStatus& status = report.status;
  json::object counters;
  StreamCounters::ForEach(status.counters,
                          [&](int /*number*/, const char* name, uint64_t count) { counters[name] = count; });
  json::array models;
  for (const Accuracy::Share& share : status.accuracy.models)
    models.push_back({{"name", share.model}, {"weight", share.weight}});
  json::array notes;
  for (const std::string& note : {status.reason, status.notice}) {
    if (!note.empty()) notes.emplace_back(note);
  }
  json::array by_lead;
  for (const ErrorScore& score : report.by_lead) {
    json::object row = ErrorScoreJson(score);
    row["lead"] = by_lead.size() + 1;
    by_lead.push_back(std::move(row));
  }
  json::array limits;
  for (const AlarmScore& score : report.alarms) limits.push_back(LimitJson(score));

  return {{"steps", report.length},
          {"step_seconds", status.step_ns ? static_cast<double>(*status.step_ns) / kSecondNs : NAN},
          {"counters", std::move(counters)},
          {"forecasts", report.forecasts},
          {"from", report.from},
          {"every", report.every},
          {"horizon_steps", status.horizon_steps},
          {"skilful_steps", status.accuracy.skilful_steps},
          {"models", std::move(models)},
          {"notes", std::move(notes)},
          {"levels", json::value_from(levels)},
          {"overall", ErrorScoreJson(report.overall)},
          {"by_lead", std::move(by_lead)},
          {"limits", std::move(limits)}};
}

}  // namespace takens::cli
