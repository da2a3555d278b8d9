#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace takens {

enum class Format : uint8_t { kProtobuf, kText, kJson, kF32, kF64 };

constexpr const char* FormatName(Format format) {
  constexpr const char* kNames[] = {"protobuf", "text", "json", "f32", "f64"};
  return kNames[static_cast<int>(format)];
}

inline constexpr size_t kMaxJsonDepth = 32;
inline constexpr int kMaxChannels = 1024;
inline constexpr size_t kMaxPartsPerMessage = 1'000'000;  // Runs of samples of one stream.

struct JsonField {
  std::string pointer;  // RFC 6901.
  std::string stream;   // May contain {topic}.

  bool operator==(const JsonField&) const = default;
};

// How one source's messages are read.
struct PayloadOptions {
  Format format = Format::kProtobuf;
  // A well-formed SampleBatch is taken whatever the format, so that `takens send` always works.
  bool also_protobuf = false;

  // Names the streams, and may contain {topic} and {name}. Empty means the topic, or else the name in the
  // payload, or else `fallback_stream`.
  std::string stream;
  std::string fallback_stream = "sensor";

  std::vector<JsonField> fields;  // Empty means the whole document, or its "value".
  std::vector<std::string> time_pointers = {"/time", "/ts", "/timestamp"};  // The first found is taken.
  bool time_required = false;
  // Of the sensor's name. Unset means that the keys show where it is, and empty that there is none.
  std::optional<std::string> name_pointer;
  std::optional<int64_t> time_unit_ns;  // Of epoch numbers. Unset means that their size decides.
  std::string timezone = "UTC";         // Of dates that give no offset. TimeZone::Load must know it.

  int channels = 1;  // Interleaved in a raw array.

  // Either gives times to samples that have none.
  std::optional<double> sample_rate_hz;
  bool stamp = false;

  bool operator==(const PayloadOptions&) const = default;
};

}  // namespace takens
