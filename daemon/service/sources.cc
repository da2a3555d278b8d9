#include "service/sources.h"

#include <algorithm>

#include "mqtt/subscription.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "zeromq/ingest_socket.h"

namespace takens {

void Sources::ReplaceIngest(std::shared_ptr<Inlet> inlet, std::string name, Destination destination) {
  ingest_ = std::move(inlet);
  ingest_name_ = std::move(name);
  destination_ = std::move(destination);
}

std::vector<Receiver::Route> Sources::Configure(const Config& config) {
  if (config.mqtt_output) own_topics_.Add(config.mqtt_output->broker.url.topic);
  std::vector<Source> old = sources_;
  std::vector<Source> next;
  if (ingest_ || !config.ingest.endpoint.empty()) next.push_back(Ingest(config.ingest));
  for (const SourceSettings& settings : config.subscriptions) next.push_back(Subscribe(settings, old));

  std::vector<Receiver::Route> routes;
  routes.reserve(next.size());
  for (const Source& source : next) routes.push_back({source.inlet, source.feed});
  const std::scoped_lock lock(mutex_);
  sources_ = std::move(next);
  return routes;
}

Sources::Source Sources::Ingest(SourceSettings settings) {
  if (!ingest_) {
    const auto socket = std::make_shared<IngestSocket>(context_, settings.endpoint);
    ingest_name_ = ingest_endpoint_ = socket->endpoint();
    ingest_ = socket;
  }
  settings.endpoint = ingest_name_;
  if (!sources_.empty() && sources_.front().feed->settings() == settings) return sources_.front();
  const bool connected = sources_.empty() || sources_.front().feed->connected();
  return {{}, ingest_, std::make_shared<Feed>(std::move(settings), connected, destination_, totals_)};
}

Sources::Source Sources::Subscribe(const SourceSettings& settings, std::vector<Source>& old) {
  const Connection connection = settings.is_mqtt() ? Connection(settings.broker()) : settings.publisher();
  Source source{connection};
  if (const auto same = std::ranges::find(old, connection, &Source::connection); same != old.end()) {
    source = std::exchange(*same, {});
  } else if (const auto* broker = std::get_if<MqttBroker>(&connection)) {
    source.inlet = std::make_shared<MqttSubscription>(*broker, own_topics_, context_.max_message_bytes());
  } else {
    source.inlet = std::make_shared<Subscription>(context_, std::get<SubscriptionOptions>(connection));
  }
  if (!source.feed || source.feed->settings() != settings) {
    source.feed =
        std::make_shared<Feed>(settings, source.feed && source.feed->connected(), destination_, totals_);
  }
  return source;
}

void Sources::Describe(v1::DaemonStatus& status) const {
  status.set_ingest_endpoint(Printable(ingest_endpoint()));
  auto& counters = *status.mutable_counters();
  counters["messages"] = totals_.messages;
  counters["malformed_messages"] = totals_.malformed_messages;
  counters["filtered_samples"] = totals_.filtered_samples;
  counters["retained_skipped_samples"] = totals_.retained_skipped_samples;
  counters["overflow_dropped_messages"] = totals_.overflow_dropped_messages;
  const std::scoped_lock lock(mutex_);
  for (const Source& source : sources_) source.feed->Describe(*status.add_sources());
}

}  // namespace takens
