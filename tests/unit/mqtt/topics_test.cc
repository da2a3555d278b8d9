#include "mqtt/topics.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace takens {
namespace {

TEST(Topics, FiltersOverlapJustIfTheLibraryMatchesSomeTopicToBoth) {
  const std::string filters[] = {"#",   "+",   "a",     "b",     "a/#", "a/+",  "a/b",
                                 "+/b", "+/+", "a/b/#", "a/+/a", "b/#", "+/a/+"};
  std::vector<std::string> topics = {"a", "b"};
  for (size_t i = 0; i < 6; ++i) topics.insert(topics.end(), {topics[i] + "/a", topics[i] + "/b"});
  for (const std::string& a : filters) {
    for (const std::string& b : filters) {
      const auto fits_both = [&](const std::string& topic) {
        return FilterMatches(a, topic) && FilterMatches(b, topic);
      };
      EXPECT_EQ(FiltersOverlap(a, b), std::ranges::any_of(topics, fits_both)) << a << ' ' << b;
    }
  }
}

}  // namespace
}  // namespace takens
