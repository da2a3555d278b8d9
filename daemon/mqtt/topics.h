#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "mqtt/settings.h"
#include "transport/output_kind.h"

namespace takens {

// PREFIX/forecast/NAME or PREFIX/event/NAME. What MQTT does not allow in a topic is percent-encoded, and so
// is "%". `stream` must be UTF-8.
std::string OutputTopic(std::string_view prefix, OutputKind kind, std::string_view stream);

bool FilterMatches(const std::string& filter, const std::string& topic);
// Whether some topic could fit both.
bool FiltersOverlap(std::string_view a, std::string_view b);

// The topics that are the daemon's output, on any broker: two names may be one broker, or two may be bridged.
// A prefix stays for good, since its messages may still be on their way after a reload. Safe between threads.
class OwnTopics {
 public:
  OwnTopics() { Add(kDefaultMqttPrefix); }

  void Add(std::string_view prefix);
  bool Contains(std::string_view topic) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> starts_;
};

}  // namespace takens
