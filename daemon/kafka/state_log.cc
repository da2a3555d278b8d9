#include "kafka/state_log.h"

#include <fmt/format.h>
#include <unistd.h>

#include <random>

#include "kafka/reader.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr std::string_view kOwnerKey = "owner";
constexpr int kStepMs = 100;
// Sending offsets cannot be resumed or cut short. This outlasts a cluster's election of new leaders.
constexpr int kRequestTimeoutMs = 15'000;
constexpr std::chrono::seconds kLongestStall{60};  // As long as a transaction may stay open.

std::string MakeClaim() {
  char host[256] = {};
  gethostname(host, sizeof host - 1);
  std::random_device random;
  return fmt::format("{} {} {:08x}{:08x}", host, getpid(), random(), random());
}

}  // namespace

StateLog::StateLog(const KafkaContext& context, int partition, size_t batch_bytes,
                   const Cancellation& cancellation)
    : context_(context),
      partition_(partition),
      cancellation_(cancellation),
      client_(context, RD_KAFKA_PRODUCER,
              {{"transactional.id", fmt::format("{}-{}", context.settings.state_topic, partition)},
               {"socket.timeout.ms", std::to_string(kRequestTimeoutMs)},
               {"retry.backoff.ms", "20"}},
              {}, batch_bytes) {}

StateImage StateLog::TakeOver() {
  const std::string& topic = context_.settings.state_topic;
  KafkaReader reader(context_, {{"auto.offset.reset", "earliest"}, {"max.partition.fetch.bytes", "8388608"}});
  reader.Add(topic, {{partition_, RD_KAFKA_OFFSET_BEGINNING}});
  Finish(rd_kafka_init_transactions, "cannot fence its former owner");

  // The partition's apparent end may lag behind its last commit. A record of our own cannot.
  const std::string claim = MakeClaim();
  StateBatch batch;
  batch.Add({std::string(kOwnerKey), claim});
  Commit(batch, std::nullopt);

  StateImage image;
  for (auto heard_at = std::chrono::steady_clock::now();;) {
    cancellation_.Check();
    const KafkaRecord record = reader.Poll(kStepMs);
    const auto now = std::chrono::steady_clock::now();
    if (!record) {
      if (now - heard_at > kLongestStall) throw KafkaError("cannot read to the end of " + topic);
      continue;
    }
    if (record->err != RD_KAFKA_RESP_ERR_NO_ERROR)
      throw KafkaError(
          fmt::format("cannot read {}: {}", topic, Printable(rd_kafka_message_errstr(record.get()))));
    if (KeyOf(*record) == kOwnerKey && ValueOf(*record) == claim) return image;
    image.Apply(KeyOf(*record), record->payload ? std::optional(ValueOf(*record)) : std::nullopt);
    heard_at = now;
  }
}

void StateLog::Commit(const StateBatch& batch, std::optional<int64_t> input_offset) {
  const KafkaSettings& settings = context_.settings;
  const std::string what = "cannot write to " + settings.state_topic;
  cancellation_.Check();
  ThrowIfFailed(rd_kafka_begin_transaction(client_.get()), what);
  rd_kafka_topic_t* topic = client_.Topic(settings.state_topic);
  for (const auto& [key, value] : batch.records()) {
    if (rd_kafka_produce(topic, partition_, RD_KAFKA_MSG_F_COPY,
                         value ? const_cast<char*>(value->data()) : nullptr, value ? value->size() : 0,
                         key.data(), key.size(), nullptr) != 0) {
      throw KafkaError(fmt::format("{}: {}", what, rd_kafka_err2str(rd_kafka_last_error())));
    }
  }
  if (input_offset) {
    // Without our member id: a commit with it can cost a member its partitions during a rebalance.
    const Owned<rd_kafka_consumer_group_metadata_t, rd_kafka_consumer_group_metadata_destroy> group(
        rd_kafka_consumer_group_metadata_new(settings.group.c_str()));
    const PartitionList offsets = MakePartitionList(settings.input_topic, {{partition_, *input_offset}});
    ThrowIfFailed(
        rd_kafka_send_offsets_to_transaction(client_.get(), offsets.get(), group.get(), kRequestTimeoutMs),
        what);
  }
  Finish(rd_kafka_commit_transaction, what);
}

// A step that times out goes on in the background, and is resumed by calling it again.
void StateLog::Finish(rd_kafka_error_t* (*step)(rd_kafka_t*, int), std::string_view what) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestStall;
  cancellation_.Await([&] {
    OwnedError error(step(client_.get(), kStepMs));
    rd_kafka_poll(client_.get(), 0);
    if (error && rd_kafka_error_is_retriable(error.get()) && std::chrono::steady_clock::now() < deadline)
      return false;
    ThrowIfFailed(error.release(), what);
    return true;
  });
}

}  // namespace takens
