#include "mqtt/outbox.h"

namespace takens {

bool Outbox::Post(Item item) {
  const std::scoped_lock lock(mutex_);
  const bool was_empty = events_.empty() && forecasts_.empty();
  const Clock::time_point now = item.posted;
  if (item.kind == OutputKind::kForecast) forecast_bytes_ += item.message.size();
  (item.kind == OutputKind::kForecast ? forecasts_ : events_).push_back(std::move(item));
  Trim(now);
  return was_empty;
}

std::optional<Outbox::Item> Outbox::Take(bool events_may_go, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  Trim(now);
  if (events_.empty()) return forecasts_.empty() ? std::nullopt : std::optional(PopForecast());
  if (!events_may_go) return std::nullopt;
  Item event = std::move(events_.front());
  events_.pop_front();
  return event;
}

void Outbox::PutBack(Item item) {
  const std::scoped_lock lock(mutex_);
  if (item.kind == OutputKind::kForecast) forecast_bytes_ += item.message.size();
  (item.kind == OutputKind::kForecast ? forecasts_ : events_).push_front(std::move(item));
}

void Outbox::CountRefusal(OutputKind kind) {
  const std::scoped_lock lock(mutex_);
  ++(kind == OutputKind::kForecast ? losses_.forecasts : losses_.events);
  ++losses_.refused;
}

Outbox::Item Outbox::PopForecast() {
  Item forecast = std::move(forecasts_.front());
  forecasts_.pop_front();
  forecast_bytes_ -= forecast.message.size();
  return forecast;
}

void Outbox::Trim(Clock::time_point now) {
  for (; events_.size() > kMaxEvents; ++losses_.events) events_.pop_front();
  while (!forecasts_.empty() &&
         (forecast_bytes_ > kMaxForecastBytes || now - forecasts_.front().posted > kForecastLife)) {
    PopForecast();
    ++losses_.forecasts;
  }
}

bool Outbox::empty() const {
  const std::scoped_lock lock(mutex_);
  return events_.empty() && forecasts_.empty();
}

Outbox::Losses Outbox::losses() const {
  const std::scoped_lock lock(mutex_);
  return losses_;
}

}  // namespace takens
