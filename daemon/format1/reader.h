#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "archive/archive.h"

namespace takens::format1 {

// Reads format 1, whose fields have no tags: numbers are little-endian, a string or vector follows its 32-bit
// length, and an optional follows a byte that says whether it is there. Throws DamagedState.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : unread_(bytes) {}

  template <class... T>
  void operator()(T&... items) {
    (Item(items), ...);
  }

  template <class T>
  T Take() {
    T item{};
    Item(item);
    return item;
  }

  // Numbers whose count came earlier.
  template <class Numbers>
  void Raw(Numbers& numbers, size_t count) {
    const std::string_view bytes = Bytes(count * sizeof numbers[0]);
    numbers.resize(count);
    bytes.copy(reinterpret_cast<char*>(numbers.data()), bytes.size());
  }

  void ExpectEnd() const {
    if (!unread_.empty()) throw DamagedState("bytes follow the end");
  }

 private:
  std::string_view Bytes(size_t size) {
    if (size > unread_.size()) throw DamagedState("the record ends early");
    const std::string_view bytes = unread_.substr(0, size);
    unread_.remove_prefix(size);
    return bytes;
  }

  template <class T>
  void Item(T& item) {
    if constexpr (std::is_arithmetic_v<T>) {
      Bytes(sizeof item).copy(reinterpret_cast<char*>(&item), sizeof item);
    } else {
      item.Read(*this);
    }
  }

  void Item(bool& flag) { flag = Take<uint8_t>() != 0; }
  void Item(std::string& text) { Raw(text, Take<uint32_t>()); }

  template <class T, size_t N>
  void Item(std::array<T, N>& items) {
    for (T& item : items) Item(item);
  }

  template <class T>
  void Item(std::vector<T>& items) {
    auto count = Take<uint32_t>();
    if constexpr (std::is_arithmetic_v<T>) {
      Raw(items, count);
    } else {
      for (; count > 0; --count) Item(items.emplace_back());
    }
  }

  template <class T>
  void Item(std::optional<T>& item) {
    if (Take<bool>()) item = Take<T>();
  }

  std::string_view unread_;
};

}  // namespace takens::format1
