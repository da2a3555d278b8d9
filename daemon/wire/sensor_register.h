#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "archive/archive.h"
#include "wire/branches.h"
#include "wire/label.h"
#include "wire/recent_map.h"

namespace takens {

// What the messages have shown of the sensor behind one stream, and a restart must not guess afresh.
struct SensorRecord {
  std::optional<std::string> name;  // In its payloads. Empty text if they have none.
  std::vector<Label> labels;        // Its own, under the JSON keys that have been seen to tell sensors apart.
  bool is_branch = false;           // The stream was made for a further name.
  int64_t count_unit_ns = 0;        // Of its times, if they are finer than their size suggests.
  int64_t repeated_hour_ns = 0;     // About its latest time in an hour that the clocks repeated.
  int64_t spacing_ns = 0;           // Of its samples, if they come several to a message and have no times.
  uint64_t source = 0;              // Which feeds it, of several that receive its messages.
  std::string trunk;                // Of a branch.
  bool name_came_late = false;      // Its readings had none at first.
  int64_t count_size = 0;           // About the latest count in `count_unit_ns`.
  uint64_t outdated_retained = 0;   // The hash of a retained message that a later, plain one has followed.

  void Transfer(Archive& archive) {
    archive(1, name)(4, is_branch)(5, count_unit_ns)(6, repeated_hour_ns)(7, source)(8, spacing_ns);
    archive(9, trunk)(10, name_came_late)(11, count_size)(12, outdated_retained)(13, labels);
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

  // Keeps `branches`, which must outlive it, up to date. Call it before Restore.
  void ShareWith(Branches& branches) { branches_ = &branches; }
  std::vector<std::string> TrunksOf(std::string_view stream) const {
    return branches_ != nullptr ? branches_->TrunksOf(stream) : std::vector<std::string>();
  }

  // Valid until the next call.
  const SensorRecord* Find(std::string_view stream) {
    return records_.empty() ? nullptr : records_.Find(stream);
  }
  void Update(std::string_view stream, const std::function<void(SensorRecord&)>& change);
  void Forget(std::string_view stream);

  // Returns whether this is the stream's first reading with no name since the start.
  bool NoteNameless(std::string_view stream, double value);
  // Whether the value could be the next of those readings. If so, they are taken to have ended.
  bool ContinueNameless(std::string_view stream, double value);

 private:
  bool Release(std::string_view stream);
  void Publish(std::string_view stream, std::string_view trunk);

  std::function<bool(std::string_view)> exists_;
  Save save_ = [](std::string_view, std::string_view) {};
  RecentMap<SensorRecord> records_;
  RecentMap<std::optional<std::pair<double, double>>> nameless_;  // The least and the greatest.
  Branches* branches_ = nullptr;
};

}  // namespace takens
