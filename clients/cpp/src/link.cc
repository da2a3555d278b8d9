#include "link.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <zmq.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace takens::client {
namespace {

constexpr size_t kKeyCharacters = 40;
constexpr const char* kMonitorEndpoint = "inproc://monitor";

[[noreturn]] void FailWithZmqError(const std::string& doing) {
  throw Error("cannot " + doing + ": " + zmq_strerror(zmq_errno()));
}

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
  if (zmq_curve_keypair(public_key.data(), secret_key.data()) != 0) FailWithZmqError("make a CURVE key");
  return {public_key.data(), secret_key.data()};
}

void Link::ContextCloser::operator()(void* context) const {
  while (zmq_ctx_term(context) != 0 && zmq_errno() == EINTR) {
  }
}

void Link::SocketCloser::operator()(void* socket) const {
  zmq_socket_monitor(socket, nullptr, 0);
  zmq_close(socket);
}

Link::Link(int socket_type)
    : context_(zmq_ctx_new()),
      monitor_(zmq_socket(context_.get(), ZMQ_PAIR)),
      socket_(zmq_socket(context_.get(), socket_type)) {
  constexpr int kEvents = ZMQ_EVENT_CONNECTED | ZMQ_EVENT_HANDSHAKE_SUCCEEDED |
                          ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_DISCONNECTED;
  if (zmq_socket_monitor(socket(), kMonitorEndpoint, kEvents) != 0 ||
      zmq_connect(monitor_.get(), kMonitorEndpoint) != 0) {
    FailWithZmqError("open a socket");
  }
  SetOption(ZMQ_LINGER, 0);
  // A host that vanishes is noticed within a minute. Heartbeats would take a busy peer for a dead one.
  SetOption(ZMQ_TCP_KEEPALIVE, 1);
  SetOption(ZMQ_TCP_KEEPALIVE_IDLE, 20);
  SetOption(ZMQ_TCP_KEEPALIVE_INTVL, 10);
  SetOption(ZMQ_TCP_KEEPALIVE_CNT, 3);
}

void Link::SetOption(int option, int value) {
  if (zmq_setsockopt(socket(), option, &value, sizeof value) != 0) FailWithZmqError("set up a socket");
}

void Link::SetOption(int option, std::string_view value) {
  if (zmq_setsockopt(socket(), option, value.data(), value.size()) != 0) FailWithZmqError("set up a socket");
}

void Link::Connect(const std::string& endpoint, const ConnectOptions& options) {
  endpoint_ = endpoint;
  if (const std::optional<CurveKeys>& keys = options.curve) {
    std::array<char, kKeyCharacters + 1> public_key;
    if (keys->secret_key.size() != kKeyCharacters || keys->daemon_public_key.size() != kKeyCharacters ||
        zmq_curve_public(public_key.data(), keys->secret_key.c_str()) != 0) {
      throw std::invalid_argument("a CURVE key must be 40 Z85 characters");
    }
    SetOption(ZMQ_CURVE_SERVERKEY, keys->daemon_public_key);
    SetOption(ZMQ_CURVE_SECRETKEY, keys->secret_key);
    SetOption(ZMQ_CURVE_PUBLICKEY, public_key.data());
  }
  SetOption(ZMQ_IPV6, endpoint.starts_with("tcp://["));
  if (zmq_connect(socket(), endpoint.c_str()) != 0) {
    throw std::invalid_argument(endpoint + " is not an endpoint such as tcp://HOST:PORT or ipc://PATH");
  }
  const auto deadline = std::chrono::steady_clock::now() + options.timeout;
  while (!connected_) {
    if (key_refused_) throw Error("takensd at " + endpoint + " does not list our CURVE key");
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left.count() <= 0 && descriptor_ < 0)
      throw Error("no takensd is listening at " + endpoint + "; is it running?");
    if (left.count() <= 0) {
      throw Error("the handshake with " + endpoint + " failed: is it the right port, and " +
                  (options.curve ? "is that the daemon's CURVE key?" : "does it need CURVE keys?"));
    }
    zmq_pollitem_t news{monitor_.get(), 0, ZMQ_POLLIN, 0};
    zmq_poll(&news, 1, left.count());
    Update();
  }
  ever_broke_ = false;
}

void Link::Update() {
  // An event is a frame of its 16-bit kind and 32-bit value, and then a frame with the endpoint.
  std::array<char, 6> frame;
  while (zmq_recv(monitor_.get(), frame.data(), frame.size(), ZMQ_DONTWAIT) >= 0) {
    uint16_t event = 0;
    std::memcpy(&event, frame.data(), sizeof event);
    if (event == ZMQ_EVENT_CONNECTED)
      std::memcpy(&descriptor_, frame.data() + sizeof event, sizeof descriptor_);
    key_refused_ |= event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
    ever_broke_ |= event == ZMQ_EVENT_DISCONNECTED;
    connected_ = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
    zmq_recv(monitor_.get(), frame.data(), frame.size(), ZMQ_DONTWAIT);
  }
}

bool Link::Drain() {
  // Our copy keeps the connection open after ZeroMQ has written the last byte and closed its own.
  const int descriptor = fcntl(descriptor_, F_DUPFD_CLOEXEC, 0);
  Update();
  SetOption(ZMQ_LINGER, ever_broke_ ? 0 : -1);
  socket_.reset();
  monitor_.reset();
  context_.reset();
  if (descriptor < 0) return false;
  const bool read = !ever_broke_ && PeerReadsToTheEnd(descriptor);
  close(descriptor);
  return read;
}

}  // namespace takens::client
