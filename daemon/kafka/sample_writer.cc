#include "kafka/sample_writer.h"

#include <algorithm>

#include "takens/v1/takens.pb.h"

namespace takens {

SampleWriter::SampleWriter(const KafkaSettings& settings, KafkaProducer& producer, size_t record_bytes)
    : producer_(producer),
      topic_(producer.Topic(settings.input_topic)),
      record_bytes_(record_bytes),
      batch_(std::make_unique<v1::SampleBatch>()) {
  batch_->add_streams();
}

SampleWriter::~SampleWriter() = default;

Admission SampleWriter::Submit(const Input& input) {
  constexpr size_t kMostRecordSamples = 50'000;  // With times, 800 kB of Kafka's default limit of 1 MiB.
  if (const Admission form = CheckForm(input); form != Admission::kAccepted) return form;

  const Samples& samples = input.samples;
  const size_t sample_bytes = sizeof(double) + (samples.times_ns.empty() ? 0 : sizeof(int64_t));
  const size_t record_samples = std::min(kMostRecordSamples, record_bytes_ / sample_bytes);
  const bool newest_first = input.kind == InputKind::kBackfill && samples.times_ns.empty();
  const size_t parts = std::max<size_t>((samples.values.size() + record_samples - 1) / record_samples, 1);
  v1::Samples& part = *batch_->mutable_streams(0);
  for (size_t i = 0; i < parts; ++i) {
    const size_t begin = (newest_first ? parts - 1 - i : i) * record_samples;
    const size_t end = std::min(begin + record_samples, samples.values.size());
    part.Clear();
    part.set_stream(input.stream.data(), input.stream.size());
    part.mutable_values()->Add(samples.values.begin() + begin, samples.values.begin() + end);
    if (!samples.times_ns.empty())
      part.mutable_times_ns()->Add(samples.times_ns.begin() + begin, samples.times_ns.begin() + end);
    part.set_reset(samples.reset && i == 0);
    part.set_remove(input.kind == InputKind::kForget);
    part.set_backfill_id(input.backfill_id);
    part.set_receipt(i + 1 == parts ? input.receipt : 0);
    batch_->SerializeToString(&bytes_);
    producer_.Send(topic_, input.stream, bytes_);
  }
  return Admission::kAccepted;
}

}  // namespace takens
