#pragma once

#include <cstddef>
#include <vector>

#include "models/history.h"
#include "stream/settings.h"
#include "stream/slot_sink.h"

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
  // Ends at `end`, or later if the slots would not fit before it.
  History ToHistory(size_t capacity, uint64_t end) const;

  std::vector<double> values;
  std::vector<Slot> slots;
};

// The latest `most` slots of the new grid. A slot counts as observed only if a reading fell in it.
// `increments` says that the values are amounts per step, which grow with it.
SlotList Resample(const History& history, const Regridding& regridding, Aggregate aggregate, bool increments,
                  size_t most);

// Between a counter's readings, of which `latest` is the last, and its increments.
SlotList ToIncrements(const History& readings);
SlotList ToReadings(const History& increments, double latest);

}  // namespace takens
