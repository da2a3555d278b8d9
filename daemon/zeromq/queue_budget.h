#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "zeromq/peer_table.h"

namespace takens {

// One limit for the memory of all subscribers' queues, where libzmq has one for each. When they pass it, the
// subscribers that have been stuck longest are disconnected, which frees theirs. They connect again by
// themselves.
class QueueBudget {
 public:
  // A subscriber's own limit if the user has set one, the size of the largest message, and the process's
  // limit.
  QueueBudget(std::optional<int> queue_messages, size_t message_bytes, size_t memory_bytes);

  int queue_messages() const { return static_cast<int>(queue_messages_); }

  // A frame that is counted until the last queue lets go of it, while any subscriber is behind. For any
  // thread.
  zmq::message_t MakePayload(std::string_view topic, std::string_view payload) const;
  uint64_t cuts() const { return cuts_; }

  // These two need the socket's lock. Returns whether it is time to call Enforce.
  bool NoteSend(size_t bytes) {
    // Little beside the limit, and enough to make the check's system calls cost nothing beside the sends.
    constexpr size_t kCheckMessages = 512;
    constexpr size_t kCheckBytes = 1 << 20;
    unchecked_bytes_ += bytes;
    return ++unchecked_messages_ >= kCheckMessages || unchecked_bytes_ >= kCheckBytes;
  }
  void Enforce(PeerTable::Peers peers);

 private:
  // Returns whether it is blocked.
  bool Observe(Peer& peer) const;
  size_t PlaceBytes(const Peer& peer) const;

  size_t queue_messages_;
  size_t limit_bytes_;
  size_t unchecked_messages_ = 0;
  size_t unchecked_bytes_ = 0;
  std::atomic<bool> any_blocked_ = false;
  std::atomic<uint64_t> cuts_ = 0;
};

}  // namespace takens
