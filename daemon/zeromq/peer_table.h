#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "transport/wakeup.h"
#include "zeromq/monitor.h"
#include "zeromq/peer.h"

namespace takens {

// The connections to one bound socket, and which of them sent a message. Make it before the socket binds, and
// destroy it before the socket closes. Any thread may use it.
//
// libzmq tells of a connection by its descriptor, which is soon used again, and of a handshake with no
// descriptor at all. A message has both. So connections and handshakes draw their numbers from one counter,
// and a message belongs to the last connection that got its descriptor before its handshake's ticket.
class PeerTable {
 public:
  using Peers = std::vector<std::shared_ptr<Peer>>;

  // With `on_end`, a connection that has ended stays until Forget, since its messages may still be queued.
  // It is called under the table's lock.
  PeerTable(ZeromqContext& context, zmq::socket_t& socket, std::function<void()> on_end = {});
  ~PeerTable();

  // For a handshake with this key. Returns the User-Id of its messages, or nothing after StopAdmitting.
  std::optional<std::string> Admit(const std::string& key);
  void StopAdmitting();
  // Cuts off every peer that has another key, now or at its first message.
  void AllowOnly(const std::set<std::string>& keys);
  // Cuts off the peers that have sent nothing, if a key has been revoked since they came: their keys are
  // unknown.
  void CutUnknown();

  // The ticket that a frame carries, or 0 if it came from within the process.
  static uint64_t TicketOf(zmq::message_t& frame);
  // Null if the connection is no longer in the table.
  std::shared_ptr<Peer> Identify(zmq::message_t& frame);
  // Whether its sender's key is still allowed.
  bool Allows(zmq::message_t& frame) const;

  Peers All() const;
  size_t size() const;
  // Those that have ended since the previous call.
  Peers TakeEnded();
  void Forget(const Peer& peer);

 private:
  using Place = Peer::Place;
  using PeerMap = std::map<Place, std::shared_ptr<Peer>>;

  // These need the lock.
  void Update();
  PeerMap::iterator LastBefore(Place place);
  void CheckKey(Peer& peer) const;

  ZeromqContext& context_;
  const std::function<void()> on_end_;

  mutable std::mutex mutex_;
  Monitor monitor_;
  PeerMap peers_;
  Peers ended_;
  uint64_t counter_ = 0;
  bool admitting_ = true;
  std::optional<std::set<std::string>> allowed_keys_;
  uint64_t doubtful_before_ = 0;  // Connections up to this number may have a revoked key.

  Wakeup stop_;
  std::jthread thread_;  // Hears of connections while the socket's own thread is busy.
};

}  // namespace takens
