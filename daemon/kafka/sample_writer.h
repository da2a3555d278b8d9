#pragma once

#include <memory>
#include <string>

#include "engine/admission.h"
#include "kafka/producer.h"

namespace takens {

namespace v1 {
class SampleBatch;
}

// Writes inputs to the input topic, each as a SampleBatch of one stream that is also its key. One thread at a
// time may use it.
class SampleWriter {
 public:
  SampleWriter(const KafkaSettings& settings, KafkaProducer& producer, size_t record_bytes);
  ~SampleWriter();

  // An input too long for one record becomes several.
  Admission Submit(const Input& input);

 private:
  KafkaProducer& producer_;
  rd_kafka_topic_t* const topic_;
  const size_t record_bytes_;
  std::unique_ptr<v1::SampleBatch> batch_;
  std::string bytes_;
};

}  // namespace takens
