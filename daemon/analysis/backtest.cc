#include "analysis/backtest.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/alarm_score.h"
#include "analysis/replay.h"
#include "analysis/rollbacks.h"
#include "analysis/scorer.h"

namespace takens {
namespace {

constexpr uint64_t kDefaultOrigins = 500;

}  // namespace

BacktestReport Backtest(const StreamSettings& settings, const Samples& samples,
                        const BacktestOptions& options) {
  if (options.from == 0)
    throw InvalidSettings("--from must be at least 1: a forecast needs a sample before it");
  if (options.every == 0) throw InvalidSettings("--every must be at least 1");
  Stream stream = MakeStream(settings, samples);
  Scorer scorer(stream, options, FindRollbacks(settings, samples));
  stream.Observe(&scorer);
  BacktestReport report;

  // The series' length in slots is not known until its end, so the defaults go by its samples.
  const size_t count = samples.values.size();
  const size_t lead_in = options.from ? 0 : count / 4;
  Replay(samples, 0, lead_in, stream, report.events, options.on_progress);
  report.from = options.from.value_or(std::min(stream.origin(), scorer.lasting_origin()) + 1);
  const uint64_t slots_left = std::max(GuessLength(settings, samples), report.from) - report.from;
  report.every = options.every.value_or(options.on_forecast ? 1 : slots_left / kDefaultOrigins + 1);
  scorer.Start(report.from, report.every);
  Replay(samples, lead_in, count, stream, report.events, options.on_progress);
  FinishReplay(stream, report.events);

  report.length = stream.origin();
  if (options.from && report.from > report.length) {
    throw InvalidSettings(fmt::format("--from {} is past the series' {} steps", report.from, report.length));
  }
  report.status = stream.status();
  scorer.Finish(report);
  for (const Alarm& alarm : report.status.alarms) {
    report.alarms.push_back(ScoreAlarm(alarm, scorer.passes(alarm.side), report));
  }
  return report;
}

}  // namespace takens
