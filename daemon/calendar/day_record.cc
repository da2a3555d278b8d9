#include "calendar/day_record.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "series/table.h"

namespace takens {
namespace {

constexpr size_t kMostMeans = 4096;        // A bound on memory: 16 KiB, which is six weeks of quarter hours.
constexpr size_t kMostDays = 8 * 7 + 1;    // Tuned: older weeks are of another season.
constexpr int32_t kLongestSilentDays = 3;  // A long weekend.

}  // namespace

size_t DayRecord::most_days() const { return std::min(kMostDays, kMostMeans / bins_ + 1); }

size_t DayRecord::CountMeans() const {
  size_t count = 0;
  for (const Day& day : days_)
    count += std::ranges::count_if(day.means, [](float mean) { return !std::isnan(mean); });
  return count;
}

void DayRecord::Open(int32_t date) {
  const int32_t skipped = days_.empty() ? 0 : date - days_.back().date - 1;
  for (int32_t back = skipped > 0 && skipped <= kLongestSilentDays ? skipped : 0; back >= 0; --back) {
    if (days_.size() == most_days()) days_.erase(days_.begin());
    days_.push_back({date - back, std::vector<float>(bins_, NAN)});
  }
  open_sum_ = 0;
  open_count_ = 0;
}

void DayRecord::Add(int bin, double value) {
  if (open_bin_ < 0) pivot_ = value;
  if (bin != open_bin_) {
    open_bin_ = bin;
    open_sum_ = 0;
    open_count_ = 0;
  }
  open_sum_ += value - pivot_;
  days_.back().means[bin] = static_cast<float>(
      std::clamp<double>(open_sum_ / static_cast<double>(++open_count_), -kLargestBinMean, kLargestBinMean));
}

void DayRecord::Day::Transfer(Archive& archive) {
  archive(1, date)(2, means);
  constexpr int32_t kFarthestDate = 1 << 17;  // Beyond any time in nanoseconds.
  archive.Require(date > -kFarthestDate && date < kFarthestDate &&
                      std::ranges::none_of(
                          means, [](float mean) { return std::abs(mean) > kLargestBinMean; }),
                  "a day of the calendar is out of range");
}

void DayRecord::Transfer(Archive& archive) {
  archive(1, days_)(2, pivot_)(3, open_bin_)(4, open_sum_)(5, open_count_);
  archive.Require(days_.size() <= most_days() && std::abs(pivot_) <= kLargestValue &&
                      std::isfinite(open_sum_) && open_count_ < UINT64_MAX / 2 &&
                      std::ranges::all_of(
                          days_, [&](const Day& day) { return std::ssize(day.means) == bins_; }),
                  "the calendar's days do not match the step");
}

}  // namespace takens
