#pragma once

#include <algorithm>

#include "archive/archive.h"
#include "models/model_kind.h"

namespace takens {

// The one policy for which costly or slow models take part: they do for as long as they earn weight. A slow
// one that has long had none rests until its next fit. One that could not be fitted, or has had too little at
// a few refits, is suspended: its fit is dropped, and it sits out more refits each time. One that needs no
// fit cannot improve, so it has one chance, and a suspension only puts off its next trial.
class Participation {
 public:
  // It is then neither asked for forecasts nor shown the values.
  bool resting() const { return usage_ < kLeastUsage; }

  // Whether a fitted model had enough weight at the latest refit.
  bool earning() const { return state_ == State::kServing && failures_ == 0 && next_suspension_ == 1; }

  // At each origin.
  void NoteWeight(const ModelTraits& traits, double weight) {
    if (traits.slow && !resting())
      usage_ += (weight - usage_) / (traits.specialist ? kSpecialistUsageMemory : kUsageMemory);
  }

  // A new fit gets a trial,
  void NoteFit() { usage_ = kTrialUsage; }

  // unless it has failed one in a hindcast.
  void NoteHindcast(const ModelTraits& traits, double weight) {
    if (traits.slow && weight == 0) usage_ = 0;
  }

  // At each refit: whether the model joins it.
  bool JoinsRefit(const ModelTraits& traits, bool fitted, double weight) {
    if (fitted && weight >= LeastWeight(traits)) {
      failures_ = refits_left_ = 0;
      next_suspension_ = 1;
    } else if (state_ == State::kServing &&
               (!fitted || traits.needs_no_fit ||
                ++failures_ >= (next_suspension_ == 1 ? kFirstChances : kLaterChances))) {
      refits_left_ = next_suspension_;
      next_suspension_ = std::min(kSuspensionGrowth * next_suspension_,
                                  traits.interpolates ? kShortSuspension : kLongestSuspension);
      failures_ = 0;
    }
    state_ = refits_left_ == 0 ? State::kServing : State::kSuspended;
    if (state_ == State::kSuspended) --refits_left_;
    return state_ == State::kServing;
  }

  void Transfer(Archive& archive) {
    archive(1, state_)(2, failures_)(3, refits_left_)(4, next_suspension_)(5, usage_);
  }

 private:
  enum class State : uint8_t { kSuspended, kServing };

  // All tuned.
  static constexpr double kUsageMemory = 24;  // In origins. The counts below are of refits.
  // A specialist may win only at long leads, whose outcomes come late.
  static constexpr double kSpecialistUsageMemory = 128;
  static constexpr double kTrialUsage = 0.3;
  static constexpr double kLeastUsage = 0.075;
  static constexpr double kLeastWeight = 0.06;
  // Specialists share out the groups of leads, and the one that lasts longest may hold only two of them.
  static constexpr double kLeastSpecialistWeight = 0.15;
  static constexpr double kLeastSearchWeight = 0.45;
  static constexpr uint32_t kFirstChances = 3;
  static constexpr uint32_t kLaterChances = 2;  // Once it has been suspended before.
  static constexpr uint32_t kSuspensionGrowth = 3;
  static constexpr uint32_t kLongestSuspension = 9;
  static constexpr uint32_t kShortSuspension = 3;  // The longest, if more history may put the model ahead.

  static double LeastWeight(const ModelTraits& traits) {
    if (traits.searches) return kLeastSearchWeight;
    return traits.specialist ? kLeastSpecialistWeight : kLeastWeight;
  }

  State state_ = State::kSuspended;  // A new model is at the end of a suspension.
  double usage_ = kTrialUsage;       // The running mean of its weight.
  uint32_t failures_ = 0;
  uint32_t refits_left_ = 0;
  uint32_t next_suspension_ = 1;
};

}  // namespace takens
