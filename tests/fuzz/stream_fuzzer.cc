// Any samples, times and ticks under any valid settings: a stream publishes only finite numbers, and can
// always load what it has saved. This is also what replaying a journal does.

#include <algorithm>
#include <cmath>

#include "fuzz_input.h"
#include "stream/stream.h"

namespace takens {
namespace {

constexpr int64_t kSecond = 1'000'000'000;

StreamSettings ChooseSettings(FuzzInput& input) {
  StreamSettings settings{.horizon = {.steps = 4}, .history = {.steps = 96}};
  settings.learning.method = input.OneOf({Method::kRidge, Method::kAuto});
  settings.aggregate = input.OneOf({Aggregate::kMean, Aggregate::kRms, Aggregate::kMax, Aggregate::kLast});
  const size_t bits = input.Below(256);
  if ((bits & 1) != 0) settings.step_ns = 2 * kSecond;
  if ((bits & 2) != 0) settings.horizon = {.duration_ns = 10 * kSecond};
  settings.hold = (bits & 4) != 0;
  settings.counter = (bits & 8) != 0;
  if ((bits & 16) != 0) settings.min = 0;
  if ((bits & 32) != 0) settings.alarm_above = 100;
  if ((bits & 64) != 0) settings.missing_values = {7};
  if ((bits & 128) != 0) settings.history = {.duration_ns = 200 * kSecond};
  try {
    Validate(settings);
    return settings;
  } catch (const InvalidSettings&) {
    return {.horizon = {.steps = 4}, .history = {.steps = 96}};
  }
}

// Mostly an even series, so that a stream gets somewhere, with anything at all among it.
struct Sensor {
  Samples Next(FuzzInput& input) {
    values.assign(input.Below(24), 0);
    times_ns.clear();
    const bool timed = input.Below(8) != 0;
    for (double& value : values) {
      const size_t choice = input.Below(256);
      if (choice == 255) time_ns = input.Take<uint64_t>();
      if (choice == 239) error_ns = input.OneOf<uint64_t>({0, 0, 40 * kSecond, -40ULL * kSecond, 1ULL << 50});
      if (choice == 238)
        step_ns = input.OneOf<uint64_t>({kSecond, kSecond, 0, 300, kSecond / 4, 60 * kSecond});
      if (choice == 254) step_ns = input.Take<uint64_t>() >> input.Below(64);
      if (choice == 253) scale = input.Take<double>();
      if (choice >= 248) time_ns += input.Take<int16_t>() * (step_ns / 16);
      value = choice == 252 ? input.Take<double>() : scale * static_cast<double>(choice);
      if (timed) times_ns.push_back(static_cast<int64_t>((time_ns += step_ns) + error_ns));
    }
    return {values, times_ns, false, now_ns};
  }

  std::vector<double> values;
  std::vector<int64_t> times_ns;
  uint64_t time_ns = 1'798'761'600 * kSecond;
  uint64_t step_ns = kSecond;
  uint64_t error_ns = 0;  // Of the stamps, which may be put right again.
  int64_t now_ns = 1'798'761'600 * kSecond;
  double scale = 1;
};

void CheckForecast(const Stream& stream) {
  if (!stream.can_predict()) return;
  Forecast forecast;
  stream.Predict(forecast);
  const auto finite = [](const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
  };
  Demand(finite(forecast.prediction.values), "a forecast is finite");
  for (const Band& band : forecast.prediction.bands)
    Demand(finite(band.lower) && finite(band.upper), "bands are finite");
  for (const Alarm& alarm : forecast.alarms)
    Demand(alarm.probability >= 0 && alarm.probability <= 1, "a probability");
}

void Fuzz(FuzzInput input) {
  Stream stream(ChooseSettings(input));
  Sensor sensor;
  std::vector<Event> events;
  for (int trainings = 0; !input.empty();) {
    const size_t action = input.Below(32);
    if (action == 0) {
      stream.Backfill(sensor.Next(input));
    } else if (action == 1) {
      stream.Tick(sensor.now_ns += input.Take<int16_t>() * kSecond, events);
    } else if (action == 2) {
      stream.Configure(ChooseSettings(input), events);
    } else if (action == 3) {
      stream.Reset(events);
    } else if (action == 4) {
      Stream loaded({});
      Archive::Load(Archive::Save(stream), loaded);
      loaded.LoadModels(stream.SaveModels());
      stream = std::move(loaded);
    } else if (action == 5 && stream.JobDue(JobCost::kCheap) && trainings++ < 2) {
      const std::unique_ptr<TrainingJob> job = stream.TakeJob(JobCost::kCheap);
      job->Run([] { return true; });
      stream.Adopt(*job);
    } else {
      stream.Add(sensor.Next(input), events);
    }
    CheckForecast(stream);
  }
  stream.status();
}

}  // namespace
}  // namespace takens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  takens::Fuzz({data, size});
  return 0;
}
