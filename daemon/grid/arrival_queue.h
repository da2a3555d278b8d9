#pragma once

#include <vector>

#include "grid/slotter.h"

namespace takens {

// Samples without times are stamped as they arrive, so after an outage those that were held up come with
// nearly one stamp. They wait here, and are then spread back over the gap.
class ArrivalQueue {
 public:
  // The interval before the newest sample.
  void NoteGap(double gap_ns) { gap_ns_ = gap_ns; }
  bool Admits(TimedValue sample, const Slotter& slotter) const;
  void Add(TimedValue sample) { samples_.push_back(sample); }
  // Empties it. Returns the newest sample and these, an interval apart, less the oldest if the gap has no
  // room for all.
  std::vector<TimedValue> Take(const Slotter& slotter);

  bool empty() const { return samples_.empty(); }
  size_t size() const { return samples_.size(); }
  // After so long with no sample, no more are on their way.
  static double PatienceNs(const Slotter& slotter);

  void Transfer(Archive& archive);

 private:
  double RoomUpTo(int64_t time_ns, const Slotter& slotter) const;

  std::vector<TimedValue> samples_;
  double gap_ns_ = 0;
};

}  // namespace takens
