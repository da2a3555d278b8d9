#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "zeromq/context.h"

namespace takens {

// The PUB socket. Any thread may send, which costs less than handing messages to a thread of its own.
class Publisher {
 public:
  // A subscriber that falls `queue_messages` behind misses messages; no other is affected.
  Publisher(ZeromqContext& context, const std::string& endpoint, int queue_messages);

  // Never blocks on a subscriber.
  void Send(std::string_view topic, std::string_view payload);
  // Between these two, what this thread sends is held back. It then takes one lock, one wake-up of libzmq's
  // thread, and fewer packets.
  static void Hold();
  void Release();
  // Call now and then: a socket that is not in use never frees the queues of subscribers that have gone.
  void Tidy();

  const std::string& endpoint() const { return endpoint_; }

 private:
  std::mutex mutex_;
  zmq::socket_t socket_;
  std::string endpoint_;
};

}  // namespace takens
