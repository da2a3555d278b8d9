#include "kafka/settings.h"

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <memory>
#include <set>
#include <sstream>

#include "config/address.h"
#include "config/read_file.h"
#include "config/words.h"
#include "text/ascii.h"
#include "text/duration.h"
#include "text/printable.h"

namespace takens {
namespace {

// The guarantees rest on these. Some have two names.
constexpr std::string_view kReservedProperties[] = {"acks",
                                                    "allow.auto.create.topics",
                                                    "auto.commit.enable",
                                                    "auto.offset.reset",
                                                    "bootstrap.servers",
                                                    "delivery.report.only.error",
                                                    "delivery.timeout.ms",
                                                    "enable.auto.commit",
                                                    "enable.idempotence",
                                                    "enable.partition.eof",
                                                    "group.id",
                                                    "isolation.level",
                                                    "message.timeout.ms",
                                                    "metadata.broker.list",
                                                    "partition.assignment.strategy",
                                                    "queue.buffering.max.kbytes",
                                                    "queue.buffering.max.messages",
                                                    "request.required.acks",
                                                    "transactional.id"};

std::string ToBrokers(const Words& words) {
  if (words == Words{"off"}) return {};
  Words brokers;
  for (const std::string& word : ToNonEmpty(words, "HOST:PORT")) {
    if (word.find('@') != std::string::npos) {
      // Without the word, which would put the password in the log.
      throw ConfigError("give a broker's login with --kafka-properties, not in its address");
    }
    const std::string text(Trim(word));
    const bool has_port = text.find(':') != std::string::npos && !text.ends_with(']');
    const std::optional<HostPort> address = ParseHostPort(has_port ? text : text + ":9092");
    if (!address || address->port == 0) RefuseWord(word, "HOST:PORT");
    brokers.push_back(address->ToString());
  }
  return fmt::to_string(fmt::join(brokers, ","));
}

std::string ToKafkaName(const std::string& word) {
  constexpr size_t kLongest = 230;  // Kafka allows 249, and we add to it.
  const auto allowed = [](char c) { return IsLetter(c) || IsDigit(c) || c == '.' || c == '_' || c == '-'; };
  if (word.empty() || word.size() > kLongest || !std::ranges::all_of(word, allowed)) {
    RefuseWord(word, fmt::format("a name of up to {} letters, digits, '.', '_' and '-'", kLongest));
  }
  return word;
}

void AddProperty(std::string_view assignment, KafkaProperties& properties) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw ConfigError("expected PROPERTY=VALUE");
  const std::string name(Trim(assignment.substr(0, equals)));
  const std::string value(Trim(assignment.substr(equals + 1)));
  std::string_view plain_name = name;
  while (Consume(plain_name, "topic."))
    continue;  // librdkafka takes a topic's properties with this prefix too.
  if (std::ranges::count(kReservedProperties, plain_name) > 0) {
    throw ConfigError(fmt::format("Takens sets the Kafka property {} itself", plain_name));
  }

  const std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> trial(rd_kafka_conf_new(),
                                                                           rd_kafka_conf_destroy);
  char cause[512];
  switch (rd_kafka_conf_set(trial.get(), name.c_str(), value.c_str(), cause, sizeof cause)) {
    case RD_KAFKA_CONF_UNKNOWN:
      throw ConfigError(fmt::format("librdkafka has no property {}", Quoted(name)));
    case RD_KAFKA_CONF_INVALID:
      throw ConfigError(
          fmt::format("librdkafka does not take that value for {}{}", name,
                      name == "sasl.jaas.config" ? ": set sasl.username and sasl.password" : ""));
    case RD_KAFKA_CONF_OK:
      properties[name] = value;
  }
}

KafkaProperties ReadProperties(const std::filesystem::path& path) {
  const std::string contents = ReadSettingsFile(path, "the Kafka properties");
  std::string_view text = contents;
  Consume(text, "\ufeff");
  std::istringstream lines{std::string(text)};
  KafkaProperties properties;
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    if (Trim(line).empty() || Trim(line).starts_with('#')) continue;
    try {
      AddProperty(line, properties);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("{}:{}: {}", Printable(path.native()), number, error.what()));
    }
  }
  return properties;
}

std::chrono::nanoseconds ToCheckpointInterval(const std::string& word) {
  return std::chrono::nanoseconds(ToDurationWithin(word, kSecondNs, kDayNs));
}

constexpr Setting<KafkaSettings> kKafkaSettings[] = {
    {"kafka", Arity::kList, "HOST:PORT,...", "The Kafka brokers that hold samples, forecasts and state [off]",
     [](auto& s, auto& w) { s.brokers = ToBrokers(w); }},
    {"kafka_group", Arity::kOne, "NAME", "The workers' consumer group, which names the topics too [takens]",
     [](auto& s, auto& w) { s.group = ToKafkaName(w[0]); }},
    {"kafka_input", Arity::kOne, "TOPIC", "Samples, keyed by stream [GROUP.samples]",
     [](auto& s, auto& w) { s.input_topic = ToKafkaName(w[0]); }},
    {"kafka_forecasts", Arity::kOne, "TOPIC", "Forecasts [GROUP.forecasts]",
     [](auto& s, auto& w) { s.forecast_topic = ToKafkaName(w[0]); }},
    {"kafka_events", Arity::kOne, "TOPIC", "Events [GROUP.events]",
     [](auto& s, auto& w) { s.event_topic = ToKafkaName(w[0]); }},
    {"kafka_partitions", Arity::kOne, "N", "Of an input topic that has to be created: the most workers [12]",
     [](auto& s, auto& w) { s.partitions = ToCount(w[0], 1, 10'000); }},
    {"kafka_properties", Arity::kPath, "FILE", "Lines of PROPERTY=VALUE for librdkafka, as for TLS and SASL",
     [](auto& s, auto& w) { s.properties_file = ToNonEmpty(w, "a path")[0]; }},
    {"kafka_property", Arity::kRepeated, "PROPERTY=VALUE", "One more, which is no secret; repeatable",
     [](auto& s, auto& w) {
       for (const std::string& word : w) AddProperty(word, s.properties);
     }},
    {"kafka_output_format", Arity::kOne, "NAME", "Of forecasts and events: protobuf or json [protobuf]",
     [](auto& s, auto& w) { s.json_output = ToChoiceIndex(w[0], {"protobuf", "json"}) == 1; }},
    {"kafka_state", Arity::kOne, "TOPIC", "Checkpoints, compacted [GROUP.state]",
     [](auto& s, auto& w) { s.state_topic = ToKafkaName(w[0]); }},
    {"kafka_checkpoint_interval", Arity::kOne, "DURATION", "The most input that a takeover replays [5m]",
     [](auto& s, auto& w) { s.checkpoint_interval = ToCheckpointInterval(w[0]); }},
};

}  // namespace

SettingTable<KafkaSettings> KafkaSettingTable() { return kKafkaSettings; }

void Complete(KafkaSettings& settings) {
  if (!settings.enabled()) return;
  std::set<std::string> names;
  for (const auto& [topic, suffix] : {std::pair(&settings.input_topic, ".samples"),
                                      {&settings.forecast_topic, ".forecasts"},
                                      {&settings.event_topic, ".events"},
                                      {&settings.state_topic, ".state"}}) {
    if (topic->empty()) *topic = settings.group + suffix;
    if (!names.insert(*topic).second) throw ConfigError("the Kafka topic " + *topic + " is given two uses");
  }
  if (!settings.properties_file.empty()) settings.properties.merge(ReadProperties(settings.properties_file));
}

}  // namespace takens
