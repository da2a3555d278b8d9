#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

namespace takens {

// A promise that must hold for every input.
inline void Demand(bool holds, const char* promise) {
  if (holds) return;
  std::printf("broken promise: %s\n", promise);
  std::fflush(stdout);
  std::abort();
}

// Hands out a fuzzer's bytes from the front, and zeros once they run out.
class FuzzInput {
 public:
  FuzzInput(const uint8_t* data, size_t size) : rest_(reinterpret_cast<const char*>(data), size) {}

  std::string_view Bytes(size_t most) {
    const std::string_view bytes = rest_.substr(0, most);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }
  std::string_view Rest() { return Bytes(rest_.size()); }

  template <class T>
  T Take() {
    T value{};
    Bytes(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  size_t Below(size_t limit) { return Take<uint8_t>() % limit; }
  bool Flag() { return Below(2) == 1; }

  template <class T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  bool empty() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace takens
