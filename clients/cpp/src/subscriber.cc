#include "takens/client/subscriber.h"

#include <unordered_map>
#include <utility>

#include "link.h"
#include "socket_io.h"
#include "takens/v1/takens.pb.h"

namespace takens::client {
namespace {

constexpr std::string_view kForecastTopic = "forecast/";
constexpr std::string_view kEventTopic = "event/";
constexpr size_t kMostTrackedStreams = 1'000'000;

bool Parse(const zmq::message_t& frame, google::protobuf::Message& out) {
  return out.ParseFromArray(frame.data(), static_cast<int>(frame.size()));
}

}  // namespace

struct Subscriber::State {
  Link link{zmq::socket_type::sub};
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
    zmq::message_t topic;
    zmq::message_t payload;
    if (!TakeFrame(link.socket(), topic)) return false;
    const bool whole = topic.more() && TakeFrame(link.socket(), payload) && !payload.more();
    if (whole && topic.to_string_view().starts_with(kForecastTopic) && Parse(payload, forecast)) {
      subscription.on_forecast(forecast, Missed());
    } else if (whole && topic.to_string_view().starts_with(kEventTopic) && Parse(payload, event)) {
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
  zmq::socket_t& socket = state_->link.socket();
  if (subscription.on_forecast) socket.set(zmq::sockopt::subscribe, std::string(kForecastTopic) + name);
  if (subscription.on_event) socket.set(zmq::sockopt::subscribe, std::string(kEventTopic) + name);
  state_->subscription = std::move(subscription);
  state_->link.Dial(endpoint, options);
  state_->link.RequireHandshake(options.timeout);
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
  return AwaitFrame(state.link.socket(), timeout) && state.HandleWaiting();
}

}  // namespace takens::client
