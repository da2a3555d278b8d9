#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>

#include "archive/damaged_state.h"

namespace takens {

// Moves state to or from a message in protobuf's wire format. A class numbers its members once, in
//
//   void Transfer(Archive& archive) { archive(1, count_)(2, values_); }
//
// which serves both directions and must change nothing while saving. Loading skips the fields that it does
// not ask for, and a member that was not saved keeps its value, or if optional is empty. So members may be
// added and removed freely, as long as a number is never used again for something else.
//
// Saved bytes are outside input, so Transfer states its invariants with Require.
class Archive {
 public:
  // An object has a Transfer, or is a function that takes the archive.
  template <class T>
  static std::string Save(const T& object, std::string prefix = {}) {
    Archive archive;
    archive.output_ = &prefix;
    archive.Members(const_cast<T&>(object));
    return prefix;
  }

  // Throws DamagedState, and then `object` is fit only to be destroyed.
  template <class T>
  static void Load(std::string_view bytes, T&& object) {
    Archive archive;
    archive.message_ = archive.unread_ = bytes;
    archive.Members(object);
  }

  bool loading() const { return output_ == nullptr; }
  // While loading: the message's size, and whether it has a field.
  size_t size() const { return message_.size(); }
  bool Has(uint32_t number) const { return Archive(*this).Find(number).has_value(); }

  // Throws DamagedState if, while loading, the invariant does not hold.
  void Require(bool holds, const char* what) const {
    if (!holds && loading()) throw DamagedState(what);
  }

  // A member is a number, an object, or an optional, vector or array of members. Arrays of numbers stay raw.
  template <class T>
  Archive& operator()(uint32_t number, T&& member) {
    loading() ? Read(Find(number), member) : Write(number, member);
    return *this;
  }

 private:
  static_assert(std::endian::native == std::endian::little, "raw arrays are little-endian");

  enum class WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };

  struct Field {
    uint32_t number = 0;
    WireType type = WireType::kBytes;
    uint64_t bits = 0;
    std::string_view bytes;
  };

  template <class T>
  static constexpr bool kNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;
  template <class T>
  static constexpr bool kOptional = requires(T member) { member.has_value(); };
  template <class T>
  static constexpr bool kRawArray = requires { requires kNumber<std::ranges::range_value_t<T>>; };
  template <class T>
  static constexpr WireType kTypeOf = !kNumber<T>                    ? WireType::kBytes
                                      : !std::is_floating_point_v<T> ? WireType::kVarint
                                      : sizeof(T) == 8               ? WireType::kFixed64
                                                                     : WireType::kFixed32;

  template <class T>
  void Members(T& object) {
    if constexpr (std::is_invocable_v<T&, Archive&>) {
      object(*this);
    } else if constexpr (!std::ranges::range<T>) {
      object.Transfer(*this);
    } else if (!loading()) {
      for (auto& item : object) Write(1, item);
    } else if constexpr (requires { object.emplace_back(); }) {
      for (object.clear(); !unread_.empty();) Read(Next(), object.emplace_back());
    } else {
      for (auto& item : object) Read(unread_.empty() ? std::nullopt : std::optional(Next()), item);
    }
  }

  template <class T>
  void Write(uint32_t number, T& member) {
    if constexpr (std::is_floating_point_v<T>) {
      uint64_t bits = 0;
      std::memcpy(&bits, &member, sizeof member);
      Put({number, kTypeOf<T>, bits});
    } else if constexpr (kNumber<T>) {
      Put({number, WireType::kVarint, static_cast<uint64_t>(member)});
    } else if constexpr (kOptional<T>) {
      if (member) Write(number, *member);
    } else if constexpr (kRawArray<T>) {
      Put({.number = number,
           .bytes = {reinterpret_cast<const char*>(member.data()), member.size() * sizeof member[0]}});
    } else {
      const size_t start = BeginMessage(number);
      Members(member);
      EndMessage(start);
    }
  }

  template <class T>
  void Read(const std::optional<Field>& field, T& member) {
    Require(!field || kOptional<T> || field->type == kTypeOf<T>, "a field is of the wrong type");
    if constexpr (std::is_floating_point_v<T>) {
      if (field) std::memcpy(&member, &field->bits, sizeof member);
    } else if constexpr (kNumber<T>) {
      if (field) member = static_cast<T>(field->bits);
      Require(!field || static_cast<uint64_t>(member) == field->bits, "a number is out of range");
    } else if constexpr (kOptional<T>) {
      member.reset();
      if (field) Read(field, *(member = typename T::value_type()));
    } else if constexpr (kRawArray<T>) {
      if (!field) return;
      if constexpr (requires { member.resize(0); }) member.resize(field->bytes.size() / sizeof member[0]);
      Require(field->bytes.size() == member.size() * sizeof member[0], "an array is of the wrong size");
      field->bytes.copy(reinterpret_cast<char*>(member.data()), field->bytes.size());
    } else if (field || !std::ranges::range<T>) {
      // An absent object loads as an empty message, so that its invariants are still checked.
      Load(field ? field->bytes : std::string_view(), member);
    }
  }

  void Put(const Field& field);
  size_t BeginMessage(uint32_t number);
  void EndMessage(size_t start);
  Field Next();
  std::optional<Field> Find(uint32_t number);

  std::string* output_ = nullptr;
  std::string_view message_;
  std::string_view unread_;
};

}  // namespace takens
