#pragma once

#include "unit/store/rig.h"

namespace takens {

// An engine and its store, under a clock and a memory gauge that the test sets.
class ResidencyFixture : public testing::Test {
 protected:
  void Start(const EngineOptions& options = {.lockstep = true},
             const SettingsForName& settings = RidgeSettings) {
    rig.reset();
    rig = std::make_unique<Rig>(directory, options, settings, clock, memory);
    Pass(std::chrono::seconds(0));
  }

  Engine& engine() { return rig->engine; }
  int64_t Now() const { return clock.UnixTime().count(); }
  Admission Hear(const std::string& stream, size_t count = 400) {
    return Send(engine(), stream, {.values = std::span(sine).first(count), .arrival_ns = Now()});
  }

  // As the daemon lets time pass.
  void Pass(std::chrono::seconds time) {
    for (const int64_t end = Now() + std::chrono::nanoseconds(time).count();;
         clock.Advance(std::chrono::seconds(1))) {
      engine().Tick(Now());
      engine().Drain(kPatience);
      engine().Tend(memory);
      engine().Drain(kPatience);
      if (Now() >= end) return;
    }
  }

  bool Sleeps(const std::string& stream) { return engine().Report(stream).value().asleep; }
  void Forget(const std::string& stream) {
    engine().Submit({.kind = InputKind::kForget, .stream = stream, .samples = {.reset = true}});
    engine().Drain(kPatience);
  }

  const std::vector<double> sine = NoisySine(400);
  ScratchDirectory directory;
  ManualClock clock;
  MemoryState memory;
  std::unique_ptr<Rig> rig;
};

}  // namespace takens
