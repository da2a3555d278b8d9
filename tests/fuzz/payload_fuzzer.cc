// Any bytes in any format: the decoder gives the engine only well-formed inputs.

#include "engine/options.h"
#include "fuzz_input.h"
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
  options.time_required = (bits & 128) != 0;
  return options;
}

void Fuzz(FuzzInput input) {
  Decoder decoder(ChooseOptions(input));
  const std::string_view topic = input.Bytes(input.Below(8));
  const std::string_view payload = input.Rest();
  // Twice, since a decoder reuses its buffers.
  for (const int64_t arrival_ns : {1'798'761'600'000'000'000, 1'798'761'601'000'000'000}) {
    const DecodedBatch& batch = decoder.Decode(topic, payload, arrival_ns);
    Demand(batch.error().find('\n') == std::string::npos, "an error is one line");
    for (size_t i = 0; i < batch.size(); ++i) {
      const Input part = batch[i];
      Demand(!part.stream.empty() && part.stream.size() <= kMaxStreamNameBytes,
             "a name is within its limits");
      Demand(part.stream.find('\0') == std::string_view::npos, "a name has no zero byte");
      Demand(part.samples.times_ns.empty() || part.samples.times_ns.size() == part.samples.values.size(),
             "there is one time for each value, or none");
    }
  }
}

}  // namespace
}  // namespace takens

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  takens::Fuzz({data, size});
  return 0;
}
