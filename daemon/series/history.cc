#include "series/history.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"

namespace takens {

// A sixteenth to spare makes the roll cost sixteen moves a sample, at memmove's speed.
void History::Reserve(size_t size) {
  const size_t room = std::min(size + size / 2 + 16, capacity_ + capacity_ / 16 + 1);
  values_.reserve(room);
  slots_.reserve(room);
}

void History::Append(double value, Slot slot) {
  if (values_.size() == values_.capacity()) {
    DiscardExpired();
    Reserve(values_.size());
  }
  values_.push_back(slot == Slot::kMissing ? NAN : value);
  slots_.push_back(slot);
  ++end_;
  if (slot == Slot::kMissing) gap_end_ = end_;
  if (size() > capacity_) ++expired_;
}

void History::AppendMissing(uint64_t count) {
  const uint64_t kept = std::min<uint64_t>(count, capacity_);
  end_ += count - kept;
  for (uint64_t i = 0; i < kept; ++i) Append(NAN, Slot::kMissing);
}

void History::Revise(uint64_t index, double value, Slot slot) {
  if (index < first() || index >= end_) return;
  const size_t position = expired_ + (index - first());
  values_[position] = slot == Slot::kMissing ? NAN : value;
  slots_[position] = slot;
  if (slot == Slot::kMissing) {
    gap_end_ = std::max(gap_end_, index + 1);
  } else if (gap_end_ == index + 1) {
    FindLatestGap();
  }
}

void History::FindLatestGap() {
  const auto kept = slots();
  gap_end_ = end_ - (std::find(kept.rbegin(), kept.rend(), Slot::kMissing) - kept.rbegin());
}

void History::SetCapacity(size_t capacity) {
  capacity_ = capacity;
  if (size() > capacity) expired_ += size() - capacity;
  DiscardExpired();
  values_.shrink_to_fit();
  slots_.shrink_to_fit();
}

void History::ReplaceSlots(History other, uint64_t shift) {
  other.time_base = time_base;
  other.inputs = std::move(inputs);
  other.civil = std::move(civil);
  *this = std::move(other);
  if (time_base) time_base->slot += shift;
  for (InputColumn& input : inputs) input.first += shift;
}

// In blocks of a fixed size, which the compiler vectorises. A list of all streams counts every history.
uint64_t History::CountObserved() const {
  constexpr size_t kBlock = 128;
  std::span<const Slot> left = slots();
  uint64_t count = 0;
  for (; left.size() >= kBlock; left = left.subspan(kBlock)) {
    uint8_t in_block = 0;
    for (size_t i = 0; i < kBlock; ++i) in_block += left[i] == Slot::kObserved ? 1 : 0;
    count += in_block;
  }
  return count + std::ranges::count(left, Slot::kObserved);
}

void History::DiscardExpired() {
  values_.erase(values_.begin(), values_.begin() + expired_);
  slots_.erase(slots_.begin(), slots_.begin() + expired_);
  expired_ = 0;
}

void History::Transfer(Archive& archive) {
  size_t count = size();
  archive(1, capacity_)(2, end_)(3, count);
  archive.Require(capacity_ > 0 && capacity_ < (1U << 31) && end_ < (1ULL << 62) &&
                      count <= std::min<uint64_t>({capacity_, end_, archive.size() / sizeof(double)}),
                  "the history's sizes disagree");
  if (archive.loading()) {
    expired_ = 0;
    Reserve(count);
    values_.resize(count);
    slots_.resize(count);
  }
  archive(4, std::span(values_).subspan(expired_))(5, std::span(slots_).subspan(expired_));
  if (!archive.loading()) return;

  bool valid = true;
  for (size_t i = 0; i < count; ++i) {
    if (slots_[i] < Slot::kMissing && std::abs(values_[i]) <= kLargestValue) continue;
    valid = valid && slots_[i] == Slot::kMissing && std::isnan(values_[i]);
  }
  archive.Require(valid, "the history holds an invalid slot");
  FindLatestGap();
}

}  // namespace takens
