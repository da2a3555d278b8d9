#include "kafka/repeat_filter.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

TEST(RepeatFilter, DropsRepeatsButSoonHearsAStreamThatStartedAfresh) {
  RepeatFilter filter;
  const RepeatFilter::Clock::time_point start = RepeatFilter::Clock::now();
  EXPECT_TRUE(filter.IsNew("a", 7, start));
  EXPECT_TRUE(filter.IsNew("b", 1, start));
  EXPECT_FALSE(filter.IsNew("a", 7, start));
  EXPECT_FALSE(filter.IsNew("a", 1, start + RepeatFilter::kMemory));
  EXPECT_TRUE(filter.IsNew("b", 2, start + RepeatFilter::kMemory));
  EXPECT_TRUE(filter.IsNew("a", 2, start + 2 * RepeatFilter::kMemory));
  EXPECT_FALSE(filter.IsNew("b", 2, start + 2 * RepeatFilter::kMemory));
}

}  // namespace
}  // namespace takens
