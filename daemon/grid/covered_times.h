#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "archive/archive.h"

namespace takens {

// The stretches of time for which a stream has had samples. A gathered slot that one of them ends in has
// only part of its readings, and can take the rest from a backlog or a backfill.
class CoveredTimes {
 public:
  struct Stretch {
    int64_t first_ns = 0;
    int64_t last_ns = 0;

    void Transfer(Archive& archive) { archive(1, first_ns)(2, last_ns); }
  };

  // It joins the stretches that are within `reach_ns` of it.
  void Add(Stretch stretch, double reach_ns);
  void Shift(double by_ns);
  // How many samples, an interval apart, the covered part of `span` has held.
  uint64_t SamplesWithin(Stretch span, double interval_ns) const;
  bool Meets(Stretch span) const { return SamplesWithin(span, /*interval_ns=*/HUGE_VAL) > 0; }

  void Transfer(Archive& archive);

 private:
  std::vector<Stretch> stretches_;  // In order of time.
};

}  // namespace takens
