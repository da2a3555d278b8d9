#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "series/civil_calendar.h"
#include "series/table.h"

namespace takens {

class Archive;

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
  // Takes the other's slots and capacity. The three public members stay, with their slots' numbers raised by
  // `shift`.
  void ReplaceSlots(History other, uint64_t shift);

  size_t capacity() const { return capacity_; }
  size_t size() const { return values_.size() - expired_; }
  uint64_t first() const { return end_ - size(); }
  uint64_t end() const { return end_; }
  std::span<const double> values() const { return std::span(values_).subspan(expired_); }
  std::span<const Slot> slots() const { return std::span(slots_).subspan(expired_); }
  uint64_t CountObserved() const;
  Table table() const {
    return {.target = values(),
            .slots = slots(),
            .end = end_,
            .unbroken = end_ - std::max(first(), gap_end_),
            .time_base = time_base ? &*time_base : nullptr,
            .inputs = inputs,
            .civil = &civil};
  }

  // Leaves out the three members below.
  void Transfer(Archive& archive);

  std::optional<TimeBase> time_base;
  std::vector<InputColumn> inputs;
  CivilCalendar civil;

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
