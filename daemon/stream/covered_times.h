#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "archive/archive.h"
#include "series/times.h"

namespace takens {

// The stretches of time for which a stream has had samples. A gathered slot that one of them ends in has
// only part of its readings, and can take the rest from a backfill.
class CoveredTimes {
 public:
  struct Stretch {
    int64_t first_ns = 0;
    int64_t last_ns = 0;

    void Transfer(Archive& archive) { archive(1, first_ns)(2, last_ns); }
  };

  void Add(Stretch stretch) {
    if (stretches_.size() >= kMostStretches) stretches_.erase(stretches_.begin());
    stretches_.push_back(stretch);
  }

  // From the first to the last covered time within `span`, if any.
  std::optional<Stretch> Within(Stretch span) const {
    std::optional<Stretch> covered;
    for (const Stretch& stretch : stretches_) {
      const Stretch part{std::max(stretch.first_ns, span.first_ns), std::min(stretch.last_ns, span.last_ns)};
      if (part.first_ns > part.last_ns) continue;
      covered = covered ? Stretch{std::min(covered->first_ns, part.first_ns),
                                  std::max(covered->last_ns, part.last_ns)}
                        : part;
    }
    return covered;
  }

  void Transfer(Archive& archive) { archive(1, stretches_); }

 private:
  static constexpr size_t kMostStretches =
      64;  // A bound on memory. The parts of a backfill mostly come in order.

  std::vector<Stretch> stretches_;
};

}  // namespace takens
