#include "analysis/backtest.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/alarm_score.h"
#include "analysis/scorer.h"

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

void FinishReplay(Stream& stream, std::vector<Event>& events) {
  stream.Settle(events);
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
  const uint64_t slots_left = options.from ? count - std::min<uint64_t>(count, report.from) : 3 * report.from;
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
