#include "text/time_zone.h"

#include <cctz/time_zone.h>

#include <string>

#include "text/calendar.h"
#include "text/duration.h"

namespace takens {

std::optional<TimeZone> TimeZone::Load(std::string_view name) {
  TimeZone zone;
  if (name != zone.name()) zone.name_ = std::make_shared<std::string>(name);
  if (const std::optional<int64_t> offset_ns = ParseUtcOffset(name)) {
    zone.offset_ns_ = *offset_ns;
    return zone;
  }
  cctz::time_zone rules;
  if (name.empty() || !cctz::load_time_zone(std::string(name), &rules)) return std::nullopt;
  zone.rules_ = std::make_shared<cctz::time_zone>(rules);
  return zone;
}

TimeZone::Moments TimeZone::Resolve(int64_t clock_ns) const {
  if (!rules_) return {clock_ns - offset_ns_, clock_ns - offset_ns_};
  const auto seconds = std::chrono::floor<std::chrono::seconds>(std::chrono::nanoseconds(clock_ns)).count();
  const cctz::time_zone::civil_lookup found = rules_->lookup(cctz::civil_second() + seconds);
  const auto to_ns = [&](auto moment) {
    return clock_ns + (moment.time_since_epoch().count() - seconds) * kSecondNs;
  };
  const bool skipped = found.kind == cctz::time_zone::civil_lookup::SKIPPED;
  return {to_ns(found.pre), to_ns(skipped ? found.pre : found.post), skipped};
}

TimeZone::Offset TimeZone::OffsetAt(int64_t time_ns) const {
  if (!rules_) return {offset_ns_};
  const cctz::time_point<cctz::seconds> moment(
      std::chrono::floor<cctz::seconds>(std::chrono::nanoseconds(time_ns)));
  Offset offset{rules_->lookup(moment).offset * kSecondNs};
  if (cctz::time_zone::civil_transition change; rules_->next_transition(moment, &change)) {
    const int64_t seconds = rules_->lookup(change.to).trans.time_since_epoch().count();
    if (seconds < INT64_MAX / kSecondNs) offset.until_ns = seconds * kSecondNs;
  }
  return offset;
}

}  // namespace takens
