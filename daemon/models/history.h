#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace takens {

class Archive;
struct Notes;

enum class Slot : uint8_t {
  kObserved,  // Measured: an input and a training target.
  kFilled,    // A stand-in for a short gap or a glitch: an input, never a target.
  kMissing,   // Part of a long gap. Its value is NaN, and no delay vector spans it.
};

// Values beyond this would overflow when squared and summed; a stream treats them as missing.
inline constexpr double kLargestValue = 1e100;

// What a forecast may see: the slots before its origin, oldest first.
struct Past {
  std::span<const double> values;
  std::span<const Slot> slots;
  uint64_t end = 0;     // The number of the next slot.
  size_t unbroken = 0;  // How many of the latest values are free of NaN.
  Notes* notes = nullptr;
  uint64_t regime_start = 0;  // The slots before this one follow other dynamics.

  uint64_t first() const { return end - values.size(); }
};

// The rolling delay buffer: the latest `capacity` slots of an even grid, contiguous and oldest first.
// Slots are numbered from the start of the stream, so the kept ones are [first(), end()).
class History {
 public:
  History() = default;
  explicit History(size_t capacity, uint64_t end = 0) : capacity_(capacity), end_(end) {}

  void Append(double value, Slot slot);
  // Costs no more than the capacity, however large the count.
  void AppendMissing(uint64_t count);
  // Does nothing unless the slot is kept.
  void Revise(uint64_t index, double value, Slot slot);
  void SetCapacity(size_t capacity);

  size_t capacity() const { return capacity_; }
  size_t size() const { return values_.size() - expired_; }
  uint64_t first() const { return end_ - size(); }
  uint64_t end() const { return end_; }
  std::span<const double> values() const { return std::span(values_).subspan(expired_); }
  std::span<const Slot> slots() const { return std::span(slots_).subspan(expired_); }
  Past past() const {
    return {values(), slots(), end_, static_cast<size_t>(end_ - std::max(first(), gap_end_))};
  }

  void Transfer(Archive& archive);

 private:
  void Reserve(size_t size);
  void DiscardExpired();
  void FindLatestGap();

  size_t capacity_ = 1;
  uint64_t end_ = 0;
  uint64_t gap_end_ = 0;  // Just past the latest missing slot.
  size_t expired_ = 0;    // Slots at the front that have rolled out, discarded many at a time.
  std::vector<double> values_;
  std::vector<Slot> slots_;
};

}  // namespace takens
