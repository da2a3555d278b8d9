#pragma once

#include <span>
#include <vector>

#include "grid/slotter.h"

namespace takens {

// Readings whose stamps gave them no slot. They are kept for the two ways in which they may yet get one.
class Strays {
 public:
  void Add(TimedValue sample);
  // A sensor makes one reading an interval, whatever its clock says. So if `next` leaves a gap, the strays
  // since the newest sample are the readings of that gap, and this returns them with its stamps.
  std::vector<TimedValue> TakeBefore(TimedValue next, const Slotter& slotter);

  // Their stamps may be right, but ahead of their turn.
  void AddEarly(std::span<const TimedValue> samples);
  // One of those that comes next, in a gap before `next_ns`.
  std::optional<TimedValue> TakeEarly(int64_t next_ns, const Slotter& slotter);

  size_t latest() const { return latest_.size(); }
  bool has_early() const { return !early_.empty(); }
  void Transfer(Archive& archive) { archive(1, latest_)(2, early_); }

 private:
  std::vector<TimedValue> latest_;  // Since the newest sample, in order of arrival.
  std::vector<TimedValue> early_;   // The earliest stamp last.
};

}  // namespace takens
