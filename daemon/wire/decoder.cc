#include "wire/decoder.h"

#include "wire/reading.h"

namespace takens {
namespace {

std::unique_ptr<PayloadReader> MakeReader(const PayloadOptions& options) {
  switch (options.format) {
    case Format::kText:
      return MakeTextReader(options);
    case Format::kJson:
      return MakeJsonReader(options);
    case Format::kF32:
    case Format::kF64:
      return MakeArrayReader(options);
    case Format::kProtobuf:
      break;
  }
  return MakeProtobufReader();
}

}  // namespace

Decoder::Decoder(const PayloadOptions& options, SensorRegister& sensors)
    : names_sensors_(options.format == Format::kText || options.format == Format::kJson),
      reader_(MakeReader(options)),
      router_(sensors, options.format == Format::kJson),
      count_units_(sensors),
      local_times_(TimeZone::Load(options.timezone).value(), sensors) {
  if (options.also_protobuf && options.format != Format::kProtobuf) protobuf_reader_ = MakeProtobufReader();
  if (options.stamp || options.sample_rate_hz) clock_.emplace(options.sample_rate_hz, sensors);
}

const DecodedBatch& Decoder::Decode(std::string_view topic, std::string_view payload,
                                    std::optional<int64_t> arrival_ns) {
  if (ReadAsSampleBatch(payload)) return batch_;
  ReadWith(*reader_, WithoutTerminator(topic), payload);
  if (names_sensors_) router_.Route(batch_);
  if (!batch_.doubtful_times().empty()) {
    local_times_.Resolve(batch_, arrival_ns);
    count_units_.Correct(batch_, arrival_ns);
  }
  if (clock_ && arrival_ns) StampUntimed(*arrival_ns);
  return batch_;
}

void Decoder::ReadWith(PayloadReader& reader, std::string_view topic, std::string_view payload) {
  batch_.Clear();
  try {
    if (payload.empty()) throw MalformedPayload("it is empty");
    reader.Read(topic, payload, batch_);
  } catch (const MalformedPayload& malformed) {
    batch_.Clear();
    batch_.NoteError(malformed.what());
  }
}

// To pass for one by chance, a payload would need the right tags, and lengths that add up exactly.
bool Decoder::ReadAsSampleBatch(std::string_view payload) {
  constexpr char kFirstTag = 0x0a;
  if (!protobuf_reader_ || !payload.starts_with(kFirstTag)) return false;
  ReadWith(*protobuf_reader_, {}, payload);
  return batch_.size() > 0 && batch_.error().empty();
}

void Decoder::StampUntimed(int64_t arrival_ns) {
  for (size_t i = 0; i < batch_.size(); ++i) {
    const Input input = batch_[i];
    const Samples& samples = input.samples;
    if (input.kind != InputKind::kSamples || samples.values.empty() || !samples.times_ns.empty()) continue;
    clock_->Stamp(input.stream, arrival_ns, batch_.MakeTimes(i));
  }
}

}  // namespace takens
