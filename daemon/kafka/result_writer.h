#pragma once

#include <string_view>

#include "kafka/producer.h"
#include "transport/output_kind.h"

namespace takens {

// Writes forecasts and events to their topics, keyed by stream. Any thread may use it.
class ResultWriter {
 public:
  ResultWriter(const KafkaSettings& settings, KafkaProducer& producer)
      : producer_(producer),
        forecasts_(producer.Topic(settings.forecast_topic)),
        events_(producer.Topic(settings.event_topic)),
        json_(settings.json_output) {}

  // `message` is a serialised Forecast or Event.
  void Send(OutputKind kind, std::string_view stream, std::string_view message);

 private:
  KafkaProducer& producer_;
  rd_kafka_topic_t* const forecasts_;
  rd_kafka_topic_t* const events_;
  const bool json_;
};

}  // namespace takens
