#include "service/overlap.h"

#include <fmt/format.h>

#include <algorithm>

#include "mqtt/topics.h"
#include "service/stable_hash.h"

namespace takens {
namespace {

// The first may be a broken connection, after which the source has its backlog.
constexpr int kFailuresWhenDown = 2;

// It changes with whatever decides which streams a source feeds, so none is kept by a source that has ceased
// to.
uint64_t IdOf(const SourceSettings& source) {
  const PayloadOptions& payload = source.payload;
  std::string text = fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", source.endpoint, source.mqtt.user, FormatName(payload.format),
      payload.stream, payload.channels, payload.name_pointer.value_or("auto"),
      fmt::join(source.topics.globs(), "\t"), fmt::join(source.excluded.globs(), "\t"));
  for (const JsonField& field : payload.fields) text += fmt::format("\n{}={}", field.pointer, field.stream);
  if (payload.time_required) text += '\n' + payload.time_pointers.front();
  return StableHash(text, source.twin);
}

}  // namespace

Overlap::Overlap(const SourceSettings& source, const std::vector<SourceSettings>& all) {
  if (!source.is_mqtt()) return;
  const MqttUrl url = source.broker().url;
  for (const SourceSettings& other : all) {
    if (&other == &source || !other.is_mqtt()) continue;
    const MqttUrl other_url = other.broker().url;
    if (IsSameBroker(url, other_url) && FiltersOverlap(url.topic, other_url.topic))
      rivals_.push_back({IdOf(other), other_url.topic});
  }
  if (!rivals_.empty()) id_ = IdOf(source);
}

void Overlap::NoteConnection(bool connected, Failures& failures) const {
  if (rivals_.empty()) return;
  if (!connected) {
    failures[id_] = std::min(failures[id_] + 1, kFailuresWhenDown);
    return;
  }
  // When the broker returns, each source must get its chance to fetch its own backlog.
  failures.erase(id_);
  for (const Rival& rival : rivals_) failures.erase(rival.id);
}

bool Overlap::Contest(std::string_view stream, const std::string& topic, SensorRegister& sensors,
                      const Failures& failures) const {
  const SensorRecord* record = sensors.Find(stream);
  const uint64_t keeper = record != nullptr ? record->source : 0;
  if (keeper == id_) return true;
  const auto rival = std::ranges::find(rivals_, keeper, &Rival::id);
  const auto down = [&](uint64_t id) {
    return failures.contains(id) && failures.at(id) == kFailuresWhenDown;
  };
  if (rival != rivals_.end() && (!down(keeper) || down(id_))) return !FilterMatches(rival->filter, topic);
  if (std::ranges::any_of(rivals_, [&](const Rival& other) { return FilterMatches(other.filter, topic); }))
    sensors.Update(stream, [this](SensorRecord& own) { own.source = id_; });
  return true;
}

}  // namespace takens
