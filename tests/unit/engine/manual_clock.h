#pragma once

#include <atomic>

#include "engine/engine_clock.h"

namespace takens {

// Time that passes only when a test says so, or when the one training thread sleeps.
class ManualClock : public EngineClock {
 public:
  void Advance(Duration time) { elapsed_ns_ += time.count(); }
  void UseProcessor(Duration time) {
    processor_ns_ += time.count();
    Advance(time);
  }

  TimePoint Now() const override { return TimePoint(UnixTime()); }
  Duration UnixTime() const override { return Duration(elapsed_ns_); }
  Duration ThreadTime() const override { return Duration(processor_ns_); }
  void Sleep(Duration time, const std::stop_token& /*stop*/) override { Advance(time); }

 private:
  std::atomic<int64_t> elapsed_ns_ = 0;
  std::atomic<int64_t> processor_ns_ = 0;
};

}  // namespace takens
