#include "zeromq/context.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "text/ascii.h"
#include "text/printable.h"
#include "zeromq/authenticator.h"

namespace takens {
namespace {

constexpr int kMaxSockets = 16384;  // A subscription takes six, and a reload may double that for a moment.

// libzmq deletes whatever is at an ipc:// path before it binds, be it a live socket or a user's file.
void RefuseTakeover(std::string_view endpoint) {
  sockaddr_un address{.sun_family = AF_UNIX};
  struct stat status;
  if (!Consume(endpoint, "ipc://")) return;
  endpoint.copy(address.sun_path, sizeof address.sun_path - 1);
  if (stat(address.sun_path, &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) throw zmq::error_t(EEXIST);

  const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const bool abandoned = connect(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
                         errno == ECONNREFUSED;
  close(probe);
  if (!abandoned) throw zmq::error_t(EADDRINUSE);
}

// Left on for all, it would make "localhost" mean ::1, where most publishers do not listen.
void AllowIpv6IfNamed(zmq::socket_t& socket, const std::string& endpoint) {
  socket.set(zmq::sockopt::ipv6, endpoint.starts_with("tcp://["));
}

}  // namespace

ZeromqContext::ZeromqContext(ZeromqOptions options)
    : options_(std::move(options)), context_(1, kMaxSockets) {}

ZeromqContext::~ZeromqContext() {
  context_.shutdown();
  authenticator_.reset();
}

Authenticator& ZeromqContext::authenticator() {
  if (!authenticator_)
    authenticator_ =
        std::make_unique<Authenticator>(context_, options_.allowed_clients, options_.on_unknown_key);
  return *authenticator_;
}

void ZeromqContext::AllowClients(std::set<std::string> keys) {
  if (uses_curve()) authenticator().Allow(std::move(keys));
}

zmq::socket_t ZeromqContext::Socket(int type) {
  zmq::socket_t socket(context_, type);
  socket.set(zmq::sockopt::linger, 0);
  socket.set(zmq::sockopt::tcp_keepalive, 1);
  socket.set(zmq::sockopt::tcp_keepalive_idle, 30);
  socket.set(zmq::sockopt::tcp_keepalive_intvl, 10);
  socket.set(zmq::sockopt::tcp_keepalive_cnt, 3);
  // Past its own limit libzmq hangs up without a word. The margin lets us refuse most such messages by name.
  constexpr int64_t kMargin = 4;
  socket.set(zmq::sockopt::maxmsgsize, kMargin * static_cast<int64_t>(options_.max_message_bytes));
  return socket;
}

std::string ZeromqContext::Bind(zmq::socket_t& socket, const std::string& endpoint, const std::string& flag) {
  try {
    if (uses_curve()) {
      socket.set(zmq::sockopt::curve_server, true);
      socket.set(zmq::sockopt::curve_secretkey, options_.secret_key);
    }
    constexpr int kBacklog = 4096;  // A whole fleet reconnects at once after a restart.
    socket.set(zmq::sockopt::backlog, kBacklog);
    AllowIpv6IfNamed(socket, endpoint);
    RefuseTakeover(endpoint);
    socket.bind(endpoint);
    return socket.get(zmq::sockopt::last_endpoint);
  } catch (const zmq::error_t& error) {
    throw std::runtime_error(fmt::format("cannot bind {} {}: {}", flag, Printable(endpoint), error.what()));
  }
}

void ZeromqContext::Connect(zmq::socket_t& socket, const std::string& endpoint,
                            const std::string& server_key) {
  try {
    if (!server_key.empty()) {
      char public_key[41];
      char secret_key[41] = {};
      options_.secret_key.copy(secret_key, 40);
      const int result = options_.secret_key.empty() ? zmq_curve_keypair(public_key, secret_key)
                                                     : zmq_curve_public(public_key, secret_key);
      if (result != 0) throw zmq::error_t();
      socket.set(zmq::sockopt::curve_serverkey, server_key);
      socket.set(zmq::sockopt::curve_publickey, std::string_view(public_key));
      socket.set(zmq::sockopt::curve_secretkey, std::string_view(secret_key));
    }
    AllowIpv6IfNamed(socket, endpoint);
    socket.connect(endpoint);
  } catch (const zmq::error_t& error) {
    throw std::runtime_error(fmt::format("cannot subscribe to {}: {}", Printable(endpoint), error.what()));
  }
}

}  // namespace takens
