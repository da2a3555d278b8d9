#pragma once

#include <optional>
#include <string>

#include "kafka/client.h"

namespace takens {

// The most that a forecast takes, as JSON with the longest horizon and the most bands, is half of this.
inline constexpr int kMaxOutputRecordBytes = 8 << 20;

using OwnedMetadata = Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;

// These three throw KafkaError if the brokers do not answer within two seconds, or refuse.
OwnedMetadata FetchMetadata(KafkaClient& client, const std::string& topic);
// Empty if there is no such topic.
std::optional<int> CountPartitions(KafkaClient& client, const std::string& topic);
// Each offset must be RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END, and is replaced by its number.
Offsets ResolveOffsets(KafkaClient& client, const std::string& topic, Offsets offsets);
// The same, but it tries for half a minute, as a partition may be between leaders.
Offsets AwaitOffsets(KafkaClient& client, const std::string& topic, const Offsets& offsets,
                     const Cancellation& cancellation);

// For a TopicMismatch.
std::string DescribeRepartition(const KafkaSettings& settings, int before, int after);

struct TopicFacts {
  int partitions = 0;
  size_t batch_bytes = 0;  // The most that may be written at once, as several records or as one's value.
};

struct Topics {
  TopicFacts input;
  TopicFacts forecasts;
  TopicFacts events;
  TopicFacts state;
};

// Connects, creates the topics that are missing, and checks them and the cluster. A bridge has no business
// with the state topic. Throws KafkaError, with one line for the operator, or Cancelled.
Topics PrepareTopics(const KafkaContext& context, bool with_state, const Cancellation& cancellation);

}  // namespace takens
