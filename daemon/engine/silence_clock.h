#pragma once

#include <algorithm>
#include <optional>

#include "archive/archive.h"
#include "engine/engine_clock.h"

namespace takens {

// The time by which silence is measured. It runs only while input is being read, so that neither a stopped
// daemon nor a wall clock that leaps makes a sensor look gone. Not thread-safe.
class SilenceClock {
 public:
  // What a store keeps of it.
  struct Record {
    int64_t now_ns = 0;
    int64_t forget_after_ns = 0;  // 0 for never.
    int64_t since_ns = 0;         // When that was set. No earlier silence counts towards it.

    void Transfer(Archive& archive) { archive(1, now_ns)(2, forget_after_ns)(3, since_ns); }
  };

  explicit SilenceClock(int64_t forget_after_ns) : record_{.forget_after_ns = forget_after_ns} {}

  void Resume(const Record& saved) {
    record_.now_ns = saved.now_ns;
    setting_is_new_ = saved.forget_after_ns != record_.forget_after_ns;
    record_.since_ns = setting_is_new_ ? saved.now_ns : saved.since_ns;
  }

  // All input up to `wall_ns` has been read.
  void Advance(EngineClock::TimePoint now, int64_t wall_ns) {
    if (wall_ns == wall_ns_) return;
    if (advanced_at_)
      record_.now_ns += std::min<EngineClock::Duration>(now - *advanced_at_, kMostAtOnce).count();
    advanced_at_ = now;
    wall_ns_ = wall_ns;
  }

  int64_t now_ns() const { return record_.now_ns; }
  bool IsTimeToForget(int64_t heard_ns) const {
    return record_.forget_after_ns > 0 &&
           now_ns() - std::max(heard_ns, record_.since_ns) >= record_.forget_after_ns;
  }
  // The saved state is not known to have been under this `forget_after_ns`.
  bool setting_is_new() const { return setting_is_new_; }
  const Record& record() const { return record_; }

 private:
  static constexpr std::chrono::seconds kMostAtOnce{5};  // After a longer pause, input has not been read.

  Record record_;
  bool setting_is_new_ = true;
  std::optional<EngineClock::TimePoint> advanced_at_;
  std::optional<int64_t> wall_ns_;
};

}  // namespace takens
