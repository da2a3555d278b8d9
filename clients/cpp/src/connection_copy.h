#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace takens::client {

// Our own copy of libzmq's descriptor for a connection, which keeps it open after libzmq has let go. ZeroMQ
// has no acknowledgements, but the connection beneath it has: see "Stopping" in docs/protocol.md.
class ConnectionCopy {
 public:
  struct Ending {
    bool orderly = false;                    // The peer closed, rather than reset or fall silent.
    std::optional<uint64_t> taken_messages;  // From its farewell.
  };

  explicit ConnectionCopy(int libzmq_descriptor);
  ~ConnectionCopy();
  ConnectionCopy(const ConnectionCopy&) = delete;
  ConnectionCopy& operator=(const ConnectionCopy&) = delete;

  bool valid() const { return descriptor_ >= 0; }

  // Use these only once libzmq has let go. Closes our half, and returns whether the peer's was still open.
  bool EndOutput() const;
  // Gives up after a silence of `timeout`, unless that is negative.
  Ending ReadToTheEnd(std::chrono::milliseconds timeout) const;

 private:
  int descriptor_;
};

}  // namespace takens::client
