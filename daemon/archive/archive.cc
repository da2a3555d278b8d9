#include "archive/archive.h"

#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <array>
#include <climits>

namespace takens {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

constexpr int kTypeBits = 3;        // Of a key, below the field's number.
constexpr int kVarintBits = 7;      // In each byte, whose top bit says that more follow.
constexpr size_t kLengthBytes = 5;  // The most that a varint of 32 bits takes.

}  // namespace

void Archive::Put(const Field& field) {
  std::array<uint8_t, 3 * kLengthBytes> head;
  uint8_t* end = CodedOutputStream::WriteTagToArray(
      field.number << kTypeBits | static_cast<uint32_t>(field.type), head.data());
  if (field.type == WireType::kFixed64) {
    end = CodedOutputStream::WriteLittleEndian64ToArray(field.bits, end);
  } else if (field.type == WireType::kFixed32) {
    end = CodedOutputStream::WriteLittleEndian32ToArray(field.bits, end);
  } else {
    end = CodedOutputStream::WriteVarint64ToArray(
        field.type == WireType::kVarint ? field.bits : field.bytes.size(), end);
  }
  output_->append(reinterpret_cast<const char*>(head.data()), end - head.data()).append(field.bytes);
}

size_t Archive::BeginMessage(uint32_t number) {
  Put({number});
  return output_->append(kLengthBytes - 1, '\0').size();
}

// A long message keeps all the room that was left for its length, as a padded varint, so that it need not
// move.
void Archive::EndMessage(size_t start) {
  size_t length = output_->size() - start;
  const size_t bytes = length >> kVarintBits == 0 ? 1 : kLengthBytes;
  for (size_t i = 0; i < bytes; ++i, length >>= kVarintBits) {
    (*output_)[start - kLengthBytes + i] =
        static_cast<char>(i + 1 < bytes ? length | 1 << kVarintBits : length);
  }
  output_->erase(start - kLengthBytes + bytes, kLengthBytes - bytes);
}

Archive::Field Archive::Next() {
  CodedInputStream input(reinterpret_cast<const uint8_t*>(unread_.data()),
                         std::min<size_t>(unread_.size(), INT_MAX));
  const uint32_t key = input.ReadTagNoLastTag();
  Field field{key >> kTypeBits, static_cast<WireType>(key % (1 << kTypeBits))};
  bool sound = false;
  if (field.type == WireType::kVarint || field.type == WireType::kBytes) {
    sound = input.ReadVarint64(&field.bits);
  } else if (field.type == WireType::kFixed64) {
    sound = input.ReadLittleEndian64(&field.bits);
  } else if (uint32_t bits = 0; field.type == WireType::kFixed32) {
    sound = input.ReadLittleEndian32(&bits);
    field.bits = bits;
  }
  unread_.remove_prefix(input.CurrentPosition());
  const uint64_t length = field.type == WireType::kBytes ? field.bits : 0;
  Require(sound && field.number > 0 && length <= unread_.size(), "a field is malformed, or ends early");
  field.bytes = unread_.substr(0, length);
  unread_.remove_prefix(length);
  return field;
}

// Fields are mostly asked for in the order that they were saved in, so the search starts after the last
// found.
std::optional<Archive::Field> Archive::Find(uint32_t number) {
  for (size_t passed = 0; passed < message_.size();) {
    if (unread_.empty()) unread_ = message_;
    const size_t before = unread_.size();
    if (const Field field = Next(); field.number == number) return field;
    passed += before - unread_.size();
  }
  return std::nullopt;
}

}  // namespace takens
