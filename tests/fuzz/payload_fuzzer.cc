// Any bytes in any format: the decoder gives sound inputs or a one-line error.

#include "engine/input_buffer.h"
#include "engine/options.h"
#include "fuzz_input.h"
#include "text/utf8.h"
#include "wire/decoder.h"

namespace takens {
namespace {

PayloadOptions ChooseOptions(FuzzInput& input) {
  PayloadOptions options;
  options.format = input.OneOf({Format::kProtobuf, Format::kText, Format::kJson, Format::kF32, Format::kF64});
  const size_t bits = input.Below(256);
  options.also_protobuf = (bits & 1) != 0;
  options.stamp = (bits & 2) != 0;
  if ((bits & 4) != 0 && !options.stamp) options.sample_rate_hz = 48'000;
  if ((bits & 8) != 0) options.channels = 3;
  if ((bits & 16) != 0) options.stream = "x/{topic}";
  if ((bits & 32) != 0) options.fields = {{"/data/level", "{topic}/level"}, {"/a/0", "a"}};
  if ((bits & 64) != 0) options.time_unit_ns = 1'000'000;
  if (bits % 3 == 0) options.timezone = "Europe/Berlin";
  options.time_required = (bits & 128) != 0;
  return options;
}

void Fuzz(FuzzInput input) {
  SensorRegister sensors;
  Decoder decoder(ChooseOptions(input), sensors);
  const std::string_view topic = input.Bytes(input.Below(8));
  const std::string_view payload = input.Rest();
  InputBuffer copy;  // Reads every byte of each input, for the sanitizer to see.
  // Twice, since a decoder reuses its buffers.
  for (const int64_t arrival_ns : {1'798'761'600'000'000'000, 1'798'761'601'000'000'000}) {
    const DecodedBatch& batch = decoder.Decode(topic, payload, arrival_ns);
    Demand(batch.error().find('\n') == std::string::npos, "an error is one line");
    size_t values = 0;
    for (size_t i = 0; i < batch.size(); ++i) {
      const Input part = batch[i];
      values += part.samples.values.size();
      // The engine refuses a long name.
      Demand(part.stream.size() > kMaxStreamNameBytes || ValidUtf8Size(part.stream) == part.stream.size(),
             "a name is UTF-8");
      copy.Add(part);
    }
    Demand(values <= 2 * payload.size(), "samples are in proportion to the bytes");
  }
}

}  // namespace
}  // namespace takens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  takens::Fuzz({data, size});
  return 0;
}
