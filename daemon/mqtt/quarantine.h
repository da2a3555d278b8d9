#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include "wire/recent_map.h"

namespace takens {

// Finds the messages over which a broker hangs up, which is how MQTT 3.1.1 refuses one. After a break,
// messages go alone, each confirmed before the next, so that a further break shows its cause.
class Quarantine {
 public:
  using Clock = std::chrono::steady_clock;

  // A broker that only happens to fail is unlikely to do so this often at the same message.
  static constexpr int kStrikes = 3;
  // Then it is tried again, in case the broker's rules have changed.
  static constexpr std::chrono::minutes kBarredFor{1};

  // The connection has failed after some message was sent.
  void NoteBreak(Clock::time_point now);
  // Call it once for each message.
  bool MustGoAlone(const std::string& topic);
  // The message that went alone was the last. Returns whether that shows it to be refused.
  bool Blame(const std::string& topic, Clock::time_point now);
  void Acquit(const std::string& topic) { suspects_.Erase(topic); }
  // Whether the topic has just been refused, so that a message of little worth should not cost another break.
  bool Bars(const std::string& topic, Clock::time_point now);

 private:
  struct Suspect {
    int strikes = 0;
    Clock::time_point barred_until;
  };

  RecentMap<Suspect> suspects_;
  std::optional<Clock::time_point> latest_break_;
  size_t alone_messages_ = 0;  // Still to go so, whatever their topic.
};

}  // namespace takens
