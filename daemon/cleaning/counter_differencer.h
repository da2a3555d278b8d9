#pragma once

#include <cstdint>
#include <optional>

namespace takens {

class Archive;

// Turns the readings of a cumulative counter into increments per step.
//
// After a reading that makes no sense, only the next can tell whether the counter has restarted or the
// reading was a glitch. So there may be two bases to count from, and the more plausible increment wins.
class CounterDifferencer {
 public:
  // The increment per step up to this reading. Absent if there is nothing below it to count from.
  std::optional<double> Increment(uint64_t index, double reading, double expected) const;

  // Each reading gets one of these three. Restart takes one that has no increment.
  void Trust(uint64_t index, double reading);
  void Suspect(uint64_t index, double reading);
  void Restart(uint64_t index, double reading);
  // Slots have passed with no trusted reading, in which it is thought to have counted this much.
  void Extrapolate(double amount) { unread_ += amount; }
  // The slots' numbers have all grown by this much, modulo 2^64.
  void Renumber(uint64_t by);

  bool started() const { return trusted_.has_value(); }
  // Where it is thought to stand.
  double level() const { return trusted_ ? trusted_->reading + unread_ : 0; }

  void Transfer(Archive& archive);

 private:
  struct Base {
    uint64_t index = 0;
    double reading = 0;

    void Transfer(Archive& archive);
  };

  std::optional<Base> trusted_;
  std::optional<Base> other_;
  double unread_ = 0;
};

}  // namespace takens
