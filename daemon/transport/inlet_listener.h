#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace takens {

// One message as it came. It owns nothing.
struct Delivery {
  std::string_view topic;  // Empty if it has none.
  std::string_view payload;
  int64_t arrival_ns = 0;
  bool retained = false;           // A broker had kept it, for who knows how long.
  std::optional<int64_t> sent_ns;  // If a broker has dated it.
  std::optional<bool>
      now_retained;  // Whether it has replaced the one that the broker keeps, if that is known.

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
  // A broker that was asked for a lasting session had none to resume.
  virtual void OnNewSession() {}
  virtual void OnDisconnected(std::string_view cause) = 0;
};

}  // namespace takens
