#pragma once

#include <chrono>
#include <string>

#include "transport/inlet_listener.h"

namespace takens {

// A way that samples come in by. One thread at a time may use it.
class Inlet {
 public:
  using Clock = std::chrono::steady_clock;

  struct Burst {
    size_t messages = 0;
    size_t bytes = 0;
    bool more = true;  // The burst ended at its limit, so the descriptor will not signal what is left.

    bool full() const { return messages >= 256 || bytes >= 1 << 17; }
  };

  virtual ~Inlet() = default;

  // Reads a bounded amount without blocking.
  virtual Burst Read(InletListener& listener) = 0;
  // Becomes readable when something changes, once Read has found no more. Tend may replace it.
  virtual int descriptor() = 0;
  // Looks after the connection. Call it several times a second, and Read after it.
  virtual void Tend(Clock::time_point /*now*/, InletListener& /*listener*/) {}

  // At a stop, this follows each round of reads. Returns whether more is on its way, and worth a wait.
  virtual bool WindDown() { return false; }
  // Nothing will be read after this.
  virtual void Close() {}
};

// Why a message of this size is refused, or nothing.
inline std::string SizeRefusal(size_t bytes, size_t max_bytes) {
  if (bytes <= max_bytes) return {};
  return "its " + std::to_string(bytes) + " bytes are over the limit of " + std::to_string(max_bytes >> 20) +
         " MiB; see --max-message-mib";
}

}  // namespace takens
