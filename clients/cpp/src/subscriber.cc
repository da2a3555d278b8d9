#include "takens/client/subscriber.h"

#include <zmq.h>

#include <unordered_map>
#include <utility>

#include "link.h"
#include "takens/v1/takens.pb.h"

namespace takens::client {
namespace {

constexpr std::string_view kForecastTopic = "forecast/";
constexpr std::string_view kEventTopic = "event/";
constexpr size_t kMostTrackedStreams = 1'000'000;

class Frame {
 public:
  Frame() { zmq_msg_init(&message_); }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() { zmq_msg_close(&message_); }

  bool Receive(void* socket) { return zmq_msg_recv(&message_, socket, ZMQ_DONTWAIT) >= 0; }
  bool more() const { return zmq_msg_more(&message_) != 0; }
  std::string_view bytes() {
    return {static_cast<const char*>(zmq_msg_data(&message_)), zmq_msg_size(&message_)};
  }
  bool Parse(google::protobuf::Message& out) {
    return out.ParseFromArray(bytes().data(), static_cast<int>(bytes().size()));
  }

 private:
  zmq_msg_t message_;
};

}  // namespace

struct Subscriber::State {
  Link link{ZMQ_SUB};
  Subscription subscription;
  bool was_connected = true;
  v1::Forecast forecast;
  v1::Event event;
  std::unordered_map<std::string, uint64_t> sequences;

  uint64_t Missed() {
    if (sequences.size() >= kMostTrackedStreams) sequences.clear();
    const uint64_t last = std::exchange(sequences[forecast.stream()], forecast.sequence());
    return last > 0 && forecast.sequence() > last ? forecast.sequence() - last - 1 : 0;
  }

  bool HandleWaiting() {
    Frame topic;
    Frame payload;
    if (!topic.Receive(link.socket())) return false;
    const bool whole = topic.more() && payload.Receive(link.socket()) && !payload.more();
    if (whole && topic.bytes().starts_with(kForecastTopic) && payload.Parse(forecast)) {
      subscription.on_forecast(forecast, Missed());
    } else if (whole && topic.bytes().starts_with(kEventTopic) && payload.Parse(event)) {
      subscription.on_event(event);
    } else {
      throw Error(link.endpoint() + " publishes something other than forecasts and events");
    }
    return true;
  }
};

Subscriber::Subscriber(Subscription subscription, const std::string& endpoint, const ConnectOptions& options)
    : state_(std::make_unique<State>()) {
  // The zero byte ends a name, so that temp1 does not bring temp10.
  const std::string name = subscription.stream.empty() ? "" : subscription.stream + '\0';
  if (subscription.on_forecast) state_->link.SetOption(ZMQ_SUBSCRIBE, std::string(kForecastTopic) + name);
  if (subscription.on_event) state_->link.SetOption(ZMQ_SUBSCRIBE, std::string(kEventTopic) + name);
  state_->subscription = std::move(subscription);
  state_->link.Connect(endpoint, options);
}

Subscriber::~Subscriber() = default;

bool Subscriber::Receive(std::chrono::milliseconds timeout) {
  State& state = *state_;
  if (state.HandleWaiting()) return true;
  state.link.Update();
  if (std::exchange(state.was_connected, state.link.connected()) != state.link.connected() &&
      state.subscription.on_connection) {
    state.subscription.on_connection(state.link.connected());
  }
  zmq_pollitem_t wanted{state.link.socket(), 0, ZMQ_POLLIN, 0};
  return zmq_poll(&wanted, 1, timeout.count()) > 0 && state.HandleWaiting();
}

}  // namespace takens::client
