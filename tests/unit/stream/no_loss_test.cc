#include <fmt/format.h>
#include <gtest/gtest.h>

#include <unordered_set>

#include "unit/stream/mistimed_sensor.h"

// Faults of time and mistaken restarts, in any order, under two invariants: the history has every reading of
// its span, and no alarm is clear while two raw readings in a row are past its limit.

namespace takens {
namespace {

constexpr int kHistory = 1024;
constexpr double kLimit = 0.8;

StreamSettings Right() { return Ridge({.horizon = {8}, .history = {kHistory}, .alarm_above = kLimit}); }

StreamSettings Mistaken(uint64_t kind) {
  StreamSettings settings = Right();
  const std::function<void()> mistakes[] = {[&] { settings.step_ns = 10 * kMillisecondNs; },
                                            [&] { settings.step_ns = kMinuteNs; },
                                            [&] { settings.step_ns = kDayNs; },
                                            [&] { settings.history = {32}; },
                                            [&] { settings.horizon = {.duration_ns = kDayNs}; },
                                            [&] { settings.horizon = {20}; },
                                            [&] { settings.counter = true; },
                                            [&] { settings.hold = true; }};
  mistakes[kind % std::size(mistakes)]();
  return settings;
}

class Simulator {
 public:
  // The seed also chooses whether the stamps jitter, and whether the stream knows when samples arrive.
  explicit Simulator(uint64_t seed)
      : random_(seed),
        sensor_(seed, seed % 8 < 4 ? kHistory / 4 : 3 * kHistory, seed % 4 < 2 ? 0 : 0.1),
        clocked_(seed % 2 == 0),
        rig_(Right(), Training::kByJobs) {}

  void Run(int faults) {
    sensor_.Behave(300);
    Deliver();
    rig_.RunJobs();
    for (int i = 0; i < faults && !testing::Test::HasFailure(); ++i) {
      const bool mistaken = random_() % 4 == 0;
      const uint64_t mistake = random_() % 8;
      const auto fault = static_cast<MistimedSensor::Fault>(random_() % MistimedSensor::kFaults);
      story_ += fmt::format(" [{}: fault {}{}]", sensor_.sent.size(), static_cast<int>(fault),
                            mistaken ? fmt::format(" under mistake {}", mistake) : "");
      SCOPED_TRACE(story_);
      if (mistaken) Restart(Mistaken(mistake));
      sensor_.Behave(mistaken ? static_cast<int>(random_() % 50) : 0);
      sensor_.Misbehave(fault);
      Deliver();
      if (mistaken) Restart(Right());
      sensor_.Behave(5 + static_cast<int>(random_() % (random_() % 2 == 0 ? 10 : 600)));
      Deliver();
      ExpectEveryReading();
      if (random_() % 4 == 0) rig_.RunJobs();
    }
  }

 private:
  void Restart(const StreamSettings& settings) {
    const std::string models = rig_.stream.SaveModels();
    rig_.stream = LoadSeries(Archive::Save(rig_.stream), Training::kByJobs);
    rig_.stream.LoadModels(models);
    rig_.stream.Configure(settings, rig_.events);
  }

  void Deliver() {
    for (; delivered_ < sensor_.sent.size(); ++delivered_) {
      const MistimedSensor::Sample& sample = sensor_.sent[delivered_];
      if (clocked_) rig_.arrival_ns = sample.arrival_ns;
      rig_.Add(sample.value, sample.time_ns);
      if (delivered_ == 0 || std::min(sample.value, sensor_.sent[delivered_ - 1].value) <= kLimit) continue;
      ASSERT_NE(rig_.stream.status().alarms[0].state, AlarmState::kClear) << "sample " << delivered_;
    }
  }

  void ExpectEveryReading() {
    const History& history = rig_.stream.history();
    std::unordered_set<double> kept;
    for (size_t i = 0; i < history.size(); ++i) {
      if (history.slots()[i] == Slot::kObserved) kept.insert(history.values()[i]);
    }
    std::vector<int64_t> lost;
    const auto& readings = sensor_.readings();
    for (auto each = readings.lower_bound(sensor_.next_second() - kHistory); each != readings.end(); ++each) {
      if (!kept.contains(each->second.value)) lost.push_back(each->first);
    }
    ASSERT_TRUE(lost.empty()) << lost.size() << " lost, from second " << lost.front() << " to " << lost.back()
                              << " of " << sensor_.next_second();
    EXPECT_NEAR(*rig_.Predict().start_time_ns - Second(sensor_.next_second()), 0, 0.5 * kSecondNs);
  }

  std::mt19937_64 random_;
  MistimedSensor sensor_;
  bool clocked_;
  Rig rig_;
  size_t delivered_ = 0;
  std::string story_;
};

class NoLoss : public testing::TestWithParam<uint64_t> {};

TEST_P(NoLoss, ThroughFaultsOfTimeAndMistakenRestarts) { Simulator(GetParam()).Run(30); }

INSTANTIATE_TEST_SUITE_P(Seeds, NoLoss, testing::Range<uint64_t>(0, 40));

}  // namespace
}  // namespace takens
