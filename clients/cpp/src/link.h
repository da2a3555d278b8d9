#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "takens/client/connection.h"

namespace takens::client {

// A connecting ZeroMQ socket that, unlike a bare one, knows whether anything is at the other end.
class Link {
 public:
  explicit Link(int socket_type);

  // Returns once the handshake is done, or throws Error with the reason why not.
  void Connect(const std::string& endpoint, const ConnectOptions& options);
  void SetOption(int option, int value);
  void SetOption(int option, std::string_view value);

  // Takes in the socket's news, without waiting.
  void Update();
  bool connected() const { return connected_; }
  bool ever_broke() const { return ever_broke_; }

  // Lets the queued messages out and closes. Returns whether the peer has read them all.
  bool Drain();

  void* socket() { return socket_.get(); }
  const std::string& endpoint() const { return endpoint_; }

 private:
  struct ContextCloser {
    void operator()(void* context) const;
  };
  struct SocketCloser {
    void operator()(void* socket) const;
  };

  std::unique_ptr<void, ContextCloser> context_;
  std::unique_ptr<void, SocketCloser> monitor_;
  std::unique_ptr<void, SocketCloser> socket_;
  std::string endpoint_;
  int descriptor_ = -1;  // Of the latest connection.
  bool connected_ = false;
  bool ever_broke_ = false;
  bool key_refused_ = false;
};

}  // namespace takens::client
