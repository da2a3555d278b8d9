#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "zeromq/context.h"

namespace takens {

class PeerTable;

// Answers libzmq's question about each client of a bound socket (ZAP, ZeroMQ's RFC 27). It has its own
// thread, so that clients can connect while input is being slowed down. Shut the context down before
// destroying it.
class Authenticator {
 public:
  using OnUnknownKey = decltype(ZeromqOptions::on_unknown_key);

  // Without `keys`, any client may connect.
  Authenticator(zmq::context_t& context, std::optional<std::set<std::string>> keys,
                OnUnknownKey on_unknown_key);

  // Returns the ZAP domain for the table's socket.
  std::string Add(PeerTable& table);
  void Remove(const PeerTable& table);
  void Allow(std::set<std::string> keys);

 private:
  void Answer(zmq::socket_t& socket);

  std::mutex mutex_;
  std::optional<std::set<std::string>> keys_;
  std::map<std::string, PeerTable*> tables_;  // By domain.
  int domains_ = 0;
  OnUnknownKey on_unknown_key_;
  std::jthread thread_;
};

}  // namespace takens
