#include "analysis/backtest.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/alarm_score.h"
#include "analysis/scorer.h"
#include "stream/grid_plan.h"
#include "stream/times.h"

namespace takens {
namespace {

constexpr size_t kSamplesPerProgress = 256;
constexpr uint64_t kDefaultOrigins = 500;

Stream MakeStream(const StreamSettings& settings, const Samples& samples) {
  Validate(settings);
  if (samples.times_ns.empty() && !settings.step_ns &&
      (settings.horizon.is_duration() || settings.history.is_duration())) {
    throw InvalidSettings("the samples have no times, so a duration for --horizon or --history needs --step");
  }
  return Stream(settings, Training::kLockstep);
}

void Replay(const Samples& samples, size_t first, size_t end, Stream& stream, std::vector<Event>& events,
            const std::function<void(double)>& on_progress) {
  while (first < end) {
    const size_t count = std::min(kSamplesPerProgress, end - first);
    const auto times_ns =
        samples.times_ns.empty() ? samples.times_ns : samples.times_ns.subspan(first, count);
    stream.Add({samples.values.subspan(first, count), times_ns}, events);
    first += count;
    if (on_progress) on_progress(static_cast<double>(first) / static_cast<double>(samples.values.size()));
  }
}

// Roughly. Samples that are gathered make fewer slots than there are of them.
uint64_t GuessLength(const StreamSettings& settings, const Samples& samples) {
  const auto count = static_cast<double>(samples.values.size());
  const int64_t step_ns = settings.step_ns.value_or(settings.horizon.duration_ns / kMaxChosenLeads);
  if (step_ns == 0 || samples.times_ns.empty()) return samples.values.size();
  const double slots =
      Between(samples.times_ns.front(), samples.times_ns.back()) / static_cast<double>(step_ns);
  return static_cast<uint64_t>(std::clamp(slots, 0.0, count));
}

void FinishReplay(Stream& stream, std::vector<Event>& events) {
  stream.Finish(events);
  if (stream.can_predict()) return;
  throw std::runtime_error(stream.origin() == 0 && stream.status().step_ns
                               ? "the samples do not fill one step: lower --step or --horizon"
                               : "the series holds no reading");
}

}  // namespace

BacktestReport Backtest(const StreamSettings& settings, const Samples& samples,
                        const BacktestOptions& options) {
  if (options.from == 0)
    throw InvalidSettings("--from must be at least 1: a forecast needs a sample before it");
  if (options.every == 0) throw InvalidSettings("--every must be at least 1");
  Stream stream = MakeStream(settings, samples);
  Scorer scorer(stream, options);
  stream.Observe(&scorer);
  BacktestReport report;

  // The series' length in slots is not known until its end, so the defaults go by its samples.
  const size_t count = samples.values.size();
  const size_t lead_in = options.from ? 0 : count / 4;
  Replay(samples, 0, lead_in, stream, report.events, options.on_progress);
  report.from = options.from.value_or(stream.origin() + 1);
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

Forecast ForecastAfter(const StreamSettings& settings, const Samples& samples,
                       const std::function<void(double)>& on_progress) {
  Stream stream = MakeStream(settings, samples);
  std::vector<Event> events;
  Replay(samples, 0, samples.values.size(), stream, events, on_progress);
  FinishReplay(stream, events);
  Forecast forecast;
  stream.Predict(forecast);
  return forecast;
}

}  // namespace takens
