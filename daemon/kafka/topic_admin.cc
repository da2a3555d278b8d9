#include "kafka/topic_admin.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "kafka/retry.h"
#include "kafka/topics.h"
#include "text/number.h"
#include "text/printable.h"

namespace takens {
namespace {

// A record is then safe once two brokers have it, and any one broker may be away.
constexpr int64_t kReplicas = 3;
constexpr int64_t kInSyncReplicas = 2;

// Before 2.6.1, librdkafka sends a SCRAM nonce that Kafka 4 takes for a wrong password.
std::string LoginHint(std::string_view cause) {
  if (rd_kafka_version() >= 0x02060100 || cause.find("SCRAM") == std::string_view::npos) return {};
  return fmt::format("; with Kafka 4, SCRAM needs librdkafka 2.6.1, and this is {}", rd_kafka_version_str());
}

}  // namespace

std::optional<int64_t> NumberIn(const KafkaProperties& properties, const std::string& name) {
  const auto found = properties.find(name);
  return found == properties.end() ? std::nullopt : ParseInteger(found->second);
}

TopicAdmin::TopicAdmin(const KafkaContext& context, const Cancellation& cancellation)
    : context_(context),
      cancellation_(cancellation),
      client_(context, RD_KAFKA_PRODUCER, {}),
      results_(rd_kafka_queue_new(client_.get())) {
  Describe(RD_KAFKA_RESOURCE_BROKER, std::to_string(Connect()), broker_configuration_);
}

int TopicAdmin::Connect() {
  const auto deadline = std::chrono::steady_clock::now() + kConnectTimeout;
  const std::string& brokers = context_.settings.brokers;
  for (;; cancellation_.Check()) {
    if (const int id = rd_kafka_controllerid(client_.get(), /*timeout_ms=*/200); id >= 0) return id;
    rd_kafka_poll(client_.get(), 0);
    const std::string cause = client_.WhyUnreachable("nothing answers");
    if (client_.login_refused())
      throw KafkaError(fmt::format("Kafka at {} refused the login: {}{}", brokers, cause, LoginHint(cause)));
    if (std::chrono::steady_clock::now() > deadline)
      throw KafkaError(fmt::format("cannot reach Kafka at {}: {}", brokers, cause));
  }
}

int TopicAdmin::CountBrokers() {
  return Retry(cancellation_,
               [&] { return FetchMetadata(client_, context_.settings.input_topic)->broker_cnt; });
}

std::optional<int> TopicAdmin::Partitions(const std::string& topic) {
  return Retry(cancellation_, [&] { return CountPartitions(client_, topic); });
}

int TopicAdmin::Ensure(const std::string& topic, int partitions, const KafkaProperties& configuration) {
  if (const std::optional<int> count = Partitions(topic)) return *count;
  Create(topic, partitions, configuration);
  // A new topic takes a moment to reach every broker.
  return Retry(cancellation_, [&] {
    if (const std::optional<int> count = CountPartitions(client_, topic)) return *count;
    throw KafkaError("the topic " + topic + " was created, but does not appear");
  });
}

void TopicAdmin::Create(const std::string& topic, int partitions, KafkaProperties configuration) {
  // A cluster's own defaults stand where they ask for more.
  const int64_t replicas =
      std::max(std::min<int64_t>(kReplicas, CountBrokers()),
               NumberIn(broker_configuration_, "default.replication.factor").value_or(1));
  if (replicas >= kReplicas && NumberIn(broker_configuration_, "min.insync.replicas") < kInSyncReplicas)
    configuration["min.insync.replicas"] = std::to_string(kInSyncReplicas);

  char cause[256];
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
      rd_kafka_NewTopic_new(topic.c_str(), partitions, static_cast<int>(replicas), cause, sizeof cause));
  if (!wanted) throw KafkaError(fmt::format("cannot create the topic {}: {}", topic, Printable(cause)));
  rd_kafka_NewTopic_t* request = wanted.get();
  std::string recipe = fmt::format("{} partitions", partitions);
  if (replicas > 1) recipe += fmt::format(", {} replicas", replicas);
  for (const auto& [name, value] : configuration) {
    rd_kafka_NewTopic_set_config(request, name.c_str(), value.c_str());
    recipe += fmt::format(", {}={}", name, value);
  }
  rd_kafka_CreateTopics(client_.get(), &request, 1, nullptr, results_.get());
  const Result result = AwaitResult();
  if (rd_kafka_event_error(result.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw KafkaError(fmt::format("cannot create the topic {}: {}", topic,
                                 Printable(rd_kafka_event_error_string(result.get()))));
  }

  size_t count = 0;
  const rd_kafka_topic_result_t* outcome =
      *rd_kafka_CreateTopics_result_topics(rd_kafka_event_CreateTopics_result(result.get()), &count);
  const rd_kafka_resp_err_t error = rd_kafka_topic_result_error(outcome);
  if (error == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) return;  // Another worker was quicker.
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw KafkaError(
        fmt::format("the topic {} is missing, and the broker will not create it ({}): create it with {}",
                    topic, Printable(rd_kafka_topic_result_error_string(outcome)), recipe));
  }
  context_.log(LogLevel::kInfo, fmt::format("created the topic {} with {}", topic, recipe));
}

