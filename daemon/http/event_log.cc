#include "http/event_log.h"

#include <algorithm>

namespace takens {

void EventLog::Add(std::string_view stream, Event event, int64_t now_ns) {
  constexpr size_t kCapacity = 8192;
  event.time_ns = event.time_ns.value_or(now_ns);
  Entry entry{std::string(stream), std::move(event)};
  const std::scoped_lock lock(mutex_);
  if (entries_.size() == kCapacity) entries_.pop_front();
  entries_.push_back(std::move(entry));
}

std::vector<Event> EventLog::Of(std::string_view stream) const {
  constexpr size_t kMost = 100;
  std::vector<Event> events;
  const std::scoped_lock lock(mutex_);
  for (auto entry = entries_.rbegin(); entry != entries_.rend() && events.size() < kMost; ++entry) {
    if (entry->stream == stream) events.push_back(entry->event);
  }
  std::ranges::reverse(events);
  return events;
}

}  // namespace takens
