#include "kafka/membership.h"

#include <fmt/format.h>

#include <span>
#include <utility>

#include "text/printable.h"

namespace takens {

Membership::Membership(const KafkaContext& context, Listener listener)
    : context_(context),
      listener_(std::move(listener)),
      client_(context, RD_KAFKA_CONSUMER,
              {{"partition.assignment.strategy", "cooperative-sticky"},
               {"session.timeout.ms", "6000"},  // The least that a broker allows by default.
               {"heartbeat.interval.ms", "500"}},
              {.on_rebalance = std::bind_front(&Membership::Rebalance, this)}) {
  const PartitionList topics =
      MakePartitionList(context.settings.input_topic, {{RD_KAFKA_PARTITION_UA, RD_KAFKA_OFFSET_INVALID}});
  if (const rd_kafka_resp_err_t error = rd_kafka_subscribe(client_.get(), topics.get())) {
    throw KafkaError(
        fmt::format("cannot join the group {}: {}", context.settings.group, rd_kafka_err2str(error)));
  }
}

const std::string& Membership::Serve(int timeout_ms) {
  if (const KafkaRecord error(rd_kafka_consumer_poll(client_.get(), timeout_ms)); error) {
    const std::string problem = fmt::format("cannot join the group {}: {}", context_.settings.group,
                                            Printable(rd_kafka_message_errstr(error.get())));
    if (std::exchange(problem_, problem) != problem) context_.log(LogLevel::kWarning, problem);
  }
  return problem_;
}

void Membership::Rebalance(rd_kafka_resp_err_t change, const rd_kafka_topic_partition_list_t& list) {
  std::vector<int> partitions;
  for (const rd_kafka_topic_partition_t& item : std::span(list.elems, list.cnt))
    partitions.push_back(item.partition);

  // librdkafka keeps the group's view of the assignment by itself, and fetches only what it is given here.
  const PartitionList nothing = MakePartitionList({}, {});
  if (change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
    joined_ = true;
    problem_.clear();
    listener_(Change::kAssigned, partitions);
    const OwnedError ignored(rd_kafka_incremental_assign(client_.get(), nothing.get()));
  } else {
    listener_(rd_kafka_assignment_lost(client_.get()) != 0 ? Change::kLost : Change::kRevoked, partitions);
    const OwnedError ignored(rd_kafka_incremental_unassign(client_.get(), nothing.get()));
  }
}

void Membership::Leave() {
  // librdkafka 2.0 can crash if it is closed before its first assignment, and waits long for absent brokers.
  if (joined_) {
    const OwnedQueue queue(rd_kafka_queue_get_consumer(client_.get()));
    const OwnedError ignored(rd_kafka_consumer_close_queue(client_.get(), queue.get()));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    while (rd_kafka_consumer_closed(client_.get()) == 0 && std::chrono::steady_clock::now() < deadline) {
      const KafkaRecord error(rd_kafka_consumer_poll(client_.get(), /*timeout_ms=*/10));
    }
  }
  if (rd_kafka_consumer_closed(client_.get()) == 0) client_.Abandon();
}

}  // namespace takens
