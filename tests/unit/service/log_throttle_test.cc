#include "service/log_throttle.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

using namespace std::chrono_literals;

TEST(LogThrottle, AdmitsABurstAndThenSaysHowManyItHeldBack) {
  LogThrottle throttle;
  const LogThrottle::Clock::time_point start;
  for (int i = 0; i < 5; ++i) EXPECT_EQ(throttle.Admit(start), "");
  for (int i = 0; i < 7; ++i) EXPECT_EQ(throttle.Admit(start + 9s), std::nullopt);
  EXPECT_EQ(throttle.Admit(start + 10s), " (and 7 more such, not shown)");
  EXPECT_EQ(throttle.Admit(start + 10s), std::nullopt);
}

TEST(LogThrottle, ALongQuietEarnsOneBurstAndNoMore) {
  LogThrottle throttle;
  const LogThrottle::Clock::time_point start;
  throttle.Admit(start);
  int admitted = 0;
  for (int i = 0; i < 100; ++i) admitted += throttle.Admit(start + 24h).has_value();
  EXPECT_EQ(admitted, 5);
}

}  // namespace
}  // namespace takens
