#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "kafka/cancellation.h"
#include "kafka/context.h"

namespace takens {

// Owns one of librdkafka's objects.
template <class T, auto kDestroy>
struct KafkaDeleter {
  void operator()(T* object) const { kDestroy(object); }
};
template <class T, auto kDestroy>
using Owned = std::unique_ptr<T, KafkaDeleter<T, kDestroy>>;

using OwnedError = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using OwnedQueue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using KafkaRecord = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

// An offset for each of some partitions.
using Offsets = std::map<int, int64_t>;

PartitionList MakePartitionList(const std::string& topic, const Offsets& offsets);
// Takes the error, if there is one, and throws it as a KafkaError that starts with `what`.
void ThrowIfFailed(rd_kafka_error_t* error, std::string_view what);

inline std::string_view KeyOf(const rd_kafka_message_t& record) {
  return {static_cast<const char*>(record.key), record.key_len};
}
inline std::string_view ValueOf(const rd_kafka_message_t& record) {
  return {static_cast<const char*>(record.payload), record.len};
}

// A librdkafka handle, with the user's properties. It keeps the cause of its latest failure to connect.
class KafkaClient {
 public:
  // Both run inside whichever call polls the handle.
  struct Hooks {
    std::function<void(const rd_kafka_message_t&)> on_delivery;
    std::function<void(rd_kafka_resp_err_t, const rd_kafka_topic_partition_list_t&)> on_rebalance;
  };

  // The user's properties override `defaults`. But a producer's batches never pass `most_batch_bytes`, since
  // a broker refuses all of one that is over its topic's limit. Throws KafkaError.
  KafkaClient(const KafkaContext& context, rd_kafka_type_t type, const KafkaProperties& defaults,
              Hooks hooks = {}, size_t most_batch_bytes = SIZE_MAX);
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  ~KafkaClient();

  rd_kafka_t* get() const { return handle_; }
  // Valid as long as the client.
  rd_kafka_topic_t* Topic(const std::string& name);
  // Leaves the handle for the process's exit to end, where destroying it would hang or crash.
  void Abandon();

  // Any thread may call these. They are up to date as of the last poll.
  std::string WhyUnreachable(std::string_view otherwise) const;
  bool login_refused() const;

 private:
  void NoteError(rd_kafka_resp_err_t error, const char* cause);

  const KafkaContext& context_;
  const Hooks hooks_;
  rd_kafka_t* handle_ = nullptr;
  std::map<std::string, Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>> topics_;

  mutable std::mutex mutex_;
  rd_kafka_resp_err_t last_error_ = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::string last_cause_;
};

}  // namespace takens
