#include "kafka/topics.h"

#include <fmt/format.h>

#include <span>

#include "text/printable.h"

namespace takens {
namespace {

constexpr int kQueryTimeoutMs = 2000;
constexpr std::chrono::seconds kConnectTimeout{10};
constexpr std::chrono::seconds kRetryTime{30};

using AdminResult = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

// Repeats a query that throws KafkaError.
auto Retry(const Cancellation& cancellation, auto query) {
  const auto deadline = std::chrono::steady_clock::now() + kRetryTime;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    try {
      return query();
    } catch (const TopicMismatch&) {
      throw;
    } catch (const KafkaError&) {
      if (std::chrono::steady_clock::now() > deadline) throw;
      cancellation.Check();
    }
  }
}

// Before 2.6.1, librdkafka sends a SCRAM nonce that Kafka 4 takes for a wrong password.
std::string LoginHint(std::string_view cause) {
  if (rd_kafka_version() >= 0x02060100 || cause.find("SCRAM") == std::string_view::npos) return {};
  return fmt::format("; with Kafka 4, SCRAM needs librdkafka 2.6.1, and this is {}", rd_kafka_version_str());
}

class TopicAdmin {
 public:
  TopicAdmin(const KafkaContext& context, const Cancellation& cancellation)
      : context_(context),
        cancellation_(cancellation),
        client_(context, RD_KAFKA_PRODUCER, {}),
        results_(rd_kafka_queue_new(client_.get())) {}

  void Connect() {
    const auto deadline = std::chrono::steady_clock::now() + kConnectTimeout;
    const std::string& brokers = context_.settings.brokers;
    while (rd_kafka_controllerid(client_.get(), /*timeout_ms=*/200) < 0) {
      rd_kafka_poll(client_.get(), 0);
      const std::string cause = client_.WhyUnreachable("nothing answers");
      if (client_.login_refused())
        throw KafkaError(
            fmt::format("Kafka at {} refused the login: {}{}", brokers, cause, LoginHint(cause)));
      if (std::chrono::steady_clock::now() > deadline)
        throw KafkaError(fmt::format("cannot reach Kafka at {}: {}", brokers, cause));
      cancellation_.Check();
    }
  }

  // Returns the number of partitions that it has.
  int Ensure(const std::string& topic, int partitions, const KafkaProperties& configuration = {}) {
    if (const auto count = Retry(cancellation_, [&] { return CountPartitions(client_, topic); }))
      return *count;
    Create(topic, partitions, configuration);
    // A new topic takes a moment to reach every broker.
    return Retry(cancellation_, [&] {
      if (const std::optional<int> count = CountPartitions(client_, topic)) return *count;
      throw KafkaError("the topic " + topic + " was created, but does not appear");
    });
  }

  // Empty if the broker does not tell.
  std::optional<std::string> CleanupPolicy(const std::string& topic) {
    const Owned<rd_kafka_ConfigResource_t, rd_kafka_ConfigResource_destroy> resource(
        rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, topic.c_str()));
    rd_kafka_ConfigResource_t* request = resource.get();
    rd_kafka_DescribeConfigs(client_.get(), &request, 1, nullptr, results_.get());
    const AdminResult result = AwaitResult("describe the topic " + topic);

    size_t count = 0;
    const rd_kafka_ConfigResource_t* described = *rd_kafka_DescribeConfigs_result_resources(
        rd_kafka_event_DescribeConfigs_result(result.get()), &count);
    const rd_kafka_ConfigEntry_t** entries = rd_kafka_ConfigResource_configs(described, &count);
    for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
      if (rd_kafka_ConfigEntry_name(entry) == std::string_view("cleanup.policy"))
        return Printable(rd_kafka_ConfigEntry_value(entry));
    }
    context_.log(LogLevel::kWarning, fmt::format("cannot check the cleanup.policy of the topic {}: {}", topic,
                                                 rd_kafka_err2str(rd_kafka_ConfigResource_error(described))));
    return std::nullopt;
  }

 private:
  void Create(const std::string& topic, int partitions, const KafkaProperties& configuration) {
    constexpr int kBrokersReplication = -1;
    char cause[256];
    const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> wanted(
        rd_kafka_NewTopic_new(topic.c_str(), partitions, kBrokersReplication, cause, sizeof cause));
    rd_kafka_NewTopic_t* request = wanted.get();
    std::string recipe = fmt::format("{} partitions", partitions);
    for (const auto& [name, value] : configuration) {
      rd_kafka_NewTopic_set_config(request, name.c_str(), value.c_str());
      recipe += fmt::format(", {}={}", name, value);
    }
    rd_kafka_CreateTopics(client_.get(), &request, 1, nullptr, results_.get());
    const AdminResult result = AwaitResult("create the topic " + topic);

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

  // librdkafka answers every request, if only with its own timeout.
  AdminResult AwaitResult(const std::string& action) {
    AdminResult result;
    cancellation_.Await([&] {
      result.reset(rd_kafka_queue_poll(results_.get(), /*timeout_ms=*/100));
      return result != nullptr;
    });
    if (rd_kafka_event_error(result.get()) != RD_KAFKA_RESP_ERR_NO_ERROR)
      throw KafkaError(
          fmt::format("cannot {}: {}", action, Printable(rd_kafka_event_error_string(result.get()))));
    return result;
  }

  const KafkaContext& context_;
  const Cancellation& cancellation_;
  KafkaClient client_;
  OwnedQueue results_;
};

