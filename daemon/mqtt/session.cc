#include "mqtt/session.h"

#include <fcntl.h>
#include <mqtt_protocol.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "mqtt/abandoned_dials.h"
#include "mqtt/client.h"
#include "text/printable.h"

namespace takens {
namespace {

void Cork(int socket, int corked) { setsockopt(socket, IPPROTO_TCP, TCP_CORK, &corked, sizeof corked); }

// Closing a socket with unread data resets it, and the broker then misses our last receipts and repeats their
// messages. So the broker must be the first to close.
void AwaitHangUp(int socket) {
  constexpr std::chrono::milliseconds kPatience{150};  // The daemon has two seconds to stop.
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::array<char, 1 << 14> unwanted{};
  for (auto left = kPatience; left.count() > 0;
       left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now())) {
    pollfd readable{socket, POLLIN};
    if (poll(&readable, 1, left.count()) <= 0 || recv(socket, unwanted.data(), unwanted.size(), 0) <= 0)
      return;
  }
}

}  // namespace

MqttSession::MqttSession(const MqttBroker& broker, const Wakeup& wakeup, std::stop_token stop,
                         const OnMessage& on_message)
    : broker_(broker), wakeup_(wakeup), stop_(std::move(stop)) {
  try {
    LogIn(MQTT_PROTOCOL_V5, on_message);
  } catch (const std::runtime_error&) {
    if (!client_ || !client_->VersionWasRefused()) throw;
    LogIn(MQTT_PROTOCOL_V311, on_message);
  }
  mosquitto_log_callback_set(client_->handle.get(), nullptr);  // Or it would format a line for each message.
}

MqttSession::~MqttSession() {
  client_->on_confirmed = nullptr;
  const bool orderly = client_->is_lasting && stop_.stop_requested();
  // The library closes its own descriptor as soon as it has said goodbye.
  const int socket = orderly ? fcntl(mosquitto_socket(client_->handle.get()), F_DUPFD_CLOEXEC, 0) : -1;
  client_->Disconnect(expires_);
  if (socket < 0) return;
  AwaitHangUp(socket);
  close(socket);
}

void MqttSession::LogIn(int version, const OnMessage& on_message) {
  client_ = std::make_shared<MqttClient>(broker_, version);
  client_->on_message = on_message;
  Dial();
  Await([this] { return client_->login_result == 0; });
}

// The library's asynchronous connect still blocks on the name, and then tries only its first address. The
// blocking one cannot be interrupted, so it gets a thread that can be left behind.
void MqttSession::Dial() {
  // A ping goes out after one period, and its answer gets another. The library refuses less than 5 s.
  const int keepalive_s =
      std::max<int>(std::chrono::ceil<std::chrono::seconds>(broker_.timeout / 2).count(), 5);
  std::thread dial([client = client_, address = broker_.url.address, keepalive_s] {
    const int result = client->Connect(address, keepalive_s);
    std::string error = result == MOSQ_ERR_SUCCESS ? "" : client->Explain(result);
    const std::scoped_lock lock(client->dial_mutex);
    client->dial_error = std::move(error);
    client->dial_ended.notify_all();
  });

  std::unique_lock lock(client_->dial_mutex);
  if (!client_->dial_ended.wait_for(lock, stop_, broker_.timeout,
                                    [this] { return client_->dial_error.has_value(); })) {
    NoteAbandonedDial();
    dial.detach();
    lock.unlock();
    client_.reset();  // It is that thread's now.
    throw std::runtime_error("it cannot be reached");
  }
  dial.join();
  if (!client_->dial_error->empty()) throw std::runtime_error(*client_->dial_error);
}

void MqttSession::Await(const std::function<bool()>& answered) {
  auto deadline = std::chrono::steady_clock::now() + broker_.timeout;
  for (uint64_t messages = client_->messages; !answered();) {
    // The answer may queue behind a long backlog.
    if (std::exchange(messages, client_->messages) != client_->messages)
      deadline = std::chrono::steady_clock::now() + broker_.timeout;
    if (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline)
      client_->Check(MOSQ_ERR_KEEPALIVE);
    Serve();
  }
}

// A lasting session has it already, but only subscribing brings the retained messages.
void MqttSession::Subscribe(const std::string& filter) {
  client_->Check(client_->Subscribe(filter));
  Await([this] { return client_->IsSubscribed() || client_->granted_qos >= MQTT_RC_UNSPECIFIED; });
  if (client_->granted_qos >= MQTT_RC_UNSPECIFIED)
    throw std::runtime_error("the broker refused the subscription");
}

bool MqttSession::IsNewLasting() const { return client_->is_lasting && !client_->resumed; }

