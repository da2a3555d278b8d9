#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace takens {

// One connection to a bound socket. libzmq offers no hold on a single connection, so this keeps a copy of its
// descriptor. The connection stays open until both are closed.
class Peer {
 public:
  // libzmq's descriptor, and a number that no other connection has.
  using Place = std::pair<int, uint64_t>;

  explicit Peer(Place where);
  ~Peer();
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  // Whether the other side has closed its half, and libzmq has read up to there.
  bool HasEnded() const;
  // The bytes that the kernel holds for it, if there is no room for more.
  std::optional<int> BlockedBytes() const;

  // Closes our half. A ZeroMQ peer then closes its own, and keeps its queue for the next connection.
  void EndOutput() const;
  // The same, after saying how many of its messages were taken: see "Stopping" in docs/protocol.md.
  void SayFarewell() const;
  // Closes both halves.
  void HangUp() const;
  // The same, and the kernel drops what it holds for the peer.
  void Cut() const;

  const Place place;

  // The table's, under its lock.
  uint64_t ticket = 0;  // 0 until a message has shown which handshake was this connection's.
  std::string key;
  std::atomic<bool> revoked = false;

  // The ingest socket's.
  uint64_t taken_messages = 0;
  uint64_t heard_at = 0;  // Counted in the socket's messages.
  bool resends = false;   // It sends again whatever its farewell does not count.
  bool dismissed = false;

  // The publish socket's. The first two count the socket's messages,
  uint64_t blocked_for = 0;        // since it last had room,
  uint64_t stuck_for = 0;          // and since it last took any bytes.
  uint64_t blocked_for_bytes = 0;  // The size of the messages in `blocked_for`.
  int blocked_bytes = 0;
  bool cut = false;

 private:
  int descriptor_;
};

}  // namespace takens
