#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace takens {

class Archive;

// The latest weeks of a signal, as its mean in each bin of each local day. The last day is still open.
class DayRecord {
 public:
  struct Day {
    int32_t date = 0;
    std::vector<float> means;  // Less the pivot. NaN in a bin that had no reading.

    void Transfer(Archive& archive);
  };

  explicit DayRecord(int bins) : bins_(bins) {}

  // Closes the open day. The days of a short silence are kept, empty, and those of an outage are not.
  void Open(int32_t date);
  void Add(int bin, double value);

  size_t CountMeans() const;
  int bins() const { return bins_; }
  size_t most_days() const;
  std::span<const Day> days() const { return days_; }
  // The first reading. Single precision suffices for the differences from it.
  double pivot() const { return pivot_; }

  void Transfer(Archive& archive);

 private:
  int bins_;
  std::vector<Day> days_;
  double pivot_ = 0;
  int open_bin_ = -1;  // -1 before any reading.
  double open_sum_ = 0;
  uint64_t open_count_ = 0;
};

// The largest size of a mean, which leaves single precision room for sums.
inline constexpr float kLargestBinMean = 1e30F;

}  // namespace takens
