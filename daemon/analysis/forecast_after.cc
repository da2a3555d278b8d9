#include "analysis/forecast_after.h"

#include <algorithm>
#include <cmath>

#include "analysis/replay.h"
#include "forecast/due_jobs.h"
#include "series/times.h"

namespace takens {
namespace {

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

}  // namespace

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
