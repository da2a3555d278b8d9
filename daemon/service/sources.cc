#include "service/sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "service/stable_hash.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "zeromq/ingest_socket.h"

namespace takens {
namespace {

// A session keeps its subscriptions, so a source with another filter must have another.
uint64_t SessionNumber(const SourceSettings& source) {
  return StableHash(source.endpoint + '\n' + source.mqtt.user, source.twin);
}

// Bridges may share a directory with each other, and with a daemon.
std::string SourceFileName(const StartupSettings& startup) {
  if (!startup.kafka.enabled()) return "sources.db";
  return fmt::format("bridge-{:016x}.db",
                     StableHash(startup.kafka.input_topic + '\n' + startup.ingest.value_or("")));
}

}  // namespace

void Sources::ReplaceIngest(std::shared_ptr<Inlet> inlet, std::string name, Destination destination,
                            SensorRegister& sensors) {
  sensors_ = &sensors;
  ingest_ = std::move(inlet);
  ingest_name_ = std::move(name);
  destination_ = std::move(destination);
}

std::vector<Receiver::Route> Sources::Configure(const Config& config) {
  if (config.mqtt_output) own_topics_.Add(config.mqtt_output->broker.url.topic);
  if (sensors_ == nullptr) OpenRegister(config.daemon.startup);
  std::vector<Source> old = sources_;
  std::vector<Source> next;
  if (ingest_ || !config.ingest.endpoint.empty()) next.push_back(Ingest(config.ingest));
  for (const SourceSettings& settings : config.subscriptions)
    next.push_back(Subscribe(settings, Overlap(settings, config.subscriptions), old));

  for (const Source& removed : old) {
    if (removed.mqtt != nullptr) removed.mqtt->Close(/*for_good=*/true);
  }
  for (const Source& source : next) {
    if (source.mqtt != nullptr) source.mqtt->Configure(BrokerOf(source.feed->settings()));
  }

  std::vector<Receiver::Route> routes;
  routes.reserve(next.size());
  for (const Source& source : next) routes.push_back({source.inlet, source.feed});
  const std::scoped_lock lock(mutex_);
  sources_ = std::move(next);
  rules_ = config.streams;
  copies_inputs_ = destination_.forecasts && rules_.has_further_horizons();
  return routes;
}

void Sources::OpenRegister(const StartupSettings& startup, Branches* branches) {
  sensors_ = &own_sensors_.emplace(startup.max_streams);
  sensors_->KeepWhile(destination_.has);
  if (branches != nullptr) sensors_->ShareWith(*branches);
  if (!startup.no_state) file_.emplace(startup.state_dir / SourceFileName(startup), *sensors_);
}

MqttBroker Sources::BrokerOf(const SourceSettings& settings) {
  MqttBroker broker = settings.broker();
  const std::optional<uint64_t> key =
      file_ && !settings.mqtt_clean_session ? file_->SessionKey() : std::nullopt;
  if (key) broker.session = *key ^ SessionNumber(settings);
  return broker;
}

StreamRules::Resolution Sources::RulesFor(std::string_view stream) const {
  const std::scoped_lock lock(mutex_);
  return rules_.For(stream, std::bind_front(&SensorRegister::TrunksOf, sensors_));
}

std::shared_ptr<Feed> Sources::MakeFeed(SourceSettings settings, Overlap overlap, bool connected) {
  const auto holds = [this](std::string_view stream) { return RulesFor(stream).settings.hold; };
  const auto further_horizons = [this](std::string_view stream) {
    return copies_inputs_ ? RulesFor(stream).further_horizons : std::vector<FurtherHorizon>();
  };
  return std::make_shared<Feed>(std::move(settings), std::move(overlap), connected, destination_,
                                FeedContext{totals_, *sensors_, failures_, holds, further_horizons});
}

void Sources::Save() {
  if (file_) file_->Flush();
}

std::optional<std::string> Sources::BackUpSensors() { return file_ ? file_->Export() : std::nullopt; }

void Sources::RestoreSensors(const StartupSettings& startup, std::string_view backup, Branches* branches) {
  file_.reset();
  SourceFile::Import(startup.state_dir / SourceFileName(startup), backup);
  OpenRegister(startup, branches);
}

void Sources::LeaveBrokers() {
  for (const Source& source : sources_) {
    if (source.mqtt != nullptr) source.mqtt->Close(/*for_good=*/false);
  }
  for (const Source& source : sources_) {
    if (source.mqtt != nullptr) source.mqtt->AwaitClosed();
  }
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
  return {{}, ingest_, MakeFeed(std::move(settings), {}, connected)};
}

Sources::Source Sources::Subscribe(const SourceSettings& settings, Overlap overlap,
                                   std::vector<Source>& old) {
  const Connection connection =
      settings.is_mqtt() ? Connection(SessionNumber(settings)) : settings.publisher();
  Source source{connection};
  if (const auto same = std::ranges::find(old, connection, &Source::connection); same != old.end()) {
    source = std::exchange(*same, {});
  } else if (settings.is_mqtt()) {
    const auto inlet =
        std::make_shared<MqttSubscription>(BrokerOf(settings), own_topics_, context_.max_message_bytes());
    source.inlet = inlet;
    source.mqtt = inlet.get();
  } else {
    source.inlet = std::make_shared<Subscription>(context_, std::get<SubscriptionOptions>(connection));
  }
  if (!source.feed || source.feed->settings() != settings || source.feed->overlap() != overlap)
    source.feed = MakeFeed(settings, std::move(overlap), source.feed && source.feed->connected());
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
  if (const std::string problem = file_ ? file_->problem() : ""; !problem.empty())
    status.add_problems(problem);
  const std::scoped_lock lock(mutex_);
  for (const Source& source : sources_) source.feed->Describe(*status.add_sources());
}

}  // namespace takens
