#pragma once

#include <cmath>
#include <span>
#include <vector>

namespace takens {

class Archive;

// How far the raw readings of the latest gathered slots went beyond each slot's value, on one side. A path of
// slots plus a stretch of these is a path of the readings' extremes.
class Overshoots {
 public:
  // Values are signed so that further out is greater.
  void NoteReading(double value) { peak_ = std::max(peak_, value); }
  void EndSlot(double value);
  void Add(double size);

  // Writes the stretch for one of `paths` paths. The stretches are spread evenly over what it holds.
  void WriteStretch(size_t path, size_t paths, std::span<double> out) const;
  bool empty() const { return sizes_.empty(); }
  double largest() const;
  double mean() const;

  void Transfer(Archive& archive);

 private:
  double peak_ = -HUGE_VAL;    // Of the open slot.
  std::vector<double> sizes_;  // Oldest first.
};

}  // namespace takens
