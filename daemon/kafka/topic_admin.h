#pragma once

#include <optional>
#include <string>

#include "kafka/client.h"

namespace takens {

// Asks the cluster about itself and its topics, and creates topics. Each call throws KafkaError, with one
// line for the operator, or Cancelled.
class TopicAdmin {
 public:
  static constexpr std::chrono::seconds kConnectTimeout{10};

  // Connects.
  TopicAdmin(const KafkaContext& context, const Cancellation& cancellation);

  // Of those that are up.
  int CountBrokers();
  // Empty if there is no such topic.
  std::optional<int> Partitions(const std::string& topic);
  // Creates the topic if it is missing, and returns the number of partitions that it has.
  int Ensure(const std::string& topic, int partitions, const KafkaProperties& configuration = {});

  // These two are empty if the broker does not tell.
  KafkaProperties DescribeTopic(const std::string& topic);
  const KafkaProperties& broker_configuration() const { return broker_configuration_; }

 private:
  using Result = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

  // Returns the id of a broker.
  int Connect();
  void Create(const std::string& topic, int partitions, KafkaProperties configuration);
  // Returns why the broker does not tell, if it does not.
  rd_kafka_resp_err_t Describe(rd_kafka_ResourceType_t type, const std::string& name, KafkaProperties& out);
  Result AwaitResult();

  const KafkaContext& context_;
  const Cancellation& cancellation_;
  KafkaClient client_;
  OwnedQueue results_;
  KafkaProperties broker_configuration_;
};

// Empty if the property is absent, or is no number.
std::optional<int64_t> NumberIn(const KafkaProperties& properties, const std::string& name);

}  // namespace takens
