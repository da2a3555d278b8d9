#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "zeromq/peer_table.h"
#include "zeromq/socket_inlet.h"

namespace takens {

// The PULL socket. When it is not read its queues fill, and senders block: nothing is dropped.
//
// ZeroMQ has no acknowledgements, so the connection beneath it gives them. One that its sender ends is closed
// only when all its messages have been taken. A sender that resends is told how many that was, then or at a
// stop.
class IngestSocket final : public SocketInlet {
 public:
  IngestSocket(ZeromqContext& context, const std::string& endpoint);

  Burst Read(InletListener& listener) override;
  bool WindDown() override;
  void Close() override;

  const std::string& endpoint() const { return endpoint_; }

 private:
  zmq::socket_t& socket() override { return socket_; }
  bool Accepts(zmq::message_t& payload) override;
  Peer* SenderOf(zmq::message_t& payload, uint64_t ticket);
  void CloseEnded();
  void DismissAll();

  zmq::socket_t socket_;
  zmq::socket_t bell_;  // Wakes the reader with an empty message when a connection ends.
  PeerTable peers_;
  std::string endpoint_;

  std::unordered_map<uint64_t, std::shared_ptr<Peer>> senders_;  // By ticket.
  PeerTable::Peers ended_;
  uint64_t messages_ = 0;
  bool dismissing_ = false;
};

}  // namespace takens
