#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "zeromq/peer_table.h"
#include "zeromq/queue_budget.h"

namespace takens {

// The PUB socket. Any thread may send, which costs less than handing messages to a thread of its own.
class Publisher {
 public:
  // A subscriber that falls `queue_messages` behind misses messages; no other is affected. Together, those
  // that are behind may hold little more than one full queue of messages of `message_bytes`.
  Publisher(ZeromqContext& context, const std::string& endpoint, std::optional<int> queue_messages,
            size_t message_bytes);

  // Never blocks on a subscriber.
  void Send(std::string_view topic, std::string_view payload);
  // Between these two, what this thread sends is held back. It then takes one lock, one wake-up of libzmq's
  // thread, and fewer packets.
  static void Hold();
  void Release();
  // Call now and then, and as soon as a key is revoked. A socket that is not in use never frees the queues of
  // subscribers that have gone.
  void Tidy();

  const std::string& endpoint() const { return endpoint_; }
  // How often a stuck subscriber has been disconnected.
  uint64_t cut_subscribers() const { return budget_.cuts(); }

 private:
  std::mutex mutex_;
  zmq::socket_t socket_;
  PeerTable peers_;
  QueueBudget budget_;
  std::string endpoint_;
};

}  // namespace takens
