#include "mqtt/outbox.h"

#include <gtest/gtest.h>

namespace takens {
namespace {

using namespace std::chrono_literals;

constexpr Outbox::Clock::time_point kStart;

std::string TakeAll(Outbox& outbox, Outbox::Clock::time_point now = kStart) {
  std::string firsts;
  while (const auto item = outbox.Take(/*events_may_go=*/true, now)) firsts += item->message.front();
  return firsts;
}

TEST(Outbox, NoForecastOvertakesAnEvent) {
  Outbox outbox;
  EXPECT_TRUE(outbox.Post({OutputKind::kEvent, "B", kStart}));
  EXPECT_FALSE(outbox.Post({OutputKind::kForecast, "f", kStart}));
  outbox.PutBack({OutputKind::kEvent, "A", kStart});
  EXPECT_FALSE(outbox.Take(/*events_may_go=*/false, kStart));
  EXPECT_EQ(TakeAll(outbox), "ABf");
  EXPECT_TRUE(outbox.empty());
}

TEST(Outbox, AnOutageCostsOldForecastsAndNoEvents) {
  Outbox outbox;
  outbox.Post({OutputKind::kForecast, "old", kStart});
  outbox.Post({OutputKind::kEvent, "Event", kStart});
  outbox.Post({OutputKind::kForecast, "new", kStart + 1h});
  EXPECT_EQ(TakeAll(outbox, kStart + 1h + 1s), "En");
  EXPECT_EQ(outbox.losses().forecasts, 1);
  EXPECT_EQ(outbox.losses().events, 0);
}

TEST(Outbox, PastItsLimitsTheOldestGoAndAreCounted) {
  Outbox outbox;
  for (const char mark : {'a', 'b', 'c'})
    outbox.Post({OutputKind::kForecast, std::string(Outbox::kMaxForecastBytes / 2, mark), kStart});
  EXPECT_EQ(TakeAll(outbox), "bc");
  for (size_t i = 0; i < Outbox::kMaxEvents + 2; ++i)
    outbox.Post({OutputKind::kEvent, i < 2 ? "x" : "E", kStart});
  EXPECT_EQ(TakeAll(outbox), std::string(Outbox::kMaxEvents, 'E'));
  EXPECT_EQ(outbox.losses().forecasts, 1);
  EXPECT_EQ(outbox.losses().events, 2);
}

}  // namespace
}  // namespace takens
