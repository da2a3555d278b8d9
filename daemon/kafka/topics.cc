#include "kafka/topics.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "kafka/retry.h"
#include "kafka/topic_admin.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr int kQueryTimeoutMs = 2000;
// For a topic whose limit is hidden from us. Requests of this size are still cheap, and few topics allow
// less.
constexpr int64_t kCautiousBatchBytes = 64 << 10;
// Room for a batch's header and a record's, with the longest name in its key and again in its value.
constexpr int64_t kBatchOverheadBytes = 1024;

// Kafka makes its own two topics on first use. If it has too few brokers for them, clients just wait.
void CheckClusterSize(TopicAdmin& admin) {
  const KafkaProperties& configuration = admin.broker_configuration();
  const int brokers = admin.CountBrokers();
  const auto lacks = [&](const std::string& topic) {
    try {
      return !admin.Partitions(topic);
    } catch (const TopicMismatch&) {
      return false;  // We may not ask.
    }
  };
  std::vector<std::string> excesses;
  for (const auto& [property, until_made] :
       {std::pair("transaction.state.log.replication.factor", "__transaction_state"),
        {"transaction.state.log.min.isr", nullptr},
        {"offsets.topic.replication.factor", "__consumer_offsets"}}) {
    const int64_t needed = NumberIn(configuration, property).value_or(1);
    if (needed > brokers && (until_made == nullptr || lacks(until_made)))
      excesses.push_back(fmt::format("{}={}", property, needed));
  }
  if (excesses.empty()) return;
  throw KafkaError(fmt::format(
      "Kafka has {} broker{}, too few for the workers' transactions under {}: add brokers, or lower those "
      "settings on each broker to {}",
      brokers, brokers == 1 ? "" : "s", fmt::join(excesses, ", "), brokers));
}

TopicFacts FactsOf(const std::string& topic, int partitions, const KafkaProperties& configuration) {
  const int64_t limit = NumberIn(configuration, "max.message.bytes").value_or(kCautiousBatchBytes);
  if (limit < 2 * kBatchOverheadBytes) {
    throw TopicMismatch(fmt::format("the topic {} has max.message.bytes={}: raise it to {} at the least",
                                    topic, limit, 2 * kBatchOverheadBytes));
  }
  return {partitions, static_cast<size_t>(limit - kBatchOverheadBytes)};
}

void RequirePolicy(const KafkaProperties& configuration, std::string_view wanted, const std::string& topic,
                   std::string_view harm) {
  const auto policy = configuration.find("cleanup.policy");
  if (policy == configuration.end() || policy->second == wanted) return;
  throw TopicMismatch(fmt::format("the {} has cleanup.policy={}, which would {}: set it to {}", topic,
                                  Printable(policy->second), harm, wanted));
}

TopicFacts PrepareStateTopic(TopicAdmin& admin, const KafkaSettings& settings, int input_partitions) {
  // The newest segment is never compacted, and a takeover has to read it all.
  const int partitions = admin.Ensure(settings.state_topic, input_partitions,
                                      {{"cleanup.policy", "compact"}, {"segment.bytes", "67108864"}});
  if (partitions != input_partitions) {
    throw TopicMismatch(
        fmt::format("the state topic {} has {} partitions and the input topic {} has {}: they must "
                    "have the same number",
                    settings.state_topic, partitions, settings.input_topic, input_partitions));
  }
  const KafkaProperties configuration = admin.DescribeTopic(settings.state_topic);
  RequirePolicy(configuration, "compact", "state topic " + settings.state_topic, "delete models");
  return FactsOf(settings.state_topic, partitions, configuration);
}

}  // namespace

OwnedMetadata FetchMetadata(KafkaClient& client, const std::string& topic) {
  const rd_kafka_metadata_t* answer = nullptr;
  const rd_kafka_resp_err_t error =
      rd_kafka_metadata(client.get(), /*all_topics=*/0, client.Topic(topic), &answer, kQueryTimeoutMs);
  OwnedMetadata metadata(answer);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) throw KafkaError(client.WhyUnreachable(rd_kafka_err2str(error)));
  return metadata;
}

std::optional<int> CountPartitions(KafkaClient& client, const std::string& topic) {
  const OwnedMetadata metadata = FetchMetadata(client, topic);
  const rd_kafka_resp_err_t error =
      metadata->topic_cnt == 1 ? metadata->topics->err : RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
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

Topics PrepareTopics(const KafkaContext& context, bool with_state, const Cancellation& cancellation) {
  const KafkaSettings& settings = context.settings;
  TopicAdmin admin(context, cancellation);
  // The other brokers may still be starting.
  if (with_state) Retry(cancellation, [&] { CheckClusterSize(admin); }, TopicAdmin::kConnectTimeout);

  const int partitions = admin.Ensure(settings.input_topic, settings.partitions);
  const KafkaProperties input = admin.DescribeTopic(settings.input_topic);
  Topics topics{.input = FactsOf(settings.input_topic, partitions, input)};
  if (with_state) {
    topics.state = PrepareStateTopic(admin, settings, partitions);
    RequirePolicy(input, "delete", "input topic " + settings.input_topic,
                  "keep only each stream's last record");
  }
  const auto prepare_output = [&](const std::string& topic, const KafkaProperties& configuration) {
    const int count = admin.Ensure(topic, partitions, configuration);
    // A bridge only reads these, and needs no right to describe them.
    return with_state ? FactsOf(topic, count, admin.DescribeTopic(topic)) : TopicFacts{count};
  };
  topics.forecasts =
      prepare_output(settings.forecast_topic, {{"max.message.bytes", std::to_string(kMaxOutputRecordBytes)}});
  topics.events = prepare_output(settings.event_topic, {});
  return topics;
}

}  // namespace takens
