#pragma once

#include <array>
#include <random>
#include <vector>

#include "unit/stream/rig.h"

namespace takens {

// A noisy wave, stamped about once a second, that suffers one fault after another.
class FaultySensor {
 public:
  enum Fault {
    kNotANumber,
    kGlitch,
    kCodes,
    kRepeats,
    kSwaps,
    kStray,
    kShortGap,
    kLongGap,
    kReboot,
    kClockAhead,
    kFreeze,
    kStep,
    kNewPeriod,
    kNewRate,
    kFaults
  };

  explicit FaultySensor(uint64_t seed) : random_(seed), seed_(seed) {}

  void Behave(int samples) {
    for (int i = 0; i < samples; ++i) Send(Read());
  }

  void Misbehave() { Misbehave(static_cast<Fault>(random_() % kFaults)); }

  void Misbehave(Fault fault) {
    const int length = 1 + static_cast<int>(random_() % 12);
    switch (fault) {
      case kNotANumber:
        return Garble(length, std::array<double, 3>{NAN, INFINITY, -1e300}[random_() % 3]);
      case kGlitch:
        return Garble(1, std::pow(-10.0, 3 + length));
      case kCodes:
        return Garble(5 * length, -9999);
      case kFreeze:
        return Garble(10 * length, Truth(0));
      case kRepeats:
      case kSwaps:
        for (int i = 0; i < length; ++i) {
          const Sample first = Read();
          const Sample second = Read();
          if (fault == kRepeats) Send(first);
          Send(second);
          Send(first);
        }
        return;
      case kStray:
        return Send({0, static_cast<int64_t>(random_())});
      case kShortGap:
      case kLongGap:
        for (int i = 0; i < (fault == kLongGap ? 100 : 1) * length; ++i) Read();
        return;
      case kReboot:
        clock_ns_ = 0;
        return;
      case kClockAhead:
        clock_ns_ += 1000 * kDayNs;
        return;
      case kStep:
        level_ = level_ == 0 ? 2 + length : 0;
        return;
      case kNewPeriod:
        period_ = 20.3 + 3 * length;
        return;
      case kNewRate:
        interval_ = 3 - interval_;
        return;
      case kFaults:
        return;
    }
  }

  // What it will read this many samples after the next, without the noise.
  double Truth(int64_t ahead) const {
    return level_ +
           std::sin(2 * std::numbers::pi * (phase_ + static_cast<double>(ahead * interval_) / period_));
  }
  int64_t next_time_ns() const { return clock_ns_; }

  std::vector<double> values;
  std::vector<int64_t> times_ns;

 private:
  struct Sample {
    double value;
    int64_t time_ns;
  };

  Sample Read() {
    const Sample sample{Truth(0) + 0.02 * Noise(++count_, seed_),
                        clock_ns_ + static_cast<int64_t>(random_() % 100) * kMillisecondNs};
    phase_ += interval_ / period_;
    clock_ns_ += interval_ * kSecondNs;
    return sample;
  }
  void Send(Sample sample) {
    values.push_back(sample.value);
    times_ns.push_back(sample.time_ns);
  }
  void Garble(int samples, double value) {
    for (int i = 0; i < samples; ++i) Send({value, Read().time_ns});
  }

  std::mt19937_64 random_;
  uint64_t seed_;
  int64_t count_ = 0;
  int64_t clock_ns_ = kTodayNs;
  int interval_ = 1;
  double phase_ = 0;
  double period_ = 47.3;
  double level_ = 0;
};

// About `count` samples, with a fault every few dozen.
inline FaultySensor BadlyFaulty(uint64_t seed, size_t count) {
  FaultySensor sensor(seed);
  while (sensor.values.size() < count) {
    sensor.Behave(70);
    sensor.Misbehave();
  }
  return sensor;
}

inline Samples SliceOf(const FaultySensor& sensor, size_t first, size_t end) {
  return {std::span(sensor.values).subspan(first, end - first),
          std::span(sensor.times_ns).subspan(first, end - first)};
}

}  // namespace takens
