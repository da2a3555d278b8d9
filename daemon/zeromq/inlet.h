#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "zeromq/context.h"

namespace takens {

// Takes what an inlet reads. Its texts are safe for a log.
class InletListener {
 public:
  virtual ~InletListener() = default;

  // `topic` is empty if the message had one frame. Returns why the message is malformed, or nothing.
  virtual std::string_view OnMessage(std::string_view topic, std::string_view payload) = 0;
  // `peer` is the sender's address, or empty if unknown.
  virtual void OnMalformed(std::string_view cause, std::string_view peer) = 0;
  virtual void OnConnected() = 0;
  virtual void OnDisconnected(std::string_view cause) = 0;
};

// A socket that samples come in by. One thread at a time may use it.
class Inlet {
 public:
  using Clock = std::chrono::steady_clock;

  struct Burst {
    size_t messages = 0;
    size_t bytes = 0;
    bool more = true;  // The burst ended at its limit, so the descriptor will not signal what is left.
  };

  virtual ~Inlet() = default;

  // Reads a bounded amount without blocking.
  Burst Read(InletListener& listener);
  // Becomes readable when something changes, once Read has found no more. Tend may replace it.
  int descriptor();
  // Looks after the connection. Call it several times a second, and Read after it.
  virtual void Tend(Clock::time_point /*now*/, InletListener& /*listener*/) {}

 protected:
  explicit Inlet(size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  virtual zmq::socket_t& socket() = 0;
  // Whether any message has been read since the previous call.
  bool TakeActivity();

 private:
  size_t max_message_bytes_;
  bool active_ = false;
};

// The PULL socket. When it is not read its queues fill, and senders block: nothing is dropped.
class IngestSocket final : public Inlet {
 public:
  IngestSocket(ZeromqContext& context, const std::string& endpoint);
  ~IngestSocket() override;

  const std::string& endpoint() const { return endpoint_; }

 private:
  zmq::socket_t& socket() override { return *socket_; }

  std::unique_ptr<zmq::socket_t> socket_;
  std::string endpoint_;
};

}  // namespace takens
