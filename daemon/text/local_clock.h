#pragma once

#include <cstdint>
#include <optional>

#include "text/time_zone.h"

namespace takens {

// Follows one clock's times, to tell which pass of the hour that repeats in autumn continues them.
class LocalClock {
 public:
  int64_t Choose(const TimeZone::Moments& moments) const;
  void Follow(int64_t time_ns);

  const std::optional<int64_t>& last_ns() const { return last_ns_; }

 private:
  std::optional<int64_t> last_ns_;
  double last_step_ns_ = 0;
  double usual_step_ns_ = 0;  // The shorter of the last two steps forwards, so that one gap does not count.
};

}  // namespace takens
