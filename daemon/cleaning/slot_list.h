#pragma once

#include <vector>

#include "series/history.h"

namespace takens {

// A gap of more slots than this is left missing, and breaks the delay vectors.
inline constexpr uint64_t kLongestFill = 16;

// A history laid out for editing, oldest first.
struct SlotList {
  SlotList() = default;
  explicit SlotList(const History& history);

  void Add(double value, Slot slot);
  // Draws a line across each short gap that has a value on both sides.
  void FillShortGaps();
  // Moves each value by whole periods, to the nearest that it can be to the one before.
  void Unwrap(double period);
  // Ends at `end`, or later if the slots would not fit before it.
  History ToHistory(size_t capacity, uint64_t end) const;

  std::vector<double> values;
  std::vector<Slot> slots;
};

}  // namespace takens
