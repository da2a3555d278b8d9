#include "kafka/repeat_filter.h"

#include <utility>

namespace takens {

bool RepeatFilter::IsNew(const std::string& stream, uint64_t sequence, Clock::time_point now) {
  if (now - recent_since_ >= kMemory) {
    older_ = std::exchange(recent_, {});
    if (now - recent_since_ >= 2 * kMemory) older_.clear();
    recent_since_ = now;
  }
  for (const Sequences* seen : {&recent_, &older_}) {
    const auto found = seen->find(stream);
    if (found != seen->end() && sequence <= found->second) return false;
  }
  recent_[stream] = sequence;
  return true;
}

}  // namespace takens
