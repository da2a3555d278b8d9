#pragma once

#include <optional>
#include <string>

#include "kafka/client.h"

namespace takens {

// The most that a forecast takes, as JSON with the longest horizon and the most bands, is half of this.
inline constexpr int kMaxOutputRecordBytes = 8 << 20;

// These two throw KafkaError if the brokers do not answer within two seconds, or refuse.
// Empty if there is no such topic.
std::optional<int> CountPartitions(KafkaClient& client, const std::string& topic);
// Each offset must be RD_KAFKA_OFFSET_BEGINNING or RD_KAFKA_OFFSET_END, and is replaced by its number.
Offsets ResolveOffsets(KafkaClient& client, const std::string& topic, Offsets offsets);
// The same, but it tries for half a minute, as a partition may be between leaders.
Offsets AwaitOffsets(KafkaClient& client, const std::string& topic, const Offsets& offsets,
                     const Cancellation& cancellation);

// For a TopicMismatch.
std::string DescribeRepartition(const KafkaSettings& settings, int before, int after);

struct PartitionCounts {
  int input = 0;
  int forecasts = 0;
  int events = 0;
};

// Connects, creates the topics that are missing, and checks the others. A bridge has no business with the
// state topic. Throws KafkaError, with one line for the operator, or Cancelled.
PartitionCounts PrepareTopics(const KafkaContext& context, bool with_state, const Cancellation& cancellation);

}  // namespace takens
