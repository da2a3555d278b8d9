#include "forecast/refit_schedule.h"

#include <algorithm>

namespace takens {

bool RefitSchedule::Start(uint64_t step, uint64_t age, size_t history_size, size_t capacity) {
  const bool cheap = cost_ == JobCost::kCheap;
  const auto after = [&](uint64_t steps) {
    const uint64_t growth = cheap ? std::max(std::min<uint64_t>(steps / 3, 256), steps / 11)
                                  : std::max(std::min<uint64_t>(steps / 4, 512), steps / 5);
    return std::clamp<uint64_t>(growth, cheap ? 8 : 96, std::max<uint64_t>(capacity / 2, 256));
  };
  const uint64_t regular = after(std::max<uint64_t>(age, history_size)) * backoff_;
  const uint64_t early = 2 * after(age);
  const bool hurry = early < regular / backoff_ && early_refits_ > 0;
  early_refits_ =
      hurry ? early_refits_ - 1 : std::min(early_refits_ + (age >= regular ? 1 : 0), kMostEarlyRefits);

  // The first refits after a change know little, so the early ones running out must not make them the last.
  const uint64_t patient = cheap ? std::min(regular, std::max(kStepsToRelearn, 2 * age)) : regular;

  out_ = true;
  taken_step_ = due_step_;
  due_step_ = step + (hurry ? early : patient);
  const bool review =
      reviewed_step_ == 0 || step - reviewed_step_ >= std::min<uint64_t>(age, history_size) / 4;
  if (review) reviewed_step_ = step;
  return review;
}

void RefitSchedule::Finish(bool helped) {
  out_ = false;
  backoff_ = helped ? 1 : std::min(2 * backoff_, 4U);
}

void RefitSchedule::NoteChange(uint64_t step) {
  backoff_ = 1;
  const bool cheap = cost_ == JobCost::kCheap;
  if (early_refits_ == 0 && !cheap) return;
  // With no early refits left, each change still gets one cheap refit, once there is enough to learn from.
  ForceReview();
  Hasten(step + (cheap && early_refits_ > 0 ? 16 : kStepsToRelearn));
}

void RefitSchedule::Transfer(Archive& archive) {
  uint64_t due_step = out_ ? std::min(taken_step_, due_step_) : due_step_;
  archive(due_step, reviewed_step_, backoff_, early_refits_);
  archive.Require(backoff_ > 0 && backoff_ <= 64, "a refit schedule is invalid");
  if (archive.loading()) due_step_ = due_step;
}

}  // namespace takens
