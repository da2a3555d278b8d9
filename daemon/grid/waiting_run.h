#pragma once

#include <optional>
#include <span>
#include <vector>

#include "grid/slotter.h"

namespace takens {

// Samples in a row that follow each other but not the newest, and the evidence that they are the sensor's
// present. Until there is enough, they wait.
class WaitingRun {
 public:
  // What its first sample suggests.
  enum class Hint : uint8_t {
    kNone,
    kReturn,  // It is stamped as if an earlier leap had never been.
    kResend,  // It is the stream's very first sample again.
  };

  WaitingRun() = default;
  WaitingRun(TimedValue first, bool ahead, Hint hint, std::optional<int64_t> arrival_ns)
      : ahead_(ahead), hint_(hint), first_ns_(first.time_ns), arrival_ns_(arrival_ns) {}

  bool IsFollowedBy(TimedValue sample, const Slotter& slotter) const;
  // Returns how many of its oldest it has given up, from a resend too old to compare.
  size_t Add(TimedValue sample);
  bool IsBelieved(const Slotter& slotter, std::optional<int64_t> arrival_ns) const;

  // A run behind the newest is compared with the history, a slot at a time. These samples are the next
  // slot's.
  std::span<const TimedValue> uncompared() const { return std::span(samples_).subspan(compared_); }
  const std::optional<TimedValue>& last_compared() const { return last_compared_; }
  // `weight` is 1 if they show that the run is new, -1 that it has come before, and 0 for neither.
  void NoteCompared(int weight);
  bool agreed() const { return agreed_; }
  // Nothing that it holds is new.
  bool resent() const { return agreed_ && witnesses_ == 0; }

  // Takes the latest so many out of it.
  std::vector<TimedValue> Take(size_t count);
  std::span<const TimedValue> samples() const { return samples_; }
  const std::optional<TimedValue>& last() const { return last_; }
  bool ahead() const { return ahead_; }
  Hint hint() const { return hint_; }
  // How many samples it keeps from the stream. A resend's first slots do not count.
  size_t withheld() const { return ahead_ || witnesses_ > 1 || hint_ == Hint::kResend ? samples_.size() : 0; }

  void Transfer(Archive& archive);

 private:
  std::vector<TimedValue> samples_;
  bool ahead_ = true;
  Hint hint_ = Hint::kNone;
  int64_t first_ns_ = 0;
  std::optional<int64_t> arrival_ns_;  // Of the first.
  std::optional<TimedValue> last_;
  uint64_t stamps_ = 0;  // Different ones.
  size_t compared_ = 0;
  std::optional<TimedValue> last_compared_;
  uint32_t witnesses_ = 0;  // Slots that differ from the history, less those that agree.
  bool agreed_ = false;
};

}  // namespace takens
