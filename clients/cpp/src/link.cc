#include "link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace takens::client {
namespace {

constexpr size_t kKeyCharacters = 40;
// With these, a host that vanishes is noticed within a minute. Heartbeats would take a busy peer for a dead
// one.
constexpr int kKeepaliveIdleSeconds = 20;
constexpr int kKeepaliveIntervalSeconds = 10;
constexpr int kKeepaliveProbes = 3;

// ZeroMQ has no acknowledgements, but the connection beneath it has: a peer closes in answer to our end of
// input only after reading all before it, and one that closes with input unread resets the connection.
bool PeerReadsToTheEnd(int descriptor) {
  pollfd wanted{descriptor, POLLRDHUP, 0};
  if (poll(&wanted, 1, 0) != 0 || shutdown(descriptor, SHUT_WR) != 0) return false;
  wanted.events = POLLIN;
  for (std::array<char, 256> ignored;;) {
    poll(&wanted, 1, -1);
    const ssize_t size = read(descriptor, ignored.data(), ignored.size());
    if (size == 0) return true;
    if (size < 0 && errno != EINTR && errno != EAGAIN) return false;
  }
}

}  // namespace

KeyPair GenerateKeyPair() {
  std::array<char, kKeyCharacters + 1> public_key;
  std::array<char, kKeyCharacters + 1> secret_key;
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0)
    throw Error(std::string("cannot make a CURVE key: ") + zmq::error_t().what());
  return {public_key.data(), secret_key.data()};
}

Link::Link(zmq::socket_type type) try : socket_(context_, type) {
  socket_.set(zmq::sockopt::linger, 0);
  socket_.set(zmq::sockopt::tcp_keepalive, 1);
  socket_.set(zmq::sockopt::tcp_keepalive_idle, kKeepaliveIdleSeconds);
  socket_.set(zmq::sockopt::tcp_keepalive_intvl, kKeepaliveIntervalSeconds);
  socket_.set(zmq::sockopt::tcp_keepalive_cnt, kKeepaliveProbes);
} catch (const zmq::error_t& error) {
  throw Error(std::string("cannot open a socket: ") + error.what());
}

void Link::UseKeys(const CurveKeys& keys) try {
  std::array<char, kKeyCharacters + 1> public_key;
  if (keys.secret_key.size() != kKeyCharacters || keys.daemon_public_key.size() != kKeyCharacters ||
      zmq_curve_public(public_key.data(), keys.secret_key.c_str()) != 0) {
    throw std::invalid_argument("a CURVE key must be 40 Z85 characters");
  }
  socket_.set(zmq::sockopt::curve_serverkey, keys.daemon_public_key);
  socket_.set(zmq::sockopt::curve_secretkey, keys.secret_key);
  socket_.set(zmq::sockopt::curve_publickey, public_key.data());
} catch (const zmq::error_t& error) {
  throw Error(std::string("cannot set up a socket: ") + error.what());
}

void Link::Connect(const std::string& endpoint, const ConnectOptions& options) {
  endpoint_ = endpoint;
  if (options.curve) UseKeys(*options.curve);
  socket_.set(zmq::sockopt::ipv6, endpoint.starts_with("tcp://["));
  try {
    socket_.connect(endpoint);
  } catch (const zmq::error_t&) {
    throw std::invalid_argument(endpoint + " is not an endpoint such as tcp://HOST:PORT or ipc://PATH");
  }
  const auto deadline = std::chrono::steady_clock::now() + options.timeout;
  while (!connected()) {
    if (monitor_.key_refused()) throw Error("takensd at " + endpoint + " does not list our CURVE key");
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0 && monitor_.descriptor() < 0)
      throw Error("no takensd is listening at " + endpoint + "; is it running?");
    if (left.count() <= 0) {
      throw Error("the handshake with " + endpoint + " failed: is it the right port, and " +
                  (options.curve ? "is that the daemon's CURVE key?" : "does it need CURVE keys?"));
    }
    monitor_.Await(left);
  }
  failed_attempts_ = monitor_.disconnections();
}

bool Link::Drain() {
  // Our copy keeps the connection open after ZeroMQ has written the last byte and closed its own.
  const int descriptor = fcntl(monitor_.descriptor(), F_DUPFD_CLOEXEC, 0);
  Update();
  socket_.set(zmq::sockopt::linger, ever_broke() ? 0 : -1);
  monitor_.Stop();
  socket_.close();
  context_.close();
  if (descriptor < 0) return false;
  const bool read = !ever_broke() && PeerReadsToTheEnd(descriptor);
  close(descriptor);
  return read;
}

}  // namespace takens::client
