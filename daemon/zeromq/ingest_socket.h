#pragma once

#include "zeromq/socket_inlet.h"

namespace takens {

// The PULL socket. When it is not read its queues fill, and senders block: nothing is dropped.
class IngestSocket final : public SocketInlet {
 public:
  IngestSocket(ZeromqContext& context, const std::string& endpoint)
      : SocketInlet(context.max_message_bytes()), socket_(context.Socket(ZMQ_PULL)) {
    // For each sender. libzmq counts messages, not bytes, so this is as few as keep small ones at full speed.
    constexpr int kQueueMessages = 256;
    // Our clients' messages are of up to about 1 MiB, and a queue of them may take an eighth of the memory.
    const size_t affordable = std::max<size_t>(context.memory_bytes() >> 23, 4);
    socket_.set(zmq::sockopt::rcvhwm, static_cast<int>(std::min<size_t>(kQueueMessages, affordable)));
    endpoint_ = context.Bind(socket_, endpoint, "--ingest");
  }

  const std::string& endpoint() const { return endpoint_; }

 private:
  zmq::socket_t& socket() override { return socket_; }

  zmq::socket_t socket_;
  std::string endpoint_;
};

}  // namespace takens
