#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "archive/archive.h"
#include "wire/recent_map.h"

namespace takens {

// What the messages have shown of the sensor behind one stream, and a restart must not guess afresh.
struct SensorRecord {
  std::optional<std::string> name;  // In its payloads. Empty text if they have none and others' have.
  std::string label_pointer;        // Of a JSON key that has been seen to tell sensors apart,
  std::string label;                // and this sensor's value there.
  bool is_branch = false;           // The stream was made for a further name.
  int64_t count_unit_ns = 0;        // Of its times, if they are finer than their size suggests.
  int64_t repeated_hour_ns = 0;     // About its latest time in an hour that the clocks repeated.
  int64_t spacing_ns = 0;           // Of its samples, if they come several to a message and have no times.
  uint64_t source = 0;              // Which feeds it, of several that receive its messages.

  void Transfer(Archive& archive) {
    archive(1, name)(2, label_pointer)(3, label)(4, is_branch)(5, count_unit_ns)(6, repeated_hour_ns)(7,
                                                                                                      source);
    archive(8, spacing_ns);
    archive.Require(spacing_ns >= 0, "a negative spacing");
    archive.Require(count_unit_ns >= 0 && count_unit_ns <= 1'000'000'000, "a unit of over a second");
  }
};

// The records of all sources' streams. Most streams need none. One thread at a time may use it.
class SensorRegister {
 public:
  // Gets a stream's record as bytes, or nothing once it has none.
  using Save = std::function<void(std::string_view stream, std::string_view record)>;

  // It keeps the records of at least `capacity` streams, those heard last.
  explicit SensorRegister(size_t capacity = kRecentNames);
  SensorRegister(const SensorRegister&) = delete;
  SensorRegister& operator=(const SensorRegister&) = delete;

  void SaveWith(Save save) { save_ = std::move(save); }
  // While its stream exists, as one that sleeps does, a record outlasts any number of later names.
  void KeepWhile(std::function<bool(std::string_view stream)> exists) { exists_ = std::move(exists); }
  // Takes what Save got. A damaged record is as none.
  void Restore(std::string_view stream, std::string_view record);

  // Valid until the next call.
  const SensorRecord* Find(std::string_view stream) {
    return records_.empty() ? nullptr : records_.Find(stream);
  }
  void Update(std::string_view stream, const std::function<void(SensorRecord&)>& change);
  void Forget(std::string_view stream);

  // Streams whose readings name no sensor are too many to save. Returns whether this one is new among them.
  bool NoteNameless(std::string_view stream) { return !std::exchange(nameless_[stream], true); }
  bool IsNameless(std::string_view stream) { return nameless_.Find(stream) != nullptr; }

 private:
  bool Release(std::string_view stream);

  std::function<bool(std::string_view)> exists_;
  Save save_ = [](std::string_view, std::string_view) {};
  RecentMap<SensorRecord> records_;
  RecentMap<bool> nameless_;
};

}  // namespace takens
