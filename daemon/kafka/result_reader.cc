#include "kafka/result_reader.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <pthread.h>

#include "takens/v1/takens.pb.h"
#include "text/printable.h"

namespace takens {
namespace {

// Returns the message's bytes as protobuf, or nothing if it does not parse. Neither of ours can start with
// "{".
template <class Message>
std::string_view ParseResult(std::string_view value, Message& message, std::string& converted) {
  if (!value.starts_with('{')) {
    const bool parsed = message.ParseFromArray(value.data(), static_cast<int>(value.size()));
    return parsed && !message.stream().empty() ? value : std::string_view();
  }
  message.Clear();
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  const bool parsed =
      google::protobuf::util::JsonStringToMessage({value.data(), value.size()}, &message, options).ok();
  if (!parsed || message.stream().empty()) return {};
  message.SerializeToString(&converted);
  return converted;
}

}  // namespace

ResultReader::ResultReader(const KafkaContext& context, const Topics& topics,
                           const Cancellation& cancellation, Take take)
    : context_(context), take_(std::move(take)), reader_(context, {{"auto.offset.reset", "earliest"}}) {
  Follow(context.settings.forecast_topic, topics.forecasts.partitions, cancellation);
  Follow(context.settings.event_topic, topics.events.partitions, cancellation);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void ResultReader::Follow(const std::string& topic, int partitions, const Cancellation& cancellation) {
  Offsets ends;
  for (int i = 0; i < partitions; ++i) ends[i] = RD_KAFKA_OFFSET_END;
  reader_.Add(topic, AwaitOffsets(reader_.client(), topic, ends, cancellation));
}

void ResultReader::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "kafka-results");
  v1::Forecast forecast;
  v1::Event event;
  std::string converted;
  while (!stop.stop_requested()) {
    const KafkaRecord record = reader_.Poll(/*timeout_ms=*/100);
    if (!record) continue;
    if (record->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      context_.log(LogLevel::kWarning,
                   "cannot read results: " + Printable(rd_kafka_message_errstr(record.get())));
      continue;
    }
    const std::string_view topic = rd_kafka_topic_name(record->rkt);
    const bool is_event = topic == context_.settings.event_topic;
    const std::string_view message = is_event ? ParseResult(ValueOf(*record), event, converted)
                                              : ParseResult(ValueOf(*record), forecast, converted);
    if (message.empty()) {
      context_.log(LogLevel::kWarning,
                   fmt::format("skipped a record that no worker wrote: {}, partition {}, offset {}", topic,
                               record->partition, record->offset));
    } else if (is_event) {
      take_(OutputKind::kEvent, event.stream(), message);
    } else if (repeats_.IsNew(forecast.stream(), forecast.sequence(), RepeatFilter::Clock::now())) {
      take_(OutputKind::kForecast, forecast.stream(), message);
    }
  }
}

}  // namespace takens
