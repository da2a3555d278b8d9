#pragma once

#include <cstdint>

namespace takens {

// Learns from a history that another writes. It hears of each change just after it is made.
class HistoryListener {
 public:
  virtual ~HistoryListener() = default;

  // A cheap forecast of the next slot. Finite; 0 before any value.
  virtual double Expected() const = 0;

  // One more slot, observed or filled.
  virtual void OnAppend() = 0;
  // So many more, all missing.
  virtual void OnGap(uint64_t count) = 0;
  // An earlier slot now has this value.
  virtual void OnRevision(double value) = 0;
  // The same signal up to the same moment, with more or fewer slots beneath. They may have new numbers.
  virtual void OnResize() = 0;
  // The slots have another step or meaning, so nothing that was learned from them holds.
  virtual void OnRestart() = 0;
};

}  // namespace takens
