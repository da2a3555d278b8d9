#include "service/retained_messages.h"

#include <utility>

#include "text/duration.h"

namespace takens {

bool RetainedMessages::Fit(Input& input, const Delivery& message, bool holds) {
  Samples& samples = input.samples;
  // A retained command would be obeyed again at every connection.
  if (samples.values.empty() || samples.reset) return false;
  if (samples.times_ns.empty()) {
    // Its age is unknown. But where a value stands until the next, it is the present one.
    if (!holds || input.kind != InputKind::kSamples) return false;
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
