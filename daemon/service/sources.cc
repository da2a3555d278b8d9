#include "service/sources.h"

#include <algorithm>

#include "mqtt/subscription.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens {

std::vector<Receiver::Route> Sources::Configure(const Config& config) {
  if (config.mqtt_output) own_topics_.Add(config.mqtt_output->broker.url.topic);
  std::vector<Source> old = sources_;
  std::vector<Source> next;
  if (!config.ingest.endpoint.empty()) next.push_back(Ingest(config.ingest));
  for (const SourceSettings& settings : config.subscriptions) next.push_back(Subscribe(settings, old));

  std::vector<Receiver::Route> routes;
  routes.reserve(next.size());
  for (const Source& source : next) routes.push_back({source.inlet, source.feed});
  const std::scoped_lock lock(mutex_);
  sources_ = std::move(next);
  return routes;
}

Sources::Source Sources::Ingest(SourceSettings settings) {
  if (!ingest_) ingest_ = std::make_shared<IngestSocket>(context_, settings.endpoint);
  settings.endpoint = ingest_->endpoint();
  if (!sources_.empty() && sources_.front().feed->settings() == settings) return sources_.front();
  return {{}, ingest_, std::make_shared<Feed>(std::move(settings), true, engine_, totals_)};
}

Sources::Source Sources::Subscribe(const SourceSettings& settings, std::vector<Source>& old) {
  const Connection connection =
      settings.is_mqtt() ? Connection(settings.broker()) : SubscriptionOptions::Of(settings);
  Source source{connection};
  if (const auto same = std::ranges::find(old, connection, &Source::connection); same != old.end()) {
    source = std::exchange(*same, {});
  } else if (const auto* broker = std::get_if<MqttBroker>(&connection)) {
    source.inlet = std::make_shared<MqttSubscription>(*broker, own_topics_, context_.max_message_bytes());
  } else {
    source.inlet = std::make_shared<Subscription>(context_, std::get<SubscriptionOptions>(connection));
  }
  if (!source.feed || source.feed->settings() != settings) {
    source.feed = std::make_shared<Feed>(settings, source.feed && source.feed->connected(), engine_, totals_);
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
