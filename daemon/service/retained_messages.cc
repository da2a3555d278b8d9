#include "service/retained_messages.h"

#include <utility>

#include "service/stable_hash.h"
#include "text/duration.h"

namespace takens {

void RetainedMessages::NoteLive(std::string_view stream, const Delivery& message) {
  Heard& heard = heard_[stream];
  heard.connection = connection_;
  if (message.now_retained == true) return NoteRetained(stream, StableHash(message.payload));
  const uint64_t hash = std::exchange(heard.retained, 0);
  if (hash != 0 && message.now_retained == false && holds_(stream)) NoteOutdated(stream, hash);
}

void RetainedMessages::NoteOutdated(std::string_view stream, uint64_t hash) {
  sensors_.Update(stream, [hash](SensorRecord& own) { own.outdated_retained = hash; });
}

void RetainedMessages::NoteRetained(std::string_view stream, uint64_t hash) {
  heard_[stream].retained = hash;
  if (const SensorRecord* record = sensors_.Find(stream); record != nullptr && record->outdated_retained != 0)
    sensors_.Update(stream, [](SensorRecord& own) { own.outdated_retained = 0; });
}

bool RetainedMessages::IsOutdated(std::string_view stream, uint64_t hash) {
  // A backlog may have been cut short. But only if it ended in a retained message is another one surely
  // newer.
  if (const Heard* heard = heard_.Find(stream); heard != nullptr && heard->connection == connection_)
    return heard->retained == 0 || heard->retained == hash;
  const SensorRecord* record = sensors_.Find(stream);
  return record != nullptr && record->outdated_retained == hash;
}

bool RetainedMessages::Fit(Input& input, const Delivery& message) {
  const bool holds = holds_(input.stream);
  Samples& samples = input.samples;
  // A retained command would be obeyed again at every connection.
  if (samples.values.empty() || samples.reset) return false;
  if (samples.times_ns.empty()) {
    // Its age is unknown. But where a value stands until the next, it is the present one.
    if (!holds || input.kind != InputKind::kSamples) return false;
    const uint64_t hash = StableHash(message.payload);
    if (IsOutdated(input.stream, hash)) {
      // Without the senders' flags, a later message may have been retained too, and this value sent again.
      if (message.now_retained && heard_[input.stream].retained == 0) NoteOutdated(input.stream, hash);
      return false;
    }
    NoteRetained(input.stream, hash);
    samples.values = samples.values.last(1);
    if (stamps_) samples.times_ns = {&message.arrival_ns, 1};
    return true;
  }

  // Again and again, an old time would pass for a clock that has been set back.
  const size_t hash = std::hash<std::string_view>()(message.payload);
  if (std::exchange(seen_[input.stream], hash) == hash) return false;
  // A held value has stood since it was sent, unless the time is on some clock that was never set.
  constexpr int64_t kOldestNs = 365 * kDayNs;
  const int64_t sent_ns = samples.times_ns.back();
  if (holds && sent_ns < message.arrival_ns && sent_ns > message.arrival_ns - kOldestNs)
    samples.arrival_ns = sent_ns;
  return true;
}

}  // namespace takens
