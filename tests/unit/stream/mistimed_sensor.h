#pragma once

#include <map>
#include <random>
#include <vector>

#include "unit/stream/rig.h"

namespace takens {

// A sensor that reads once a second, and whose clock and link go wrong. Its readings are all sound and all
// different, so each can be looked for in a history.
class MistimedSensor {
 public:
  enum Fault {
    kOutage,      // Readings are lost.
    kQueue,       // They are held up, and stamped as they arrive all at once.
    kBacklog,     // They are held up, and follow the first live ones with their own stamps.
    kResend,      // Earlier ones come again.
    kClockAhead,  // The stamps are out by a fixed amount.
    kClockBehind,
    kClockAheadAtBoot,  // With an outage on either side.
    kClockHops,         // By one amount after another.
    kReboot,            // After an outage they count from 1970.
    kClockStops,
    kGarbageStamps,
    kExtraSamples,  // A burst of other values.
    kFaults
  };

  struct Sample {
    double value = 0;
    int64_t time_ns = 0;
    int64_t arrival_ns = 0;
  };

  // No fault lasts much over `longest` readings.
  MistimedSensor(uint64_t seed, int longest, double jitter)
      : random_(seed), seed_(seed), longest_(longest), jitter_(jitter) {}

  void Behave(int count, double offset = 0) {
    for (int i = 0; i < count; ++i) Send(Read(offset));
  }

  void Misbehave(Fault fault) {
    const auto length = static_cast<int>(Draw(1, longest_));
    switch (fault) {
      case kOutage:
        second_ += length;
        return;
      case kQueue: {
        const std::vector<Sample> queue = Hold(length + 1);
        for (int64_t i = 0; const Sample& sample : queue)
          Send({sample.value, queue.back().time_ns + 300 * i++});
        return;
      }
      case kBacklog: {
        const std::vector<Sample> backlog = Hold(length);
        Behave(static_cast<int>(Draw(1, 30)));
        for (const Sample& sample : backlog) Send(sample);
        return;
      }
      case kResend:
        for (auto sent = good_.lower_bound(std::max(second_ - length, boot_second_)); sent != good_.end();
             ++sent)
          Send(sent->second);
        return;
      case kClockAhead:
        return Behave(length, Draw(20, 1e8));
      case kClockAheadAtBoot:
        second_ += static_cast<int>(Draw(1, 1000));
        Behave(length, Draw(1e4, 1e8));
        boot_second_ = second_ += static_cast<int>(Draw(1, 1000));
        return;
      case kClockBehind: {
        // Stamps that fall in a gap cannot be told from its backlog.
        const double offset = Draw(20, 1e8);
        const auto since = good_.lower_bound(second_ - static_cast<int64_t>(offset) - 1);
        const bool unbroken = std::distance(since, good_.end()) >= static_cast<int64_t>(offset);
        return Behave(length, -offset - (unbroken ? 0 : 1e5));
      }
      case kClockHops:
        for (int hop = 0; hop < 5; ++hop)
          Behave(1 + length / 5, (random_() % 2 == 0 ? 1 : -1) * Draw(1e5, 1e8));
        return;
      case kReboot:
        second_ += static_cast<int>(Draw(1, 100));
        return Behave(length, -static_cast<double>(Second(second_)) / kSecondNs);
      case kClockStops:
        for (const int64_t time_ns = sent.back().time_ns; const Sample& sample : Hold(length))
          Send({sample.value, time_ns});
        return;
      case kGarbageStamps:
        for (int i = 0; i < length; ++i) Send({Read(0).value, static_cast<int64_t>(random_())});
        return;
      case kExtraSamples:
        for (int64_t i = 1, time_ns = sent.back().time_ns; i <= length; ++i)
          Send({0.01 * Noise(i), time_ns + 300 * i});
        return;
      case kFaults:
        return;
    }
  }

  // By the second at which each was read.
  const std::map<int64_t, Sample>& readings() const { return good_; }
  int64_t next_second() const { return second_; }

  std::vector<Sample> sent;

 private:
  // Evenly on a logarithmic scale.
  double Draw(double least, double most) {
    return least * std::pow(most / least, std::uniform_real_distribution()(random_));
  }
  Sample Read(double offset) {
    const double second =
        static_cast<double>(second_) + jitter_ * std::uniform_real_distribution(-1.0, 1.0)(random_);
    Sample sample = good_[second_] = {Wave(second_) + 0.02 * Noise(second_, seed_), Second(second)};
    sample.time_ns += std::llround(offset * kSecondNs);
    ++second_;
    return sample;
  }
  std::vector<Sample> Hold(int count) {
    std::vector<Sample> held(count);
    for (Sample& sample : held) sample = Read(0);
    return held;
  }
  void Send(Sample sample) {
    sent.push_back({sample.value, sample.time_ns, Second(static_cast<double>(second_) - 0.7)});
  }

  std::mt19937_64 random_;
  uint64_t seed_;
  int longest_;
  double jitter_;
  int64_t second_ = 0;
  int64_t boot_second_ = 0;  // A resend starts no earlier: the right stamps of a boot were never known.
  std::map<int64_t, Sample> good_;
};

}  // namespace takens
