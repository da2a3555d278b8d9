#include "views/backtest_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "console/text_table.h"
#include "console/wording.h"
#include "text/duration.h"
#include "text/timestamp.h"
#include "views/alarm_totals.h"
#include "views/facts.h"
#include "views/phrases.h"
#include "web/chart_data.h"
#include "web/report_page.h"
#include "wire/forecast_rows.h"

namespace takens::cli {
namespace {

Facts BacktestFacts(const BacktestReport& report) {
  const StreamStatus& status = report.status;
  std::vector<std::pair<std::string, double>> weights;
  weights.reserve(status.accuracy.models.size());
  for (const Accuracy::Share& share : status.accuracy.models) weights.emplace_back(share.model, share.weight);
  std::vector<std::pair<std::string, uint64_t>> counters;
  StreamCounters::ForEach(status.counters, [&](int /*number*/, const char* name, uint64_t count) {
    counters.emplace_back(name, count);
  });

  Facts facts;
  facts.emplace_back("Series", Counted(report.length, "step") +
                                   (status.step_ns ? " of " + FormatDuration(*status.step_ns) : ""));
  facts.emplace_back("Input", CounterList(counters));
  facts.emplace_back("Forecasts", fmt::format("{}, from origin {}, every {}", Grouped(report.forecasts),
                                              Grouped(report.from), Counted(report.every, "step")));
  facts.emplace_back("Horizon", Steps(status.horizon_steps, status.step_ns));
  facts.emplace_back("Skilful for", Steps(status.accuracy.skilful_steps, status.step_ns) + ", at the end");
  facts.emplace_back("Models", ModelShares(weights));
  for (const std::string& remark : {status.reason, status.notice}) {
    if (!remark.empty()) facts.emplace_back("Note", remark);
  }
  return facts;
}

std::string MomentName(const AlarmScore::Moment& moment) {
  return moment.time_ns ? FormatTime(*moment.time_ns) : fmt::format("step {}", moment.origin);
}

Facts AlarmFacts(const AlarmScore& score, std::optional<int64_t> step_ns) {
  const AlarmTotals totals = TotalsOf(score);
  Facts facts = {
      {"Limit " + LimitName(score.side == AlarmSide::kAbove, score.limit),
       fmt::format("{} ({} false), {} ({} missed)", Counted(score.firings.size(), "alarm"),
                   totals.false_alarms, Counted(score.breaches.size(), "crossing"), totals.missed)}};
  if (!totals.median_warning_steps) return facts;
  facts.emplace_back("Warning time",
                     fmt::format("median {}, shortest {}", Steps(*totals.median_warning_steps, step_ns),
                                 Steps(*totals.shortest_warning_steps, step_ns)));
  return facts;
}

std::string AlarmHistory(const AlarmScore& score, std::optional<int64_t> step_ns) {
  constexpr size_t kMostLines = 40;
  std::vector<std::pair<uint64_t, std::vector<std::string>>> lines;
  for (const AlarmScore::Firing& firing : score.firings) {
    const std::string until = firing.end ? "until " + MomentName(*firing.end) : "still firing at the end";
    const char* kind = IsFalseAlarm(firing) ? "false alarm" : "alarm";
    lines.push_back({firing.start.origin, {MomentName(firing.start), kind, until}});
  }
  for (const AlarmScore::Breach& breach : score.breaches) {
    const std::string warning =
        breach.warning_steps > 0 ? "warned " + Steps(breach.warning_steps, step_ns) + " before" : "missed";
    lines.push_back({breach.at.origin, {MomentName(breach.at), "crossing", warning}});
  }
  std::ranges::stable_sort(lines, {}, [](const auto& line) { return line.first; });

  std::string text = "\n";
  for (const auto& [name, fact] : AlarmFacts(score, step_ns)) text += fmt::format("{}: {}\n", name, fact);
  TextTable table("<");
  for (size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) table.Add(lines[i].second);
  text += table.Take("  ");
  return lines.size() > kMostLines
             ? fmt::format("{}  and {} more\n", text, Grouped(lines.size() - kMostLines))
             : text;
}

}  // namespace

std::string ScoresByLead(std::span<const ErrorScore> by_lead, const ErrorScore& overall,
                         std::span<const double> levels, std::string_view naive) {
  if (overall.outcomes == 0) return "No forecast has a known outcome to be scored against.\n";
  TextTable table(">");
  std::vector<std::string> heading = {"Lead", "Error", "Naive error", "Skill"};
  for (const double level : levels) heading.push_back(LevelName(level) + "% coverage");
  table.Add(heading);
  const auto add = [&](const std::string& lead, const ErrorScore& score) {
    if (score.outcomes == 0) return;
    std::vector<std::string> row = {lead, Brief(score.error), Brief(score.naive_error),
                                    Skill(score.error, score.naive_error)};
    for (const double coverage : score.coverage) row.push_back(Percent(coverage));
    table.Add(row);
  };
  for (const size_t lead : LeadsToShow(by_lead.size())) add(std::to_string(lead), by_lead[lead - 1]);
  add("all", overall);
  return fmt::format(
      "{}\nErrors are mean absolute, and skill is the share of the naive error avoided.\nNaive is {}.\n",
      table.Take(), naive);
}

std::string DescribeBacktest(const BacktestReport& report, std::span<const double> levels) {
  std::string text = FactsTable(BacktestFacts(report)) + "\n" +
                     ScoresByLead(report.by_lead, report.overall, levels,
                                  "the best of the last reading, the recent median and the last cycle");
  for (const AlarmScore& score : report.alarms) text += AlarmHistory(score, report.status.step_ns);
  return text;
}

std::string BacktestPage(std::string_view title, const BacktestReport& report, std::span<const double> levels,
                         const Gridded& shown) {
  constexpr size_t kMostEvents = 1000;
  Facts facts = BacktestFacts(report);
  for (const AlarmScore& score : report.alarms)
    std::ranges::copy(AlarmFacts(score, report.status.step_ns), std::back_inserter(facts));
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  if (shown.values.size() < report.length)
    facts.emplace_back("Shown", "the latest " + Counted(shown.values.size(), "step"));
  const ErrorScore& overall = report.overall;
  const std::string verdict =
      overall.outcomes == 0
          ? "No forecast has a known outcome to be scored against."
          : fmt::format(
                "The mean absolute error is {}, against {} for the best naive forecast: a skill of {}.",
                Brief(overall.error), Brief(overall.naive_error), Skill(overall.error, overall.naive_error));

  json::array errors;
  json::array naive_errors;
  for (const ErrorScore& score : report.by_lead) {
    errors.push_back(score.outcomes > 0 ? score.error : NAN);
    naive_errors.push_back(score.outcomes > 0 ? score.naive_error : NAN);
  }
  const auto coverage = std::span(overall.coverage).first(overall.outcomes > 0 ? levels.size() : 0);
  json::array forecasts;
  std::ranges::transform(report.examples, std::back_inserter(forecasts), ForecastJson);

  json::object page = PageHeading(title, verdict, facts);
  page["history"] = HistoryJson(shown, shown.Readings());
  page["status"] = StatusJson({.status = report.status, .levels = {levels.begin(), levels.end()}});
  page["scores"] = {
      {"error", errors}, {"naive_error", naive_errors}, {"coverage", json::value_from(coverage)}};
  page["forecasts"] = std::move(forecasts);
  page["events"] = EventsJson("", std::span(report.events).last(std::min(report.events.size(), kMostEvents)));
  page["attractor"] = AttractorJson(ReconstructReadings(shown.values, shown.slots));
  return ReportPage(std::move(page));
}

}  // namespace takens::cli
