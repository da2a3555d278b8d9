#include "cleaning/slot_list.h"

#include <algorithm>
#include <cmath>

#include "series/circle.h"

namespace takens {

SlotList::SlotList(const History& history)
    : values(history.values().begin(), history.values().end()),
      slots(history.slots().begin(), history.slots().end()) {}

void SlotList::Add(double value, Slot slot) {
  values.push_back(std::clamp(value, -kLargestValue, kLargestValue));
  slots.push_back(std::isnan(value) ? Slot::kMissing : slot);
}

void SlotList::FillShortGaps() {
  size_t gap = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    if (slots[i] == Slot::kMissing) {
      ++gap;
      continue;
    }
    for (size_t back = 1; back <= gap && gap < i && gap <= kLongestFill; ++back) {
      values[i - back] =
          std::lerp(values[i], values[i - gap - 1], static_cast<double>(back) / static_cast<double>(gap + 1));
      slots[i - back] = Slot::kFilled;
    }
    gap = 0;
  }
}

void SlotList::Unwrap(double period) {
  double before = NAN;
  for (double& value : values) {
    if (!std::isnan(value))
      before = value = std::clamp(Unwrapped(value, before, period), -kLargestValue, kLargestValue);
  }
}

History SlotList::ToHistory(size_t capacity, uint64_t end) const {
  History history(capacity, end - std::min<uint64_t>(end, values.size()));
  for (size_t i = 0; i < values.size(); ++i) history.Append(values[i], slots[i]);
  return history;
}

}  // namespace takens
