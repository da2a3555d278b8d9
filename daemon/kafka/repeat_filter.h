#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <unordered_map>

namespace takens {

// Tells a forecast that a takeover has repeated from a new one, by stream and sequence. It remembers a stream
// for one to two minutes, which bounds its memory, and its silence about a stream that has started afresh.
class RepeatFilter {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::minutes kMemory{1};

  bool IsNew(const std::string& stream, uint64_t sequence, Clock::time_point now);

 private:
  using Sequences = std::unordered_map<std::string, uint64_t>;

  Sequences recent_;
  Sequences older_;
  Clock::time_point recent_since_;
};

}  // namespace takens
