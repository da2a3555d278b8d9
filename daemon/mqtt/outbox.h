#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>

#include "mqtt/topics.h"

namespace takens {

// What waits for the broker. An event is worth having late, and a forecast is not: another follows, which
// repeats the state of the alarms. Past a limit, the oldest go. Safe between threads.
class Outbox {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr size_t kMaxEvents = 100'000;
  static constexpr size_t kMaxForecastBytes = 64 << 20;
  static constexpr std::chrono::seconds kForecastLife{10};

  struct Item {
    OutputKind kind = OutputKind::kForecast;
    std::string message;  // A Forecast or an Event, serialised.
    Clock::time_point posted;
  };

  struct Losses {
    uint64_t forecasts = 0;
    uint64_t events = 0;
    uint64_t refused = 0;  // Those of both that the broker would not take.
  };

  // Returns whether the outbox was empty.
  bool Post(Item item);
  // Events go first, so that none comes after the forecast that followed it. While they must wait, all do.
  std::optional<Item> Take(bool events_may_go, Clock::time_point now);
  // For what the broker has not confirmed. Bring back the newest first.
  void PutBack(Item item);
  void CountRefusal(OutputKind kind);

  bool empty() const;
  Losses losses() const;

 private:
  Item PopForecast();
  void Trim(Clock::time_point now);

  mutable std::mutex mutex_;
  std::deque<Item> events_;
  std::deque<Item> forecasts_;
  size_t forecast_bytes_ = 0;
  Losses losses_;
};

}  // namespace takens
