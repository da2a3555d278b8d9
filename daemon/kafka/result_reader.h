#pragma once

#include <functional>
#include <string_view>
#include <thread>

#include "kafka/reader.h"
#include "kafka/repeat_filter.h"
#include "kafka/topics.h"
#include "transport/output_kind.h"

namespace takens {

// Follows the forecast and event topics from their present ends, on a thread of its own. It leaves out
// repeated forecasts.
class ResultReader {
 public:
  // `message` is a serialised Forecast or Event, even if the topic holds JSON.
  using Take = std::function<void(OutputKind kind, std::string_view stream, std::string_view message)>;

  // Nothing written after it returns is missed. Throws KafkaError or Cancelled.
  ResultReader(const KafkaContext& context, const Topics& topics, const Cancellation& cancellation,
               Take take);

 private:
  void Follow(const std::string& topic, int partitions, const Cancellation& cancellation);
  void Run(const std::stop_token& stop);

  const KafkaContext& context_;
  const Take take_;
  KafkaReader reader_;
  RepeatFilter repeats_;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace takens
