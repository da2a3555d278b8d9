#include "forecast/refit_schedule.h"

namespace takens {
namespace {

// After n steps the next refit is n / young_divisor away, up to most_young, or n / old_divisor if that is
// more.
struct Pace {
  uint64_t least;
  uint64_t young_divisor;
  uint64_t most_young;
  uint64_t old_divisor;
};

// All tuned, and in steps unless they are ratios.
constexpr Pace kCheapPace{.least = 8, .young_divisor = 3, .most_young = 256, .old_divisor = 11};
constexpr Pace kCostlyPace{.least = 96, .young_divisor = 4, .most_young = 512, .old_divisor = 5};
constexpr uint64_t kLeastCap = 256;  // An interval is capped at this, or at a part of the history's capacity.
constexpr uint64_t kCapsPerCapacity = 2;
constexpr uint64_t kEarlyStretch = 2;    // Early refits are this much further apart than a new stream's.
constexpr uint64_t kMostWaitInAges = 2;  // Of a cheap refit, after a change.
constexpr uint32_t kBackoffGrowth = 2;
constexpr uint32_t kMostBackoff = 4;
constexpr uint32_t kMostEarlyRefits = 5;
constexpr uint64_t kStepsToFirstRefit = 16;  // After a change.
constexpr uint64_t kStepsToRelearn = 384;
// A review falls due, and a refit is overtaken, once one part in so many of the history is new.
constexpr uint64_t kPartsOfHistory = 4;
constexpr uint64_t kLeastOvertaking = 32;

}  // namespace

RefitSchedule::RefitSchedule(JobCost cost, uint64_t first_step)
    : cost_(cost), due_step_(first_step), early_refits_(kMostEarlyRefits) {}

bool RefitSchedule::Overtaken(uint64_t step, size_t history_size) const {
  return step - due_step_ > kLeastOvertaking + history_size / kPartsOfHistory;
}

bool RefitSchedule::Start(uint64_t step, uint64_t age, size_t history_size, size_t capacity) {
  const bool cheap = cost_ == JobCost::kCheap;
  const Pace& pace = cheap ? kCheapPace : kCostlyPace;
  const auto after = [&](uint64_t steps) {
    const uint64_t growth =
        std::max(std::min(steps / pace.young_divisor, pace.most_young), steps / pace.old_divisor);
    return std::clamp<uint64_t>(growth, pace.least,
                                std::max<uint64_t>(capacity / kCapsPerCapacity, kLeastCap));
  };
  const uint64_t regular = after(std::max<uint64_t>(age, history_size)) * backoff_;
  const uint64_t early = kEarlyStretch * after(age);
  const bool hurry = early < regular / backoff_ && early_refits_ > 0;
  early_refits_ =
      hurry ? early_refits_ - 1 : std::min(early_refits_ + (age >= regular ? 1 : 0), kMostEarlyRefits);
  // The first refits after a change know little, so the early ones running out must not make them the last.
  const uint64_t patient =
      cheap ? std::min(regular, std::max(kStepsToRelearn, kMostWaitInAges * age)) : regular;
  job_due_step_ = due_step_;
  due_step_ = step + (hurry ? early : patient);
  fitted_step_ = step;

  const bool review =
      reviewed_step_ == 0 || step - reviewed_step_ >= std::min<uint64_t>(age, history_size) / kPartsOfHistory;
  if (review) reviewed_step_ = step;
  return review;
}

void RefitSchedule::Finish(bool helped) {
  job_due_step_.reset();
  backoff_ = helped ? 1 : std::min(kBackoffGrowth * backoff_, kMostBackoff);
}

void RefitSchedule::NoteChange(uint64_t step) {
  backoff_ = 1;
  const bool cheap = cost_ == JobCost::kCheap;
  if (early_refits_ == 0 && !cheap) return;
  // With no early refits left, each change still gets one cheap refit, once there is enough to learn from.
  ForceReview();
  Hasten(step + (cheap && early_refits_ > 0 ? kStepsToFirstRefit : kStepsToRelearn));
}

void RefitSchedule::Transfer(Archive& archive) {
  uint64_t due_step = std::min(job_due_step_.value_or(due_step_), due_step_);
  archive(1, due_step)(2, reviewed_step_)(3, backoff_)(4, early_refits_)(5, fitted_step_);
  archive.Require(backoff_ > 0 && backoff_ <= kMostBackoff, "a refit schedule is invalid");
  if (archive.loading()) due_step_ = due_step;
}

}  // namespace takens
