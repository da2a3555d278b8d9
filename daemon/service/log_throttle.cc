#include "service/log_throttle.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace takens {

std::optional<std::string> LogThrottle::Admit(Clock::time_point now) {
  constexpr std::chrono::seconds kPeriod(10);
  constexpr int kBurst = 5;
  const std::scoped_lock lock(mutex_);
  if (paid_until_ > now + (kBurst - 1) * kPeriod) {
    ++held_back_;
    return std::nullopt;
  }
  paid_until_ = std::max(paid_until_, now) + kPeriod;
  return held_back_ == 0 ? "" : fmt::format(" (and {} more such, not shown)", std::exchange(held_back_, 0));
}

}  // namespace takens
