#include "text/local_clock.h"

#include <algorithm>
#include <cmath>

namespace takens {

int64_t LocalClock::Choose(const TimeZone::Moments& moments) const {
  if (moments.earlier_ns == moments.later_ns || !last_ns_) return moments.earlier_ns;
  if (usual_step_ns_ == 0) return moments.earlier_ns > *last_ns_ ? moments.earlier_ns : moments.later_ns;
  const auto miss = [&](int64_t ns) {
    return std::abs(static_cast<double>(ns) - static_cast<double>(*last_ns_) - usual_step_ns_);
  };
  return miss(moments.later_ns) < miss(moments.earlier_ns) ? moments.later_ns : moments.earlier_ns;
}

void LocalClock::Follow(int64_t time_ns) {
  if (last_ns_ && time_ns > *last_ns_) {
    const double step_ns = static_cast<double>(time_ns) - static_cast<double>(*last_ns_);
    usual_step_ns_ = last_step_ns_ > 0 ? std::min(step_ns, last_step_ns_) : step_ns;
    last_step_ns_ = step_ns;
  }
  last_ns_ = time_ns;
}

}  // namespace takens
