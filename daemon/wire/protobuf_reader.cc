#include <google/protobuf/io/coded_stream.h>

#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "wire/payload_reader.h"

namespace takens {
namespace {

using google::protobuf::io::CodedInputStream;

// From the encoding's specification: a tag is a field's number, and then its wire type in three bits.
enum WireType : uint8_t { kVarint, kFixed64, kLengthDelimited, kStartGroup, kEndGroup, kFixed32 };
constexpr int kWireTypeBits = 3;
constexpr uint32_t MakeTag(uint32_t field, WireType type) { return field << kWireTypeBits | type; }

// protobuf has no public way to pass over one field.
bool SkipField(CodedInputStream& input, uint32_t tag) {
  const uint32_t field = tag >> kWireTypeBits;
  if (field == 0) return false;
  if (uint64_t value = 0; tag == MakeTag(field, kVarint)) return input.ReadVarint64(&value);
  if (tag == MakeTag(field, kFixed64)) return input.Skip(sizeof(uint64_t));
  if (tag == MakeTag(field, kFixed32)) return input.Skip(sizeof(uint32_t));
  if (int size = 0; tag == MakeTag(field, kLengthDelimited))
    return input.ReadVarintSizeAsInt(&size) && input.Skip(size);
  if (tag != MakeTag(field, kStartGroup) || !input.IncrementRecursionDepth()) return false;
  while ((tag = input.ReadTag()) != MakeTag(field, kEndGroup)) {
    if (!SkipField(input, tag)) return false;
  }
  input.DecrementRecursionDepth();
  return true;
}

// Parses one Samples at a time, where parsing the whole SampleBatch would lose every stream to one bad name,
// and would take forty times a message's size in memory for one made of empty Samples.
class ProtobufReader final : public PayloadReader {
 public:
  void Read(std::string_view /*topic*/, std::string_view payload, DecodedBatch& batch) override {
    CodedInputStream input(reinterpret_cast<const uint8_t*>(payload.data()),
                           static_cast<int>(payload.size()));
    bool found = false;
    while (static_cast<size_t>(input.CurrentPosition()) < payload.size()) {
      const uint32_t tag = input.ReadTag();
      int size = 0;
      if (tag != MakeTag(v1::SampleBatch::kStreamsFieldNumber, kLengthDelimited)) {
        if (!SkipField(input, tag)) Refuse(payload);
        continue;
      }
      if (!input.ReadVarintSizeAsInt(&size) || !input.Skip(size)) Refuse(payload);
      ReadSamples(payload.substr(input.CurrentPosition() - size, size), batch);
      found = true;
    }
    if (!found) Refuse(payload);
  }

 private:
  [[noreturn]] static void Refuse(std::string_view payload) {
    constexpr size_t kShown = 40;
    throw MalformedPayload("it is not a SampleBatch (it starts " + Quoted(payload.substr(0, kShown)) +
                           "); for other payloads, set --format");
  }

  void ReadSamples(std::string_view bytes, DecodedBatch& batch) {
    if (!samples_.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      batch.NoteError("one of its Samples does not parse, or has a name that is not UTF-8");
    } else if (samples_.stream().empty()) {
      batch.NoteError("one of its Samples has no stream name");
    } else if (!samples_.values().empty() || !samples_.times_ns().empty() || samples_.reset() ||
               samples_.receipt() != 0) {
      batch.Begin(samples_.stream(), samples_.reset(), samples_.backfill_id(), samples_.receipt());
      batch.AddValues({samples_.values().data(), static_cast<size_t>(samples_.values_size())});
      batch.AddTimes({samples_.times_ns().data(), static_cast<size_t>(samples_.times_ns_size())});
      if (samples_.remove() && samples_.reset() && samples_.values().empty()) batch.MarkRemoval();
    }
    constexpr size_t kMostKeptBytes = 1 << 20;
    if (bytes.size() > kMostKeptBytes) v1::Samples().Swap(&samples_);
  }

  v1::Samples samples_;
};

}  // namespace

std::unique_ptr<PayloadReader> MakeProtobufReader() { return std::make_unique<ProtobufReader>(); }

}  // namespace takens