KafkaProperties TopicAdmin::DescribeTopic(const std::string& topic) {
  KafkaProperties configuration;
  // The broker that is asked may be the last to hear of a new topic.
  const rd_kafka_resp_err_t error = Retry(cancellation_, [&] {
    const rd_kafka_resp_err_t answer = Describe(RD_KAFKA_RESOURCE_TOPIC, topic, configuration);
    const bool unanswered =
        answer < RD_KAFKA_RESP_ERR__END && answer != RD_KAFKA_RESP_ERR__UNSUPPORTED_FEATURE;
    if (!unanswered && answer != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return answer;
    throw KafkaError(fmt::format("cannot describe the topic {}: {}", topic, rd_kafka_err2str(answer)));
  });
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
    context_.log(LogLevel::kWarning, fmt::format("cannot check the settings of the topic {}: {}", topic,
                                                 rd_kafka_err2str(error)));
  }
  return configuration;
}

rd_kafka_resp_err_t TopicAdmin::Describe(rd_kafka_ResourceType_t type, const std::string& name,
                                         KafkaProperties& out) {
  const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
      rd_kafka_ConfigResource_new(type, name.c_str()));
  rd_kafka_ConfigResource_t* request = resource.get();
  const Owned<rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy> options(
      rd_kafka_AdminOptions_new(client_.get(), RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS));
  rd_kafka_AdminOptions_set_request_timeout(options.get(), std::chrono::milliseconds(kConnectTimeout).count(),
                                            nullptr, 0);
  rd_kafka_DescribeConfigs(client_.get(), &request, 1, options.get(), results_.get());
  const Result result = AwaitResult();
  if (const rd_kafka_resp_err_t error = rd_kafka_event_error(result.get())) return error;

  size_t count = 0;
  const rd_kafka_ConfigResource_t* described =
      *rd_kafka_DescribeConfigs_result_resources(rd_kafka_event_DescribeConfigs_result(result.get()), &count);
  const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(described, &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    if (const char* value = rd_kafka_ConfigEntry_value(entry)) out[rd_kafka_ConfigEntry_name(entry)] = value;
  }
  return rd_kafka_ConfigResource_error(described);
}

// librdkafka answers every request, if only with its own timeout.
TopicAdmin::Result TopicAdmin::AwaitResult() {
  Result result;
  cancellation_.Await([&] {
    result.reset(rd_kafka_queue_poll(results_.get(), /*timeout_ms=*/100));
    return result != nullptr;
  });
  return result;
}

}  // namespace takens
