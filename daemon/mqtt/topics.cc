#include "mqtt/topics.h"

#include <fmt/format.h>
#include <mosquitto.h>

#include <algorithm>
#include <bit>

#include "text/ascii.h"

namespace takens {

std::string OutputTopic(std::string_view prefix, OutputKind kind, std::string_view stream) {
  constexpr int kMaxLevels = 128;  // Mosquitto hangs up on a topic of over 200.
  std::string topic(prefix);
  topic += kind == OutputKind::kForecast ? "/forecast/" : "/event/";
  for (int levels = 1; !stream.empty();) {
    const char first = stream.front();
    const std::string_view character =
        stream.substr(0, std::max(std::countl_one(static_cast<uint8_t>(first)), 1));
    stream.remove_prefix(character.size());
    const bool allowed = first != '+' && first != '#' && first != '%' &&
                         (first != '/' || ++levels <= kMaxLevels) &&
                         mosquitto_validate_utf8(character.data(), character.size()) == MOSQ_ERR_SUCCESS;
    if (allowed) {
      topic += character;
    } else {
      for (const char byte : character) topic += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    }
  }
  return topic;
}

bool FilterMatches(const std::string& filter, const std::string& topic) {
  bool matches = false;
  mosquitto_topic_matches_sub(filter.c_str(), topic.c_str(), &matches);
  return matches;
}

bool FiltersOverlap(std::string_view a, std::string_view b) {
  const auto in_level = [](char c) { return c != '/'; };
  while (true) {
    const std::string_view level_a = ConsumeWhile(a, in_level);
    const std::string_view level_b = ConsumeWhile(b, in_level);
    if (level_a == "#" || level_b == "#") return true;
    if (level_a != level_b && level_a != "+" && level_b != "+") return false;
    // A last # fits its parent too.
    if (a.empty() || b.empty()) return a == b || a == "/#" || b == "/#";
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
}

void OwnTopics::Add(std::string_view prefix) {
  const std::scoped_lock lock(mutex_);
  starts_.insert(
      {OutputTopic(prefix, OutputKind::kForecast, ""), OutputTopic(prefix, OutputKind::kEvent, "")});
}

bool OwnTopics::Contains(std::string_view topic) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(starts_, [topic](const std::string& start) { return topic.starts_with(start); });
}

}  // namespace takens
