#include "views/backtest_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "console/text_table.h"
#include "console/wording.h"
#include "text/duration.h"
#include "text/timestamp.h"
#include "views/phrases.h"
#include "wire/forecast_rows.h"

namespace takens::cli {
namespace {

std::string BacktestFacts(const BacktestReport& report) {
  const StreamStatus& status = report.status;
  std::vector<std::pair<std::string, double>> weights;
  weights.reserve(status.accuracy.models.size());
  for (const Accuracy::Share& share : status.accuracy.models) weights.emplace_back(share.model, share.weight);
  std::vector<std::pair<std::string, uint64_t>> counters;
  StreamCounters::ForEach(status.counters,
                          [&](const char* name, uint64_t count) { counters.emplace_back(name, count); });

  TextTable facts("<");
  facts.Add({"Series", Counted(report.length, "step") +
                           (status.step_ns ? " of " + FormatDuration(*status.step_ns) : "")});
  facts.Add({"Input", CounterList(counters)});
  facts.Add({"Forecasts", fmt::format("{}, from origin {}, every {}", Grouped(report.forecasts),
                                      Grouped(report.from), Counted(report.every, "step"))});
  facts.Add({"Horizon", Steps(status.horizon_steps, status.step_ns)});
  facts.Add({"Skilful for", Steps(status.accuracy.skilful_steps, status.step_ns) + ", at the end"});
  facts.Add({"Models", ModelShares(weights)});
  for (const std::string& remark : {status.reason, status.notice}) {
    if (!remark.empty()) facts.Add({"Note", remark});
  }
  return facts.Take();
}

std::string MomentName(const AlarmScore::Moment& moment) {
  return moment.time_ns ? FormatTime(*moment.time_ns) : fmt::format("step {}", moment.origin);
}

std::string AlarmHistory(const AlarmScore& score, std::optional<int64_t> step_ns) {
  constexpr size_t kMostLines = 40;
  std::vector<uint64_t> warnings;
  std::vector<std::pair<uint64_t, std::vector<std::string>>> lines;
  for (const AlarmScore::Firing& firing : score.firings) {
    const std::string until = firing.end ? "until " + MomentName(*firing.end) : "still firing at the end";
    const char* kind = firing.came_true || !firing.end ? "alarm" : "false alarm";
    lines.push_back({firing.start.origin, {MomentName(firing.start), kind, until}});
  }
  for (const AlarmScore::Breach& breach : score.breaches) {
    if (breach.warning_steps > 0) warnings.push_back(breach.warning_steps);
    const std::string warning =
        breach.warning_steps > 0 ? "warned " + Steps(breach.warning_steps, step_ns) + " before" : "missed";
    lines.push_back({breach.at.origin, {MomentName(breach.at), "crossing", warning}});
  }
  std::ranges::stable_sort(lines, {}, [](const auto& line) { return line.first; });
  std::ranges::sort(warnings);

  const auto false_alarms =
      std::ranges::count_if(score.firings, [](auto& firing) { return !firing.came_true && firing.end; });
  std::string text = fmt::format(
      "\nLimit {}: {} ({} false), {} ({} missed)\n", LimitName(score.side == AlarmSide::kAbove, score.limit),
      Counted(score.firings.size(), "alarm"), false_alarms, Counted(score.breaches.size(), "crossing"),
      score.breaches.size() - warnings.size());
  if (!warnings.empty()) {
    text +=
        fmt::format("Warning time: median {}, shortest {}\n",
                    Steps(warnings[(warnings.size() - 1) / 2], step_ns), Steps(warnings.front(), step_ns));
  }
  TextTable table("<");
  for (size_t i = 0; i < std::min(lines.size(), kMostLines); ++i) table.Add(lines[i].second);
  text += table.Take("  ");
  return lines.size() > kMostLines
             ? fmt::format("{}  and {} more\n", text, Grouped(lines.size() - kMostLines))
             : text;
}

}  // namespace

std::string ScoresByLead(std::span<const ErrorScore> by_lead, const ErrorScore& overall,
                         std::span<const double> levels) {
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
  return table.Take() +
         "\nErrors are mean absolute. Naive repeats the last reading; skill is the share of its error "
         "avoided.\n";
}

std::string DescribeBacktest(const BacktestReport& report, std::span<const double> levels) {
  std::string text = BacktestFacts(report) + "\n" + ScoresByLead(report.by_lead, report.overall, levels);
  for (const AlarmScore& score : report.alarms) text += AlarmHistory(score, report.status.step_ns);
  return text;
}

}  // namespace takens::cli
