#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <iterator>

#include "wire/payload_reader.h"
#include "wire/stream_namer.h"

namespace takens {
namespace {

static_assert(std::endian::native == std::endian::little, "raw arrays are little-endian");

// Bare numbers, with the channels interleaved. Channel k of several is the stream NAME/k.
template <class Number>
class ArrayReader final : public PayloadReader {
 public:
  explicit ArrayReader(const PayloadOptions& options)
      : namer_(options.stream, options.fallback_stream), channels_(options.channels) {}

  void Read(std::string_view topic, std::string_view payload, DecodedBatch& batch) override {
    const size_t stride = channels_ * sizeof(Number);
    if (payload.size() % stride != 0) {
      throw MalformedPayload(fmt::format("its {} bytes are not a multiple of {}, for {} channel(s) of f{}",
                                         payload.size(), stride, channels_, 8 * sizeof(Number)));
    }
    const std::string_view stream = namer_.Name(topic).stream;
    for (size_t channel = 0; channel < channels_; ++channel) {
      name_ = stream;
      if (channels_ > 1) fmt::format_to(std::back_inserter(name_), "/{}", channel);
      batch.Begin(name_);
      for (size_t at = channel * sizeof(Number); at < payload.size(); at += stride) {
        Number value;
        std::memcpy(&value, payload.data() + at, sizeof value);
        batch.AddValue(value);
      }
    }
  }

 private:
  StreamNamer namer_;
  size_t channels_;
  std::string name_;
};

}  // namespace

std::unique_ptr<PayloadReader> MakeArrayReader(const PayloadOptions& options) {
  if (options.format == Format::kF32) return std::make_unique<ArrayReader<float>>(options);
  return std::make_unique<ArrayReader<double>>(options);
}

}  // namespace takens
