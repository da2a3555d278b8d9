#include "service_config/config.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "config/words.h"
#include "service_config/config_file.h"
#include "service_config/shared_password.h"

namespace takens {
namespace {

void AddSubscription(const SourceSettings& source, std::vector<SourceSettings>& subscriptions) {
  if (std::ranges::count(subscriptions, source) > 0) {
    throw ConfigError(source.endpoint + " is subscribed to twice, which would double its samples");
  }
  if (subscriptions.size() == kMaxSources)
    throw ConfigError(fmt::format("at most {} sources can be given", kMaxSources));
  subscriptions.push_back(source);
}

std::vector<SourceSettings> Subscriptions(const ConfigFile& file, const Layer& flags,
                                          const DaemonSettings& daemon) {
  std::vector<SourceSettings> subscriptions;
  for (const std::string& endpoint : daemon.subscribe)
    AddSubscription(MakeSubscription(endpoint, {&file.top.source, &flags.source}), subscriptions);
  for (const SourceSection& section : file.sources) {
    try {
      AddSubscription(
          MakeSubscription(section.endpoint, {&file.top.source, &flags.source, &section.assignments}),
          subscriptions);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("{}: {}", section.place, error.what()));
    }
  }
  for (auto source = subscriptions.begin(); source != subscriptions.end(); ++source) {
    source->twin = std::count_if(subscriptions.begin(), source, [&](const SourceSettings& other) {
      return other.endpoint == source->endpoint && other.mqtt.user == source->mqtt.user;
    });
  }
  return subscriptions;
}

void RefuseUnusedKey(const Config& config) {
  const StartupSettings& startup = config.daemon.startup;
  const auto is_plain = [](const SourceSettings& source) { return source.server_key.empty(); };
  if (!startup.curve_key.empty() && startup.curve_clients.empty() &&
      std::ranges::all_of(config.subscriptions, is_plain)) {
    throw ConfigError("--curve-key needs --curve-clients, a file of the public keys that may connect");
  }
}

void FitToBridge(DaemonSettings& settings) {
  if (!settings.startup.kafka.enabled()) throw ConfigError("name the brokers with --kafka HOST:PORT");
  settings.startup.http.reset();
  settings.http_token_file.clear();
  try {
    if (settings.startup.state_dir.empty() && !settings.startup.no_state)
      settings.startup.state_dir = DefaultStateDirectory();
  } catch (const ConfigError&) {
    settings.startup.no_state = true;  // A bridge can do without, as in a container with no home folder.
  }
}

// A worker's streams must all come from its partitions, and be what a replay of those would make them.
void CheckWorker(const Config& config) {
  const auto refuse = [](bool given, std::string_view flag, std::string_view instead) {
    if (given) throw ConfigError(fmt::format("{} does not go with --kafka: {}", flag, instead));
  };
  const StartupSettings& startup = config.daemon.startup;
  constexpr std::string_view kUseBridge = "give it to `takens bridge`, which carries sensors into Kafka";
  refuse(startup.ingest.has_value(), "--ingest", kUseBridge);
  refuse(!config.subscriptions.empty(), "--subscribe or [[source]]", kUseBridge);
  refuse(config.ingest.payload.sample_rate_hz.has_value(), "--sample-rate", kUseBridge);
  refuse(!startup.state_dir.empty(), "--state-dir", "a worker keeps its state in the topic --kafka-state");
  refuse(startup.no_state, "--no-state", "a worker keeps its state in the topic --kafka-state");
}

}  // namespace

Config LoadConfig(const std::filesystem::path& file, const Layer& flags, Role role) {
  ConfigFile parsed = file.empty() ? ConfigFile() : ReadConfigFile(file);
  const std::array layers = {&std::as_const(parsed.top), &flags};
  Config config;
  StartupSettings& startup = config.daemon.startup;
  for (const Layer* layer : layers) ApplyAll(layer->kafka, startup.kafka);
  // A worker's sockets are off by default: they are the bridge's, which may well run on the same machine.
  if (role == Role::kDaemon && startup.kafka.enabled()) startup.ingest = startup.publish = std::nullopt;

  SourceSettings source;
  StreamSettings stream;
  for (const Layer* layer : layers) {
    ApplyAll(layer->daemon, config.daemon);
    ApplyAll(layer->source, source);
    ApplyAll(layer->stream, stream);
  }
  // Outside the sections, the one setting serves the inputs and the calendars.
  stream.civil.zone = ToZone(source.payload.timezone);

  if (role == Role::kBridge) FitToBridge(config.daemon);
  if (startup.state_dir.empty() && !startup.no_state && !startup.kafka.enabled())
    startup.state_dir = DefaultStateDirectory();
  Validate(config.daemon);
  config.streams = StreamRules(std::move(stream), std::move(parsed.streams));
  CheckSharedPassword(source.mqtt, BrokersOfSharedLogin(config.daemon, parsed.sources));
  config.subscriptions = Subscriptions(parsed, flags, config.daemon);
  if (const std::optional<MqttUrl>& url = config.daemon.mqtt_publish) {
    const MqttBroker broker{*url, ReadMqttLogin(source.mqtt, *url),
                            std::chrono::nanoseconds(source.timeout_ns)};
    config.mqtt_output = {broker, config.daemon.mqtt_retain};
  }
  // A mapping given for MQTT, whose default is json, needs no --format.
  if (source.payload.format == Format::kProtobuf && !config.subscriptions.empty() &&
      std::ranges::all_of(config.subscriptions, &SourceSettings::is_mqtt)) {
    source.payload = {.sample_rate_hz = source.payload.sample_rate_hz, .stamp = source.payload.stamp};
  }
  Validate(source);
  config.ingest = source;
  config.ingest.endpoint = startup.ingest.value_or("");
  config.ingest.payload.also_protobuf = true;
  if (role == Role::kDaemon && startup.kafka.enabled()) CheckWorker(config);
  RefuseUnusedKey(config);
  Complete(startup.kafka);
  config.secrets = ReadSecrets(config.daemon);
  return config;
}

std::string KeepStartupSettings(const Config& running, Config& next) {
  if (running.daemon.startup.kafka.enabled() != next.daemon.startup.kafka.enabled())
    throw ConfigError("only a restart can turn --kafka on or off");
  std::vector<std::string_view> changed = Differences(running.daemon.startup, next.daemon.startup);
  next.daemon.startup = running.daemon.startup;
  next.ingest.endpoint = running.ingest.endpoint;
  Validate(next.daemon);
  next.secrets = ReadSecrets(next.daemon);
  if (std::exchange(next.secrets.curve_secret_key, running.secrets.curve_secret_key) !=
      running.secrets.curve_secret_key) {
    changed.emplace_back("the key in --curve-key");
  }
  return fmt::to_string(fmt::join(changed, ", "));
}

}  // namespace takens
