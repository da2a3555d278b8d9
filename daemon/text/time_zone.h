#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace cctz {
class time_zone;
}

namespace takens {

// Turns the readings of a local clock into Unix time. Cheap to copy, and safe to share between threads.
class TimeZone {
 public:
  // The moments at which the clock showed one reading. They differ in the hour that repeats in autumn.
  struct Moments {
    int64_t earlier_ns = 0;
    int64_t later_ns = 0;
    bool skipped = false;  // The clock jumped over this reading; the moments use the offset before the jump.
  };

  // How far the clock is east of UTC, from some moment until its next change.
  struct Offset {
    int64_t east_ns = 0;
    int64_t until_ns = INT64_MAX;
  };

  TimeZone() = default;  // UTC.
  // "UTC", a name such as "Europe/Berlin", or an offset east of Greenwich such as "+02:00" or "UTC+2".
  static std::optional<TimeZone> Load(std::string_view name);

  // `clock_ns` is the reading, counted as if it were UTC.
  Moments Resolve(int64_t clock_ns) const;
  Offset OffsetAt(int64_t time_ns) const;
  bool is_fixed_offset() const { return !rules_; }
  // As it was given to Load.
  std::string_view name() const { return name_ ? std::string_view(*name_) : "UTC"; }

  bool operator==(const TimeZone& other) const { return name() == other.name(); }

  // A zone that this machine does not know loads as UTC.
  template <class Archive>
  void Transfer(Archive& archive) {
    std::string saved(name());
    archive(1, saved);
    if (archive.loading()) *this = Load(saved).value_or(TimeZone());
  }

 private:
  std::shared_ptr<const cctz::time_zone> rules_;  // Null for a fixed offset.
  int64_t offset_ns_ = 0;
  std::shared_ptr<const std::string> name_;  // Null for UTC.
};

}  // namespace takens
