#include "kafka/producer.h"

#include <fmt/format.h>
#include <pthread.h>

#include <bit>

#include "kafka/topics.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr size_t kRecordOverheadBytes = 200;  // librdkafka's own, beside the value.
constexpr std::chrono::seconds kProblemLife{30};

KafkaProperties ProducerDefaults() {
  return {{"enable.idempotence", "true"},
          {"message.timeout.ms", "0"},
          {"partitioner", "murmur2_random"},  // As Java's clients do.
          {"message.max.bytes", std::to_string(kMaxOutputRecordBytes)},
          // Each request holds one partition, and costs as much as a forecast.
          {"linger.ms", "20"}};
}

}  // namespace

KafkaProducer::KafkaProducer(const KafkaContext& context, size_t batch_bytes)
    : context_(context),
      client_(context, RD_KAFKA_PRODUCER, ProducerDefaults(),
              {.on_delivery =
                   [this](const rd_kafka_message_t& record) {
                     Account(record.rkt, std::bit_cast<uintptr_t>(record._private), record.len, record.err);
                   }},
              batch_bytes),
      thread_([this](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "kafka-out");
        while (!stop.stop_requested()) rd_kafka_poll(client_.get(), /*timeout_ms=*/100);
      }) {}

void KafkaProducer::Send(rd_kafka_topic_t* topic, std::string_view key, std::string_view value) {
  uintptr_t round = 0;
  {
    const std::scoped_lock lock(mutex_);
    round = first_round_ + rounds_.size() - 1;
    ++rounds_.back();
    ++status_.waiting;
  }
  waiting_bytes_ += value.size() + kRecordOverheadBytes;
  if (rd_kafka_produce(topic, RD_KAFKA_PARTITION_UA, RD_KAFKA_MSG_F_COPY, const_cast<char*>(value.data()),
                       value.size(), key.data(), key.size(), std::bit_cast<void*>(round)) != 0) {
    Account(topic, round, value.size(), rd_kafka_last_error());
  }
}

void KafkaProducer::Account(rd_kafka_topic_t* topic, uint64_t round, size_t bytes,
                            rd_kafka_resp_err_t error) {
  waiting_bytes_ -= bytes + kRecordOverheadBytes;
  const std::scoped_lock lock(mutex_);
  --rounds_[round - first_round_];
  --status_.waiting;
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) {
    ++status_.delivered;
    return;
  }
  ++(error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ? status_.oversized : status_.failed);
  const auto now = std::chrono::steady_clock::now();
  if (now < problem_until_) return;
  problem_until_ = now + kProblemLife;
  status_.problem =
      fmt::format("cannot write to {}: {}", rd_kafka_topic_name(topic), rd_kafka_err2str(error));
  context_.log(LogLevel::kWarning, status_.problem);
}

void KafkaProducer::Settle(const Cancellation& cancellation) {
  std::unique_lock lock(mutex_);
  const uint64_t next_round = first_round_ + rounds_.size();
  rounds_.push_back(0);
  lock.unlock();
  cancellation.Await([&] {
    const std::scoped_lock guard(mutex_);
    for (; first_round_ < next_round && rounds_.front() == 0; ++first_round_) rounds_.pop_front();
    return first_round_ >= next_round;
  });
}

KafkaProducer::Status KafkaProducer::status() const {
  std::unique_lock lock(mutex_);
  Status status = status_;
  if (std::chrono::steady_clock::now() >= problem_until_) status.problem.clear();
  lock.unlock();
  char cause[512];
  status.broken = rd_kafka_fatal_error(client_.get(), cause, sizeof cause) != RD_KAFKA_RESP_ERR_NO_ERROR;
  if (status.broken) status.problem = "cannot write to Kafka any more: " + Printable(cause);
  return status;
}

}  // namespace takens
