#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <zmq.hpp>

namespace takens {

class Authenticator;

struct ZeromqOptions {
  size_t max_message_bytes = 0;
  std::string secret_key;  // Z85. Identifies the daemon, to its clients and to publishers that use CURVE.
  // If set, bound sockets use CURVE and admit only these public keys.
  std::optional<std::set<std::string>> allowed_clients;
  // Called on the authenticator's thread.
  std::function<void(const std::string& address, const std::string& key)> on_unknown_key;
  size_t memory_bytes = SIZE_MAX;  // The process's limit.
};

// Makes the daemon's sockets, and must outlive them.
class ZeromqContext {
 public:
  explicit ZeromqContext(ZeromqOptions options);
  ~ZeromqContext();

  // Cuts off the clients that have any other key.
  void AllowClients(std::set<std::string> keys);

  // A socket of this libzmq type that lingers for no time, and notices a peer whose machine has gone.
  zmq::socket_t Socket(int type);
  // The socket must have a PeerTable.
  // Returns the endpoint as bound. Throws std::runtime_error that names `flag` and the cause.
  std::string Bind(zmq::socket_t& socket, const std::string& endpoint, const std::string& flag);
  // `server_key` is empty for a peer without CURVE.
  void Connect(zmq::socket_t& socket, const std::string& endpoint, const std::string& server_key);

  // For PeerTable. It starts with the first, on the thread that binds.
  Authenticator& authenticator();
  bool uses_curve() const { return options_.allowed_clients.has_value(); }
  size_t max_message_bytes() const { return options_.max_message_bytes; }
  size_t memory_bytes() const { return options_.memory_bytes; }

 private:
  ZeromqOptions options_;
  zmq::context_t context_;
  std::unique_ptr<Authenticator> authenticator_;
};

}  // namespace takens
