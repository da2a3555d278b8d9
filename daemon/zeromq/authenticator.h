#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>

#include "zeromq/context.h"

namespace takens {

// Answers libzmq's questions about CURVE clients (ZAP, ZeroMQ's RFC 27). It has its own thread, so that
// clients can connect while input is being slowed down. Shut the context down before destroying it.
class Authenticator {
 public:
  using OnUnknownKey = decltype(ZeromqOptions::on_unknown_key);

  Authenticator(zmq::context_t& context, std::set<std::string> keys, OnUnknownKey on_unknown_key);

  void Allow(std::set<std::string> keys);

 private:
  void Answer(zmq::socket_t& socket);

  std::mutex mutex_;
  std::set<std::string> keys_;
  OnUnknownKey on_unknown_key_;
  std::jthread thread_;
};

}  // namespace takens
