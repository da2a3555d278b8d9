#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <numeric>

#include "unit/stream/faulty_sensor.h"

namespace takens {
namespace {

// Every kind of fault comes once in each round, in a random order.
void Simulate(size_t samples, const StreamSettings& settings) {
  constexpr int kRecoverySamples = 1500;
  constexpr double kRecoveredError = 0.1;  // The last value errs by 0.8.
  std::mt19937_64 random(1);
  FaultySensor sensor(1);
  Rig rig(settings);
  size_t sent = 0;
  const auto deliver = [&] {
    while (sent < sensor.values.size()) {
      const size_t end = std::min<size_t>(sent + 1 + random() % 20, sensor.values.size());
      if (rig.stream.Add(SliceOf(sensor, std::exchange(sent, end), end), rig.events)) {
        ASSERT_TRUE(IsFinite(rig.Predict())) << "after sample " << sent;
      }
    }
  };

  std::vector<int> faults(FaultySensor::kFaults);
  std::iota(faults.begin(), faults.end(), 0);
  sensor.Behave(kRecoverySamples);
  double worst = 0;
  while (sent < samples) {
    std::ranges::shuffle(faults, random);
    for (int fault : faults) {
      sensor.Misbehave(static_cast<FaultySensor::Fault>(fault));
      sensor.Behave(kRecoverySamples);
      deliver();
      SCOPED_TRACE(testing::Message() << "fault " << fault << " before sample " << sent);
      const double error = rig.Error([&](int64_t ahead) { return sensor.Truth(ahead); }, 0);
      worst = std::max(worst, error);
      EXPECT_LT(error, kRecoveredError);
      EXPECT_NEAR(*rig.Predict().start_time_ns - sensor.next_time_ns(), 0, 0.1 * kSecondNs);
      EXPECT_EQ(rig.Predict().state, StreamState::kReady);
    }
  }
  testing::Test::RecordProperty("worst_error", std::to_string(worst));

  std::map<EventKind, bool> open;
  for (const Event& event : rig.events) {
    if (event.kind >= EventKind::kClockJump) continue;
    ASSERT_EQ(std::exchange(open[event.kind], !event.ended), event.ended) << event.detail;
  }
}

TEST(Simulation, RecoversFromEachFault) {
  Simulate(20'000, {.horizon = {16}, .history = {2048}, .alarm_above = 6});
}

// Takes minutes: scripts/test soak runs it.
TEST(Simulation, DISABLED_RecoversFromEachFaultOverAMillionSamples) {
  Simulate(1'000'000, {.alarm_above = 6});
}

TEST(Simulation, NoBitsInValuesOrTimesMakeAForecastNonFinite) {
  for (uint64_t seed = 0; seed < 48; ++seed) {
    std::mt19937_64 random(seed);
    StreamSettings settings{
        .horizon = {4}, .history = {256}, .hold = seed % 4 == 1, .counter = seed % 3 == 1, .alarm_below = -1};
    if (seed % 5 == 1) settings.step_ns = std::array{int64_t{1}, kSecondNs, kMaxStepNs}[seed % 3];
    Rig rig(settings, Training::kByJobs);
    uint64_t time_ns = 0;
    uint64_t stride_ns = 1;
    double scale = 1;
    for (int i = 0; i < 1500; ++i) {
      if (random() % 50 == 0) time_ns = random() >> random() % 64;
      if (random() % 80 == 0) stride_ns = random() >> random() % 64;
      if (random() % 80 == 0) scale = std::pow(10.0, static_cast<double>(random() % 440) - 330);
      const double value = random() % 20 == 0 ? std::bit_cast<double>(random()) : scale * Noise(i);
      const auto stamp_ns = static_cast<int64_t>(time_ns += stride_ns);
      rig.arrival_ns = Second(i);
      random() % 30 == 0 ? rig.Add(value) : rig.Add(value, stamp_ns);
      if (random() % 30 == 0) rig.stream.Tick(Second(i + 1), rig.events);
      if (random() % 100 == 0) rig.stream.Backfill({{&value, 1}, {&stamp_ns, 1}});
      if (i % 500 == 100) rig.RunJobs();
      if (i % 100 == 0) rig.stream = LoadSeries(Archive::Save(rig.stream), Training::kByJobs);
      if (!rig.stream.can_predict()) continue;
      ASSERT_TRUE(IsFinite(rig.Predict())) << "seed " << seed << ", sample " << i;
    }
  }
}

}  // namespace
}  // namespace takens
