#include "kafka/client.h"

#include <fmt/format.h>

#include <utility>

#include "text/number.h"
#include "text/printable.h"

namespace takens {
namespace {

KafkaProperties MergeProperties(const KafkaSettings& settings, rd_kafka_type_t type,
                                KafkaProperties defaults) {
  KafkaProperties properties = settings.properties;
  properties.merge(defaults);
  properties.insert({{"bootstrap.servers", settings.brokers},
                     {"client.id", "takens"},
                     // The broker would make a state topic that is not compacted.
                     {"allow.auto.create.topics", "false"},
                     {"reconnect.backoff.max.ms", "1000"},
                     {"socket.keepalive.enable", "true"},
                     {"socket.nagle.disable", "true"}});
  if (type == RD_KAFKA_CONSUMER) {
    properties.insert({{"group.id", settings.group},
                       {"enable.auto.commit", "false"},
                       {"enable.auto.offset.store", "false"},
                       {"isolation.level", "read_committed"}});
  } else {
    // Our own limits slow the input down long before these would refuse a record.
    properties.insert({{"queue.buffering.max.messages", "0"}, {"queue.buffering.max.kbytes", "2147483647"}});
  }
  return properties;
}

void LowerTo(rd_kafka_conf_t* conf, const char* name, size_t most) {
  char value[32] = {};
  size_t size = sizeof value;
  rd_kafka_conf_get(conf, name, value, &size);
  if (std::cmp_greater(ParseInteger(value).value_or(0), most))
    rd_kafka_conf_set(conf, name, std::to_string(most).c_str(), nullptr, 0);
}

}  // namespace

PartitionList MakePartitionList(const std::string& topic, const Offsets& offsets) {
  PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
  }
  return list;
}

void ThrowIfFailed(rd_kafka_error_t* error, std::string_view what) {
  if (const OwnedError owned(error); owned) {
    throw KafkaError(fmt::format("{}: {}", what, Printable(rd_kafka_error_string(error))));
  }
}

KafkaClient::KafkaClient(const KafkaContext& context, rd_kafka_type_t type, const KafkaProperties& defaults,
                         Hooks hooks, size_t most_batch_bytes)
    : context_(context), hooks_(std::move(hooks)) {
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> owned(rd_kafka_conf_new());
  rd_kafka_conf_t* conf = owned.get();
  char cause[512];
  for (const auto& [name, value] : MergeProperties(context.settings, type, defaults)) {
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), cause, sizeof cause) != RD_KAFKA_CONF_OK) {
      throw KafkaError("librdkafka refuses the property " + name);
    }
  }
  if (type == RD_KAFKA_PRODUCER) {
    LowerTo(conf, "batch.size", most_batch_bytes);
    // Before 2.3.0, an idempotent producer fails for good if a connection breaks with several requests in
    // flight and the first retry is refused, as when a leader moves (librdkafka's pull request 4438).
    constexpr int kMendedVersion = 0x02030000;
    if (rd_kafka_version() < kMendedVersion) LowerTo(conf, "max.in.flight.requests.per.connection", 1);
  }

  rd_kafka_conf_set_opaque(conf, this);
  rd_kafka_conf_set_log_cb(conf, [](const rd_kafka_t* handle, int, const char* facility, const char* line) {
    if (handle == nullptr) return;
    static_cast<KafkaClient*>(rd_kafka_opaque(handle))
        ->context_.log(LogLevel::kDebug, fmt::format("librdkafka: {}: {}", facility, Printable(line)));
  });
  rd_kafka_conf_set_error_cb(conf, [](rd_kafka_t*, int error, const char* text, void* self) {
    static_cast<KafkaClient*>(self)->NoteError(static_cast<rd_kafka_resp_err_t>(error), text);
  });
  if (hooks_.on_delivery) {
    rd_kafka_conf_set_dr_msg_cb(conf, [](rd_kafka_t*, const rd_kafka_message_t* record, void* self) {
      static_cast<KafkaClient*>(self)->hooks_.on_delivery(*record);
    });
  }
  if (hooks_.on_rebalance) {
    rd_kafka_conf_set_rebalance_cb(
        conf, [](rd_kafka_t*, rd_kafka_resp_err_t change, rd_kafka_topic_partition_list_t* list, void* self) {
          static_cast<KafkaClient*>(self)->hooks_.on_rebalance(change, *list);
        });
  }

  handle_ = rd_kafka_new(type, conf, cause, sizeof cause);
  if (handle_ == nullptr) throw KafkaError("cannot make a Kafka client: " + Printable(cause));
  std::ignore = owned.release();  // The handle has it now.
  if (type == RD_KAFKA_CONSUMER) rd_kafka_poll_set_consumer(handle_);
}

KafkaClient::~KafkaClient() {
  topics_.clear();
  if (handle_ != nullptr) rd_kafka_destroy(handle_);
}

rd_kafka_topic_t* KafkaClient::Topic(const std::string& name) {
  auto& topic = topics_[name];
  if (!topic) topic.reset(rd_kafka_topic_new(handle_, name.c_str(), nullptr));
  if (!topic) {
    throw KafkaError(
        fmt::format("cannot use the topic {}: {}", name, rd_kafka_err2str(rd_kafka_last_error())));
  }
  return topic.get();
}

void KafkaClient::Abandon() {
  rd_kafka_set_log_level(handle_, 0);  // Its threads would log through this object.
  handle_ = nullptr;
}

void KafkaClient::NoteError(rd_kafka_resp_err_t error, const char* cause) {
  if (error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) return;  // It follows the errors that say why.
  const std::scoped_lock lock(mutex_);
  last_error_ = error;
  last_cause_ = Printable(cause);
}

std::string KafkaClient::WhyUnreachable(std::string_view otherwise) const {
  const std::scoped_lock lock(mutex_);
  return last_cause_.empty() ? std::string(otherwise) : last_cause_;
}

bool KafkaClient::login_refused() const {
  const std::scoped_lock lock(mutex_);
  return last_error_ == RD_KAFKA_RESP_ERR__AUTHENTICATION;
}

}  // namespace takens
