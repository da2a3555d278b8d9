#pragma once

#include <cerrno>
#include <chrono>
#include <string>
#include <zmq.hpp>

#include "takens/client/connection.h"

namespace takens::client {

// Runs an operation of cppzmq. One that a signal interrupts gives an empty result, as if it had timed out.
auto UnlessInterrupted(const auto& operation) -> decltype(operation()) {
  try {
    return operation();
  } catch (const zmq::error_t& error) {
    if (error.num() == EINTR) return {};
    throw Error(std::string("cannot use a socket: ") + error.what());
  }
}

// Returns false if none is waiting.
inline bool TakeFrame(zmq::socket_t& socket, zmq::message_t& frame) {
  return UnlessInterrupted([&] { return socket.recv(frame, zmq::recv_flags::dontwait); }).has_value();
}

// Returns whether one is waiting.
inline bool AwaitFrame(zmq::socket_t& socket, std::chrono::milliseconds timeout) {
  zmq::pollitem_t wanted{socket.handle(), 0, ZMQ_POLLIN, 0};
  return UnlessInterrupted([&] { return zmq::poll(&wanted, 1, timeout); }) > 0;
}

}  // namespace takens::client
