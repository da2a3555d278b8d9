#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "connection_copy.h"
#include "link.h"

namespace takens::client {

// Gets messages to the daemon once each, in order, across its clean stops. It keeps them until the daemon
// confirms them, which it does when a connection ends, and sends the rest again on the next connection.
// All its calls throw Error.
class Outbox {
 public:
  Outbox(std::string endpoint, ConnectOptions options);

  void Send(std::string_view message);
  // Returns once the daemon has confirmed every message.
  void Settle();

 private:
  void TendBetweenCalls(const std::stop_token& stop);

  // These need the lock.
  void Dial();
  // Takes in the link's news, and gives it what it lacks. If the connection is over, there is no link
  // afterwards.
  void Tend();
  void Push();
  void ConfirmAll();
  void EndConnection();
  ConnectionCopy::Ending ReadEnding(std::chrono::milliseconds timeout);
  void Confirm(std::optional<uint64_t> taken_messages);
  void ThrowIfLost() const;

  const std::string endpoint_;
  const ConnectOptions options_;

  std::mutex mutex_;
  std::optional<Link> link_;
  std::optional<ConnectionCopy> connection_;
  std::deque<zmq::message_t> unconfirmed_;
  size_t unconfirmed_bytes_ = 0;
  size_t pushed_ = 0;         // How many of those the link has.
  bool peer_counts_ = false;  // It has said a farewell, so it is a takensd of 0.2 or later.
  bool lost_ = false;

  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace takens::client
