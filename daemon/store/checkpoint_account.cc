#include "store/checkpoint_account.h"

#include <cassert>
#include <utility>

namespace takens {

void CheckpointAccount::NoteRestored(uint64_t position, size_t bytes) {
  saved_ = last_ = position;
  bytes_ = bytes;
}

void CheckpointAccount::NoteInput(const Input& input) {
  if (last_ == 0) first_ = input.position;
  if (!lags()) first_unsaved_ = input.position;
  last_ = input.position;
  unsaved_samples_ += input.samples.values.size();
  // What a stream was told to forget should not linger in its checkpoint.
  changed_ |= input.samples.reset && (saved_ > 0 || requested());
}

void CheckpointAccount::NoteInputsLost() { lost_until_ = last_; }

CheckpointAccount::Need CheckpointAccount::Assess(Clock::time_point now, bool overdue, bool everything) {
  const bool due =
      lags() && (everything || overdue || has_lost_inputs() || unsaved_samples_ >= kMostUnsavedSamples);
  if (!due && !changed_) return Need::kNone;
  const std::chrono::duration<double> elapsed = now - std::exchange(refilled_at_, now);
  const double rate = allowance_.bytes_per_second + allowance_.checkpoints_per_second * ExpectedBytes();
  spent_bytes_ = std::max(spent_bytes_ - rate * elapsed.count(), 0.0);
  if (due || everything) return Need::kDue;
  return spent_bytes_ < allowance_.burst_bytes ? Need::kEarly : Need::kUnaffordable;
}

void CheckpointAccount::NoteRequested() {
  requested_samples_ = unsaved_samples_;
  changed_ = false;
}

void CheckpointAccount::NoteSaved(uint64_t position, size_t bytes) {
  assert(position >= baseline() && requested_samples_ <= unsaved_samples_);
  saved_ = position;
  bytes_ = bytes;
  first_unsaved_ = std::max(first_unsaved_, position + 1);
  unsaved_samples_ = lags() ? unsaved_samples_ - requested_samples_.value_or(0) : 0;
  requested_samples_.reset();
  const double debt_bytes = std::min<double>(bytes, allowance_.most_debt_bytes);
  spent_bytes_ = std::min(spent_bytes_ + bytes, allowance_.burst_bytes + debt_bytes);
}

void CheckpointAccount::NoteNotSaved() {
  requested_samples_.reset();
  changed_ = true;
}

size_t CheckpointAccount::ExpectedBytes() const {
  constexpr size_t kSampleBytes = 16;  // Of the history, and of what the models keep about it.
  return std::max({allowance_.least_bytes, bytes_,
                   kSampleBytes * std::min<size_t>(unsaved_samples_, kMostUnsavedSamples)});
}

}  // namespace takens
