#include "link.h"

#include <array>

namespace takens::client {
namespace {

constexpr size_t kKeyCharacters = 40;
// With these, a host that vanishes is noticed within a minute. Heartbeats would take a busy peer for a dead
// one.
constexpr int kKeepaliveIdleSeconds = 20;
constexpr int kKeepaliveIntervalSeconds = 10;
constexpr int kKeepaliveProbes = 3;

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

void Link::Dial(const std::string& endpoint, const ConnectOptions& options) {
  endpoint_ = endpoint;
  has_keys_ = options.curve.has_value();
  if (options.curve) UseKeys(*options.curve);
  socket_.set(zmq::sockopt::ipv6, endpoint.starts_with("tcp://["));
  try {
    socket_.connect(endpoint);
  } catch (const zmq::error_t&) {
    throw std::invalid_argument(endpoint + " is not an endpoint such as tcp://HOST:PORT or ipc://PATH");
  }
}

bool Link::AwaitHandshake(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (!connected() && !broke()) {
    if (monitor_.key_refused()) throw Error("takensd at " + endpoint_ + " does not list our CURVE key");
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0) return false;
    monitor_.Await(left);
  }
  return true;
}

void Link::RequireHandshake(std::chrono::milliseconds timeout) {
  if (AwaitHandshake(timeout)) return;
  if (monitor_.descriptor() < 0) throw Error("no takensd is listening at " + endpoint_ + "; is it running?");
  throw Error("the handshake with " + endpoint_ + " failed: is it the right port, and " +
              (has_keys_ ? "is that the daemon's CURVE key?" : "does it need CURVE keys?"));
}

void Link::CopyConnection(std::optional<ConnectionCopy>& copy) {
  if (!connected() || broke()) return;
  copy.emplace(monitor_.descriptor());
  // libzmq tells of the end before it closes. After that, the descriptor may be anyone's.
  Update();
  const bool failed = !copy->valid();
  if (broke() || failed) copy.reset();
  if (!broke() && failed) throw Error("cannot use a socket: there are too many open files");
}

void Link::Flush() {
  Update();
  socket_.set(zmq::sockopt::linger, broke() ? 0 : -1);
  monitor_.Stop();
  socket_.close();
  context_.close();
}

}  // namespace takens::client