bool MqttSession::Fits(const std::string& topic, std::string_view payload) const {
  constexpr size_t kMostHeaderBytes =
      10;  // The type, the lengths of packet, topic and properties, and an id.
  return kMostHeaderBytes + topic.size() + payload.size() <= client_->max_packet_bytes;
}

std::optional<int> MqttSession::Publish(const std::string& topic, std::string_view payload, bool confirmed,
                                        bool retain) {
  const int qos = confirmed && client_->max_qos > 0 ? 1 : 0;
  int id = 0;
  has_published_ = true;
  client_->Check(mosquitto_publish(client_->handle.get(), &id, topic.c_str(),
                                   static_cast<int>(payload.size()), payload.data(), qos, retain));
  return qos > 0 ? std::optional(id) : std::nullopt;
}

// The library keeps pings to itself, but a broker must also answer an UNSUBSCRIBE that removes nothing.
int MqttSession::RequestEcho() {
  int id = 0;
  client_->Check(mosquitto_unsubscribe(client_->handle.get(), &id, broker_.url.topic.c_str()));
  return id;
}

void MqttSession::SetOnConfirmed(OnConfirmed handler) { client_->on_confirmed = std::move(handler); }

size_t MqttSession::window() const {
  constexpr size_t kLibraryWindow =
      20;  // It would hold further ones back, and forecasts would overtake them.
  return std::min<size_t>(kLibraryWindow, client_->receive_maximum);
}

bool MqttSession::congested() const { return mosquitto_want_write(client_->handle.get()); }

// The library's own loop uses select(), which fails for the descriptors of a daemon with a thousand senders.
void MqttSession::Serve(bool wait) {
  constexpr int kLongestWaitMs = 500;
  mosquitto* const mqtt = client_->handle.get();
  const auto events = static_cast<short>(POLLIN | POLLRDHUP | (congested() ? POLLOUT : 0));
  pollfd watched[] = {{mosquitto_socket(mqtt), events}, {wakeup_.descriptor(), POLLIN}};
  poll(watched, std::size(watched), wait ? kLongestWaitMs : 0);
  if (watched[1].revents != 0) wakeup_.Clear();

  // Each call reads one packet.
  constexpr uint64_t kBurstMessages = 256;
  constexpr uint64_t kCorkedFrom = 2;  // A lone message is not worth the two calls.
  bool corked = false;
  for (uint64_t burst = 0; burst < kBurstMessages; ++burst) {
    // The receipts of a run of messages then share their packets, which are most of their cost.
    if (burst == kCorkedFrom && client_->latest_qos > 0) {
      corked = true;
      Cork(mosquitto_socket(mqtt), true);
    }
    const uint64_t before = client_->messages;
    client_->Check(mosquitto_loop_read(mqtt, 1));
    if (client_->messages == before) break;
  }
  if (corked) Cork(mosquitto_socket(mqtt), false);
  // In a TLS handshake, the library takes a closed connection for one that is not ready yet.
  if (!client_->login_result && (watched[0].revents & POLLRDHUP) != 0) client_->Check(MOSQ_ERR_CONN_LOST);
  if (congested()) client_->Check(mosquitto_loop_write(mqtt, 1));
  client_->Check(mosquitto_loop_misc(mqtt));
  // Some versions close the socket on a missed ping, and yet report success.
  if (mosquitto_socket(mqtt) < 0) client_->Check(MOSQ_ERR_KEEPALIVE);
}

void KeepConnected(const MqttBroker& broker, const Wakeup& wakeup, const std::stop_token& stop,
                   const std::function<void(MqttSession&)>& use,
                   const std::function<void(const std::string&)>& on_failure,
                   const MqttSession::OnMessage& on_message) {
  constexpr std::chrono::milliseconds kShortestPause(100);
  constexpr std::chrono::milliseconds kLongestPause(3000);
  const std::stop_callback wake_on_stop(stop, [&wakeup] { wakeup.Raise(); });
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (auto pause = kShortestPause; !stop.stop_requested(); pause = std::min(2 * pause, kLongestPause)) {
    const auto start = std::chrono::steady_clock::now();
    std::optional<MqttSession> session;
    try {
      return use(session.emplace(broker, wakeup, stop, on_message));
    } catch (const std::exception& failure) {
      if (!stop.stop_requested()) on_failure(Printable(failure.what()));
    }
    // A broker that hangs up over one message is there for the next.
    if ((session && session->has_published()) || std::chrono::steady_clock::now() - start > kLongestPause)
      pause = kShortestPause;
    session.reset();
    std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace takens
