#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace takens {

// One message as it came. It owns nothing.
struct Delivery {
  std::string_view topic;  // Empty if it has none.
  std::string_view payload;
  int64_t arrival_ns = 0;
  bool retained = false;           // A broker had kept it, for who knows how long.
  std::optional<int64_t> sent_ns;  // If a broker has dated it.

  // For samples that have no time.
  std::optional<int64_t> stamp_ns() const {
    return retained ? std::nullopt : std::optional(sent_ns.value_or(arrival_ns));
  }
};

// Takes what an inlet reads. Its texts are safe for a log.
class InletListener {
 public:
  virtual ~InletListener() = default;

  // Returns why the message is malformed, or nothing.
  virtual std::string_view OnMessage(const Delivery& message) = 0;
  // `peer` is the sender's address or, through a broker, its topic. It is empty if unknown.
  virtual void OnMalformed(std::string_view cause, std::string_view peer) = 0;
  // This many messages came faster than they were read, and are lost.
  virtual void OnOverflow(uint64_t messages) = 0;
  virtual void OnConnected() = 0;
  virtual void OnDisconnected(std::string_view cause) = 0;
};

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
};

// Why a message of this size is refused, or nothing.
inline std::string SizeRefusal(size_t bytes, size_t max_bytes) {
  if (bytes <= max_bytes) return {};
  return "its " + std::to_string(bytes) + " bytes are over the limit of " + std::to_string(max_bytes >> 20) +
         " MiB; see --max-message-mib";
}

}  // namespace takens
