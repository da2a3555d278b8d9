#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "events/event.h"

namespace takens {

// The latest events of all streams together, so that its size does not grow with their number. Any thread
// may use it.
class EventLog {
 public:
  // `now_ns` dates an event of a stream that has no times.
  void Add(std::string_view stream, Event event, int64_t now_ns);
  // Its latest hundred at most, oldest first.
  std::vector<Event> Of(std::string_view stream) const;

 private:
  struct Entry {
    std::string stream;
    Event event;
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
};

}  // namespace takens
