#include "mqtt/quarantine.h"

#include <algorithm>

namespace takens {

void Quarantine::NoteBreak(Clock::time_point now) {
  // One break is a restart. Two this close may be a slow stream's forecasts.
  constexpr std::chrono::minutes kSuspiciouslySoon{20};
  // A round of a large site's streams, which on a local network takes under a second.
  constexpr size_t kAloneMessages = 1000;
  if (latest_break_ && now - *latest_break_ < kSuspiciouslySoon) alone_messages_ = kAloneMessages;
  latest_break_ = now;
}

bool Quarantine::MustGoAlone(const std::string& topic) {
  if (alone_messages_ == 0) return !suspects_.empty() && suspects_.Find(topic) != nullptr;
  --alone_messages_;
  return true;
}

bool Quarantine::Blame(const std::string& topic, Clock::time_point now) {
  Suspect& suspect = suspects_[topic];
  suspect.strikes = std::min(suspect.strikes + 1, kStrikes);
  if (suspect.strikes < kStrikes) return false;
  suspect.barred_until = now + kBarredFor;
  return true;
}

bool Quarantine::Bars(const std::string& topic, Clock::time_point now) {
  const Suspect* suspect = suspects_.empty() ? nullptr : suspects_.Find(topic);
  return suspect != nullptr && now < suspect->barred_until;
}

}  // namespace takens
