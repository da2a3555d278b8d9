#include "mqtt/session.h"

#include <fmt/format.h>
#include <mosquitto.h>
#include <netdb.h>
#include <poll.h>

#include <condition_variable>
#include <mutex>
#include <optional>
#include <random>
#include <thread>

#include "mqtt/abandoned_dials.h"
#include "text/printable.h"
#include "transport/wall_clock.h"

namespace takens {

// The library's client, and what its callbacks have reported.
struct MqttSession::Client {
  explicit Client(const MqttBroker& broker);

  static Client& Of(void* self) { return *static_cast<Client*>(self); }
  // Call it straight after the library, whose results may refer to errno.
  std::string Explain(int result) const;
  void Check(int result) const {
    if (result != MOSQ_ERR_SUCCESS) throw std::runtime_error(Explain(result));
  }

  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> handle{nullptr, mosquitto_destroy};
  std::optional<int> login_result;
  std::optional<int> granted_qos;
  std::string logged_error;  // The first. Only the log says what was wrong with TLS.
  uint64_t messages = 0;
  std::function<void(const Delivery&)> on_message;
  std::function<void(int)> on_published;

  std::mutex dial_mutex;
  std::condition_variable_any dial_ended;
  std::optional<std::string> dial_error;  // Empty text for success.
};

MqttSession::Client::Client(const MqttBroker& broker) {
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
  // Every broker must take 23 letters and digits. A shared id would make two clients evict each other.
  std::random_device random;
  handle.reset(mosquitto_new(fmt::format("takens{:08x}{:08x}", random(), random()).c_str(), true, this));
  mosquitto* const mqtt = handle.get();
  if (mqtt == nullptr) Check(MOSQ_ERR_ERRNO);
  mosquitto_int_option(mqtt, MOSQ_OPT_TCP_NODELAY, 1);

  const MqttLogin& login = broker.login;
  const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
  Check(mosquitto_username_pw_set(mqtt, or_null(login.user), or_null(login.password)));
  if (broker.url.tls) {
    const auto never_prompt = [](char*, int, int, void*) { return 0; };
    Check(mosquitto_int_option(mqtt, MOSQ_OPT_TLS_USE_OS_CERTS, login.ca_file.empty()));
    const char* const ca_folder = login.ca_file.empty() ? "/etc/ssl/certs" : nullptr;
    if (mosquitto_tls_set(mqtt, or_null(login.ca_file.native()), ca_folder, or_null(login.cert_file.native()),
                          or_null(login.key_file.native()), never_prompt) != MOSQ_ERR_SUCCESS)
      throw std::runtime_error("a certificate or key file can no longer be read");
  }

  mosquitto_log_callback_set(mqtt, [](mosquitto*, void* self, int level, const char* line) {
    if (level == MOSQ_LOG_ERR && Of(self).logged_error.empty()) Of(self).logged_error = line;
  });
  mosquitto_connect_callback_set(mqtt,
                                 [](mosquitto*, void* self, int result) { Of(self).login_result = result; });
  mosquitto_subscribe_callback_set(
      mqtt, [](mosquitto*, void* self, int, int, const int* granted) { Of(self).granted_qos = *granted; });
  mosquitto_publish_callback_set(mqtt, [](mosquitto*, void* self, int id) {
    if (Of(self).on_published) Of(self).on_published(id);
  });
  mosquitto_message_callback_set(mqtt, [](mosquitto*, void* self, const mosquitto_message* message) {
    ++Of(self).messages;
    const std::string_view payload(static_cast<const char*>(message->payload), message->payloadlen);
    if (Of(self).on_message) Of(self).on_message({message->topic, payload, WallTimeNs(), message->retain});
  });
}

std::string MqttSession::Client::Explain(int result) const {
  const int error = errno;
  if (login_result.value_or(0) != 0) {
    return fmt::format("the broker said \"{}\" (see --mqtt-user and --mqtt-password-file)",
                       mosquitto_connack_string(*login_result));
  }
  if (!logged_error.empty())
    return fmt::format("TLS failed: {} (does the port take mqtts://, and does --mqtt-ca-file fit?)",
                       logged_error);
  switch (result) {
    case MOSQ_ERR_ERRNO:
      return "the connection failed: " + std::generic_category().message(error);
    case MOSQ_ERR_EAI:
      return fmt::format("its name was not found: {}", gai_strerror(error));
    case MOSQ_ERR_KEEPALIVE:
      return "it is not answering";
    case MOSQ_ERR_CONN_LOST:
    case MOSQ_ERR_NO_CONN:
    case MOSQ_ERR_PROTOCOL:
      return login_result
                 ? "the connection closed"
                 : "it hung up before the login: is it a broker, and does it expect mqtt:// or mqtts://?";
    default:
      return mosquitto_strerror(result);
  }
}

MqttSession::MqttSession(const MqttBroker& broker, const Wakeup& wakeup, std::stop_token stop)
    : broker_(broker), wakeup_(wakeup), stop_(std::move(stop)), client_(std::make_shared<Client>(broker)) {
  Dial();
  Await([this] { return client_->login_result == 0; });
  mosquitto_log_callback_set(client_->handle.get(), nullptr);  // Or it would format a line for each message.
}

MqttSession::~MqttSession() {
  client_->on_published = nullptr;
  mosquitto_disconnect(client_->handle.get());
}

// The library's asynchronous connect still blocks on the name, and then tries only its first address. The
// blocking one cannot be interrupted, so it gets a thread that can be left behind.
void MqttSession::Dial() {
  // A ping goes out after one period, and its answer gets another. The library refuses less than 5 s.
  const int keepalive_s =
      std::max<int>(std::chrono::ceil<std::chrono::seconds>(broker_.timeout / 2).count(), 5);
  std::thread dial([client = client_, address = broker_.url.address, keepalive_s] {
    const int result =
        mosquitto_connect(client->handle.get(), address.host.c_str(), address.port, keepalive_s);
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
    throw std::runtime_error("it cannot be reached");
  }
  dial.join();
  if (!client_->dial_error->empty()) throw std::runtime_error(*client_->dial_error);
}

void MqttSession::Await(const std::function<bool()>& answered) {
  const auto deadline = std::chrono::steady_clock::now() + broker_.timeout;
  while (!answered()) {
    if (stop_.stop_requested() || std::chrono::steady_clock::now() > deadline)
      client_->Check(MOSQ_ERR_KEEPALIVE);
    Serve();
  }
}

void MqttSession::Subscribe(const std::string& filter, std::function<void(const Delivery&)> on_message) {
  constexpr int kRefused = 0x80;
  client_->on_message = std::move(on_message);
  // With a clean session, a higher QoS would only make the broker wait for each message's receipt.
  client_->Check(mosquitto_subscribe(client_->handle.get(), nullptr, filter.c_str(), /*qos=*/0));
  Await([this] { return client_->granted_qos.has_value(); });
  if (client_->granted_qos == kRefused) throw std::runtime_error("the broker refused the subscription");
}

int MqttSession::Publish(const std::string& topic, std::string_view payload, bool confirmed, bool retain) {
  int id = 0;
  client_->Check(mosquitto_publish(client_->handle.get(), &id, topic.c_str(),
                                   static_cast<int>(payload.size()), payload.data(), confirmed ? 1 : 0,
                                   retain));
  return id;
}

void MqttSession::OnPublished(std::function<void(int)> handler) {
  client_->on_published = std::move(handler);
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
  for (const uint64_t last = client_->messages + kBurstMessages; client_->messages < last;) {
    const uint64_t before = client_->messages;
    client_->Check(mosquitto_loop_read(mqtt, 1));
    if (client_->messages == before) break;
  }
  // In a TLS handshake, the library takes a closed connection for one that is not ready yet.
  if (!client_->login_result && (watched[0].revents & POLLRDHUP) != 0) client_->Check(MOSQ_ERR_CONN_LOST);
  if (congested()) client_->Check(mosquitto_loop_write(mqtt, 1));
  client_->Check(mosquitto_loop_misc(mqtt));
  // Some versions close the socket on a missed ping, and yet report success.
  if (mosquitto_socket(mqtt) < 0) client_->Check(MOSQ_ERR_KEEPALIVE);
}

void KeepConnected(const MqttBroker& broker, const Wakeup& wakeup, const std::stop_token& stop,
                   const std::function<void(MqttSession&)>& use,
                   const std::function<void(const std::string&)>& on_failure) {
  constexpr std::chrono::milliseconds kShortestPause(100);
  constexpr std::chrono::milliseconds kLongestPause(3000);
  const std::stop_callback wake_on_stop(stop, [&wakeup] { wakeup.Raise(); });
  std::mutex mutex;
  std::unique_lock lock(mutex);
  for (auto pause = kShortestPause; !stop.stop_requested(); pause = std::min(2 * pause, kLongestPause)) {
    const auto start = std::chrono::steady_clock::now();
    try {
      MqttSession session(broker, wakeup, stop);
      return use(session);
    } catch (const std::exception& failure) {
      if (!stop.stop_requested()) on_failure(Printable(failure.what()));
    }
    if (std::chrono::steady_clock::now() - start > kLongestPause) pause = kShortestPause;
    std::condition_variable_any().wait_for(lock, stop, pause, [] { return false; });
  }
}

}  // namespace takens
