#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace takens {

// Saved bytes that do not describe a valid object.
class DamagedState : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Moves state to or from bytes. A class lists its members once, in `void Transfer(Archive&)`, which
// serves both directions and must change nothing while saving. Saved bytes are outside input: no
// length is believed beyond the bytes that remain, and Transfer states its invariants with Require.
class Archive {
 public:
  template <class T>
  static std::string Save(const T& object) {
    Archive archive;
    archive(const_cast<T&>(object));
    return std::move(archive.output_);
  }

  // The same bytes, at the end of `bytes`.
  template <class T>
  static void Append(const T& object, std::string& bytes) {
    Archive archive;
    archive.output_.swap(bytes);
    archive(const_cast<T&>(object));
    archive.output_.swap(bytes);
  }

  // Throws DamagedState, and then `object` is fit only to be destroyed.
  template <class T>
  static void Load(std::string_view bytes, T& object) {
    Archive archive;
    archive.loading_ = true;
    archive.input_ = bytes;
    archive(object);
    archive.Require(archive.input_.empty(), "bytes follow the end");
  }

  bool loading() const { return loading_; }
  size_t bytes_left() const { return input_.size(); }

  // Throws DamagedState if, while loading, the invariant does not hold.
  void Require(bool holds, const char* what) const;

  template <class... T>
  void operator()(T&... members) {
    (Item(members), ...);
  }

  // Numbers whose count the caller has transferred, and has made room for.
  template <class T>
  void Items(std::span<T> items) {
    static_assert(kPlain<T>);
    Bytes(items.data(), items.size_bytes());
  }

 private:
  static_assert(std::endian::native == std::endian::little, "saved state is little-endian");

  template <class T>
  static constexpr bool kPlain = (std::is_arithmetic_v<T> || std::is_enum_v<T>) && !std::is_same_v<T, bool>;

  void Bytes(void* data, size_t size);
  size_t Length(size_t length, size_t least_item_bytes);
  void Item(bool& flag);
  void Item(std::string& text);

  template <class T>
  void Item(T& item) {
    if constexpr (kPlain<T>) {
      Bytes(&item, sizeof item);
    } else {
      item.Transfer(*this);
    }
  }

  template <class T, size_t N>
  void Item(std::array<T, N>& items) {
    if constexpr (kPlain<T>) {
      Items(std::span<T>(items));
    } else {
      for (T& item : items) Item(item);
    }
  }

  template <class T>
  void Item(std::vector<T>& items) {
    const size_t length = Length(items.size(), kPlain<T> ? sizeof(T) : 1);
    if constexpr (kPlain<T>) {
      if (loading_) items.resize(length);
      Items(std::span(items));
    } else {
      if (loading_) items.clear();
      for (size_t i = 0; i < length; ++i) Item(loading_ ? items.emplace_back() : items[i]);
    }
  }

  template <class T>
  void Item(std::optional<T>& item) {
    bool present = item.has_value();
    Item(present);
    if (loading_) item = present ? std::optional<T>(T()) : std::nullopt;
    if (present) Item(*item);
  }

  bool loading_ = false;
  std::string_view input_;
  std::string output_;
};

}  // namespace takens
