#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "grid/slotter.h"

namespace takens {

// Samples in a row that follow each other but not the newest, and the evidence that they are the sensor's
// present. Until there is enough, they wait.
class WaitingRun {
 public:
  // What one of its slots shows, beside the history's.
  enum class Evidence : int8_t { kResent = -1, kNone = 0, kNew = 1 };

  // What its first sample suggests.
  struct Hints {
    bool ahead = true;                // Of the newest.
    bool repeats_first = false;       // It is the stream's very first sample again.
    uint64_t stamps_against_gap = 0;  // So many outweigh the gap that it falls in. 0 if none do.
  };

  WaitingRun() = default;
  WaitingRun(TimedValue first, const Hints& hints, std::optional<int64_t> arrival_ns)
      : hints_(hints), first_ns_(first.time_ns), arrival_ns_(arrival_ns) {}

  bool IsFollowedBy(TimedValue sample, const Slotter& slotter) const;
  // Returns how many of its oldest it has given up, from a resend too old to compare.
  size_t Add(TimedValue sample);
  bool IsBelieved(const Slotter& slotter, std::optional<int64_t> arrival_ns) const;

  // A run behind the newest is compared with the history, a slot at a time. These samples are the next
  // slot's.
  std::span<const TimedValue> uncompared() const { return std::span(samples_).subspan(compared_); }
  const std::optional<TimedValue>& last_compared() const { return last_compared_; }
  void NoteCompared(Evidence evidence);
  // The evidence leans to its being a resend,
  bool seems_resent() const { return score_ < 0 || (score_ == 0 && agreed_); }
  // or proves it.
  bool resent() const;
  void NoteAgreement() { agreed_ = true; }

  // Takes the latest so many out of it.
  std::vector<TimedValue> Take(size_t count);
  std::span<const TimedValue> samples() const { return samples_; }
  const std::optional<TimedValue>& last() const { return last_; }
  int64_t first_ns() const { return first_ns_; }
  bool ahead() const { return hints_.ahead; }
  bool repeats_first() const { return hints_.repeats_first; }
  // How many samples it keeps from the stream. Those that may be a resend count only once they are many.
  size_t withheld() const;

  void Transfer(Archive& archive);

 private:
  std::vector<TimedValue> samples_;
  Hints hints_;
  int64_t first_ns_ = 0;
  std::optional<int64_t> arrival_ns_;  // Of the first.
  std::optional<TimedValue> last_;
  uint64_t stamps_ = 0;  // Different ones.
  size_t compared_ = 0;
  std::optional<TimedValue> last_compared_;
  int32_t score_ = 0;  // Slots that differ from the history, less those that agree.
  bool agreed_ = false;
};

}  // namespace takens
