#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "transport/inlet.h"
#include "zeromq/context.h"

namespace takens {

// An inlet that is a ZeroMQ socket.
class SocketInlet : public Inlet {
 public:
  Burst Read(InletListener& listener) final;
  int descriptor() final;

 protected:
  explicit SocketInlet(size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  virtual zmq::socket_t& socket() = 0;
  // Whether any message has been read since the previous call.
  bool TakeActivity();

 private:
  size_t max_message_bytes_;
  bool active_ = false;
  bool drained_ = true;
};

// The PULL socket. When it is not read its queues fill, and senders block: nothing is dropped.
class IngestSocket final : public SocketInlet {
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
