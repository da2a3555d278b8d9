#include "analysis/backtest.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/alarm_score.h"
#include "analysis/scorer.h"
#include "stream/grid_plan.h"
#include "stream/times.h"

namespace takens {
namespace {

constexpr size_t kSamplesPerProgress = 256;
constexpr uint64_t kDefaultOrigins = 500;

Stream MakeStream(const StreamSettings& settings, const Samples& samples,
                  Training training = Training::kLockstep) {
  Validate(settings);
  if (samples.times_ns.empty() && !settings.step_ns &&
      (settings.horizon.is_duration() || settings.history.is_duration())) {
    throw InvalidSettings("the samples have no times, so a duration for --horizon or --history needs --step");
  }
  return Stream(settings, training);
}

Samples Part(const Samples& samples, size_t first, size_t count) {
  return {samples.values.subspan(first, count),
          samples.times_ns.empty() ? samples.times_ns : samples.times_ns.subspan(first, count)};
}

void Replay(const Samples& samples, size_t first, size_t end, Stream& stream, std::vector<Event>& events,
            const std::function<void(double)>& on_progress) {
  while (first < end) {
    const size_t count = std::min(kSamplesPerProgress, end - first);
    stream.Add(Part(samples, first, count), events);
    first += count;
    if (on_progress) on_progress(static_cast<double>(first) / static_cast<double>(samples.values.size()));
  }
}

void RunDueJobs(Stream& stream) {
  for (const JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    if (!stream.JobDue(cost)) continue;
    const std::unique_ptr<TrainingJob> job = stream.TakeJob(cost);
    job->Run([] { return true; });
    stream.Adopt(*job);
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

// Of a very long series, all but the latest history: models fitted to those would be long replaced. A short
// history counts as the default one, which the bands and the track record need to settle. A refit on each
// multiple of --retrain-every needs the whole replay.
size_t SamplesLongForgotten(const StreamSettings& settings, const Samples& samples) {
  constexpr double kMostHistoriesReplayed = 4;
  const auto count = static_cast<double>(samples.values.size());
  if (settings.learning.retrain_every || count == 0) return 0;
  const Extent& history = settings.history;
  const int64_t steps =
      std::max(history.StepsOf(settings.step_ns.value_or(INT64_MAX)), StreamSettings().history.steps);
  double histories = static_cast<double>(GuessLength(settings, samples)) / static_cast<double>(steps);
  if (history.is_duration() && !samples.times_ns.empty()) {
    const double span_ns = Between(samples.times_ns.front(), samples.times_ns.back());
    histories = std::min(histories, span_ns / static_cast<double>(history.duration_ns));
  }
  return histories > kMostHistoriesReplayed ? static_cast<size_t>(count - std::ceil(count / histories)) : 0;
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
  const size_t count = samples.values.size();
  const size_t untrained = SamplesLongForgotten(settings, samples);
  Stream stream = MakeStream(settings, samples, untrained > 0 ? Training::kByJobs : Training::kLockstep);
  std::vector<Event> events;
  if (untrained > 0) stream.Add(Part(samples, 0, untrained), events);
  Replay(Part(samples, untrained, count - untrained), 0, count - untrained, stream, events,
         [&](double share) {
           if (untrained > 0) RunDueJobs(stream);
           if (on_progress) on_progress(share);
         });
  FinishReplay(stream, events);
  Forecast forecast;
  stream.Predict(forecast);
  return forecast;
}

}  // namespace takens