void PrepareStateTopic(TopicAdmin& admin, const KafkaSettings& settings, int input_partitions) {
  // The newest segment is never compacted, and a takeover has to read it all.
  const int partitions = admin.Ensure(settings.state_topic, input_partitions,
                                      {{"cleanup.policy", "compact"}, {"segment.bytes", "67108864"}});
  if (partitions != input_partitions) {
    throw TopicMismatch(
        fmt::format("the state topic {} has {} partitions and the input topic {} has {}: they must "
                    "have the same number",
                    settings.state_topic, partitions, settings.input_topic, input_partitions));
  }
  if (const auto policy = admin.CleanupPolicy(settings.state_topic); policy && policy != "compact") {
    throw TopicMismatch(
        fmt::format("the state topic {} has cleanup.policy={}, which would delete models: set it "
                    "to compact",
                    settings.state_topic, *policy));
  }
  if (const auto policy = admin.CleanupPolicy(settings.input_topic); policy && policy != "delete") {
    throw TopicMismatch(
        fmt::format("the input topic {} has cleanup.policy={}, which would keep only each "
                    "stream's last record: set it to delete",
                    settings.input_topic, *policy));
  }
}

}  // namespace

std::optional<int> CountPartitions(KafkaClient& client, const std::string& topic) {
  const rd_kafka_metadata_t* answer = nullptr;
  rd_kafka_resp_err_t error =
      rd_kafka_metadata(client.get(), /*all_topics=*/0, client.Topic(topic), &answer, kQueryTimeoutMs);
  const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw KafkaError(client.WhyUnreachable(rd_kafka_err2str(error)));

  error = metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return metadata->topics->partition_cnt;
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) return std::nullopt;
  const std::string complaint = fmt::format("cannot use the topic {}: {}", topic, rd_kafka_err2str(error));
  if (error == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) throw TopicMismatch(complaint);
  throw KafkaError(complaint);
}

Offsets ResolveOffsets(KafkaClient& client, const std::string& topic, Offsets offsets) {
  const PartitionList list = MakePartitionList(topic, offsets);
  rd_kafka_resp_err_t error = rd_kafka_offsets_for_times(client.get(), list.get(), kQueryTimeoutMs);
  for (const rd_kafka_topic_partition_t& answer : std::span(list->elems, list->cnt)) {
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = answer.err;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR && answer.offset < 0)
      error = RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE;
    offsets[answer.partition] = answer.offset;
  }
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR)
    throw KafkaError(fmt::format("cannot find the offsets of {}: {}", topic, rd_kafka_err2str(error)));
  return offsets;
}

Offsets AwaitOffsets(KafkaClient& client, const std::string& topic, const Offsets& offsets,
                     const Cancellation& cancellation) {
  return Retry(cancellation, [&] {
    CountPartitions(client, topic);  // librdkafka would go on asking a former leader.
    return ResolveOffsets(client, topic, offsets);
  });
}

std::string DescribeRepartition(const KafkaSettings& settings, int before, int after) {
  return fmt::format(
      "the topic {} has gone from {} partitions to {}, which parts streams from their state: "
      "start afresh under another --kafka-group",
      settings.input_topic, before, after);
}

PartitionCounts PrepareTopics(const KafkaContext& context, bool with_state,
                              const Cancellation& cancellation) {
  const KafkaSettings& settings = context.settings;
  TopicAdmin admin(context, cancellation);
  admin.Connect();
  PartitionCounts counts{.input = admin.Ensure(settings.input_topic, settings.partitions)};
  if (with_state) PrepareStateTopic(admin, settings, counts.input);
  counts.forecasts = admin.Ensure(settings.forecast_topic, counts.input,
                                  {{"max.message.bytes", std::to_string(kMaxOutputRecordBytes)}});
  counts.events = admin.Ensure(settings.event_topic, counts.input);
  return counts;
}

}  // namespace takens
