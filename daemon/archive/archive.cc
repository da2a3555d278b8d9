#include "archive/archive.h"

#include <cstring>

namespace takens {

void Archive::Require(bool holds, const char* what) const {
  if (loading_ && !holds) throw DamagedState(what);
}

void Archive::Bytes(void* data, size_t size) {
  if (size == 0) return;
  if (!loading_) {
    output_.append(static_cast<const char*>(data), size);
    return;
  }
  Require(size <= input_.size(), "the record ends early");
  std::memcpy(data, input_.data(), size);
  input_.remove_prefix(size);
}

size_t Archive::Length(size_t length, size_t least_item_bytes) {
  auto stored = static_cast<uint32_t>(length);
  Item(stored);
  Require(stored <= input_.size() / least_item_bytes, "a length exceeds the record");
  return stored;
}

void Archive::Item(bool& flag) {
  uint8_t stored = loading_ ? 0 : static_cast<uint8_t>(flag);
  Item(stored);
  Require(stored <= 1, "a flag is neither true nor false");
  if (loading_) flag = stored == 1;
}

void Archive::Item(std::string& text) {
  const size_t length = Length(text.size(), 1);
  if (loading_) text.resize(length);
  Bytes(text.data(), length);
}

}  // namespace takens
