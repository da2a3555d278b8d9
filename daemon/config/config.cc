#include "config/config.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/config_file.h"

namespace takens {
namespace {

SourceSettings SourceAt(SourceSettings source, const std::string& endpoint) {
  source.endpoint = endpoint;
  // Streams with no name are named for their source, so that two such sensors are never mixed.
  source.payload.fallback_stream = endpoint.substr(endpoint.find("://") + 3);
  return source;
}

void AddSubscription(const SourceSettings& source, std::vector<SourceSettings>& subscriptions) {
  Validate(source);
  if (std::ranges::count(subscriptions, source) > 0) {
    throw ConfigError(source.endpoint + " is subscribed to twice, which would double its samples");
  }
  if (subscriptions.size() == kMaxSources)
    throw ConfigError(fmt::format("at most {} sources can be given", kMaxSources));
  subscriptions.push_back(source);
}

std::vector<SourceSettings> Subscriptions(const SourceSettings& common, const DaemonSettings& daemon,
                                          const std::vector<SourceSection>& sections) {
  std::vector<SourceSettings> subscriptions;
  for (const std::string& endpoint : daemon.subscribe)
    AddSubscription(SourceAt(common, endpoint), subscriptions);
  for (const SourceSection& section : sections) {
    SourceSettings source = SourceAt(common, section.endpoint);
    ApplyAll(section.assignments, source);
    try {
      AddSubscription(source, subscriptions);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("{}: {}", section.place, error.what()));
    }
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

}  // namespace

Config LoadConfig(const std::filesystem::path& file, const Layer& flags) {
  ConfigFile parsed = file.empty() ? ConfigFile() : ReadConfigFile(file);
  Config config;
  SourceSettings source;
  StreamSettings stream;
  for (const Layer* layer : {&std::as_const(parsed.top), &flags}) {
    ApplyAll(layer->daemon, config.daemon);
    ApplyAll(layer->source, source);
    ApplyAll(layer->stream, stream);
  }

  StartupSettings& startup = config.daemon.startup;
  if (startup.state_dir.empty() && !startup.no_state) startup.state_dir = DefaultStateDirectory();
  Validate(config.daemon);
  Validate(source);
  config.streams = StreamRules(std::move(stream), std::move(parsed.streams));
  config.subscriptions = Subscriptions(source, config.daemon, parsed.sources);
  config.ingest = source;
  config.ingest.endpoint = startup.ingest.value_or("");
  config.ingest.payload.also_protobuf = true;
  RefuseUnusedKey(config);
  config.secrets = ReadSecrets(config.daemon);
  return config;
}

std::string KeepStartupSettings(const Config& running, Config& next) {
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
