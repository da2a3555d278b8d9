#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/error.hpp>
#include <boost/json/string_view.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>
#include <span>

#include "text/ascii.h"
#include "wire/json_picker.h"

namespace takens {

// Boost.JSON's handler interface. It keeps the pointer of the value that is being parsed in `path_`.
class PointerTracker {
 public:
  using Text = boost::json::string_view;
  using Error = boost::system::error_code;

  static constexpr size_t max_object_size = std::numeric_limits<size_t>::max();
  static constexpr size_t max_array_size = max_object_size;
  static constexpr size_t max_key_size = max_object_size;
  static constexpr size_t max_string_size = max_object_size;

  PointerTracker(std::vector<std::string> pointers, JsonPicker::Take take, JsonPicker::TakeOther take_other)
      : take_(std::move(take)), take_other_(std::move(take_other)) {
    for (size_t i = 0; i < pointers.size(); ++i) {
      longest_pointer_ = std::max(longest_pointer_, pointers[i].size());
      places_[std::move(pointers[i])].push_back(i);
    }
  }

  bool on_document_begin(Error&) {
    path_.clear();
    text_.clear();
    levels_.clear();
    return true;
  }
  static bool on_document_end(Error&) { return true; }

  bool on_object_begin(Error&) { return Open(false); }
  bool on_array_begin(Error&) { return Open(true); }
  bool on_object_end(size_t, Error&) { return Close(); }
  bool on_array_end(size_t, Error&) { return Close(); }

  bool on_key_part(Text part, size_t, Error&) { return Gather(part); }
  bool on_key(Text rest, size_t, Error&) {
    path_.resize(levels_.back().path_size);
    path_ += '/';
    for (std::string_view key = Whole(rest); !key.empty();) {
      path_ += ConsumeWhile(key, [](char c) { return c != '~' && c != '/'; });
      if (Consume(key, "~")) path_ += "~0";
      if (Consume(key, "/")) path_ += "~1";
    }
    text_.clear();
    return true;
  }

  bool on_string_part(Text part, size_t, Error&) { return Gather(part); }
  bool on_number_part(Text part, Error&) { return Gather(part); }
  bool on_string(Text rest, size_t, Error&) { return Scalar(rest, Type::kString); }
  bool on_int64(int64_t, Text rest, Error&) { return Scalar(rest, Type::kInteger); }
  bool on_uint64(uint64_t, Text rest, Error&) { return Scalar(rest, Type::kInteger); }
  bool on_double(double, Text rest, Error&) { return Scalar(rest); }
  bool on_bool(bool value, Error&) { return Scalar(value ? "1" : "0"); }
  bool on_null(Error&) { return Scalar(""); }

  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

 private:
  enum class Type : uint8_t { kString, kInteger, kOther };

  struct Level {
    size_t path_size = 0;  // Of the container's own pointer.
    bool is_array = false;
    size_t next_index = 0;
    std::span<const size_t> places;  // Of the pointers to this array, which take each of its items.
  };

  std::span<const size_t> PlacesOfPath() const {
    if (path_.size() > longest_pointer_)
      return {};  // Or a long key would be hashed for each value beneath it.
    const auto found = places_.find(path_);
    return found == places_.end() ? std::span<const size_t>() : found->second;
  }

  bool InArray() const { return !levels_.empty() && levels_.back().is_array; }

  void EnterValue() {
    if (!InArray()) return;
    path_.resize(levels_.back().path_size);
    path_ += '/';
    path_ += fmt::format_int(levels_.back().next_index++).c_str();
  }

  bool Open(bool is_array) {
    EnterValue();
    levels_.push_back({.path_size = path_.size(), .is_array = is_array});
    if (is_array) levels_.back().places = PlacesOfPath();
    return true;
  }

  bool Close() {
    levels_.pop_back();
    return true;
  }

  bool Gather(Text part) {
    text_.append(part.data(), part.size());
    return true;
  }

  // Only text with escapes comes in parts.
  std::string_view Whole(Text rest) {
    if (text_.empty()) return {rest.data(), rest.size()};
    Gather(rest);
    return text_;
  }

  bool Scalar(Text rest, Type type = Type::kOther) {
    const std::string_view text = Whole(rest);
    EnterValue();
    const std::span<const size_t> places = PlacesOfPath();
    for (const size_t place : places) take_(place, text);
    if (InArray()) {
      for (const size_t place : levels_.back().places) take_(place, text);
    } else if (places.empty() && take_other_ && type != Type::kOther) {
      take_other_(path_, text, type == Type::kInteger);
    }
    text_.clear();
    return true;
  }

  boost::unordered_flat_map<std::string, std::vector<size_t>>
      places_;  // Of each pointer in the caller's list.
  size_t longest_pointer_ = 0;
  JsonPicker::Take take_;
  JsonPicker::TakeOther take_other_;
  std::string path_;
  std::string text_;
  std::vector<Level> levels_;
};

}  // namespace takens
