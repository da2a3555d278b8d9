#include "analysis/replay.h"

#include <algorithm>
#include <stdexcept>

#include "series/times.h"

namespace takens {

Stream MakeStream(const StreamSettings& settings, const Samples& samples, Training training) {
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
  constexpr size_t kSamplesPerProgress = 256;
  while (first < end) {
    const size_t count = std::min(kSamplesPerProgress, end - first);
    stream.Add(Part(samples, first, count), events);
    first += count;
    if (on_progress) on_progress(static_cast<double>(first) / static_cast<double>(samples.values.size()));
  }
}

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

}  // namespace takens
