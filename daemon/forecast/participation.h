#pragma once

#include <algorithm>

#include "archive/archive.h"
#include "models/model_kind.h"

namespace takens {

// The one policy for which costly models take part. One that could not be fitted, or that has had too little
// weight at a few refits, is suspended: its fit is dropped, and it sits out more refits each time.
class Participation {
 public:
  // At each refit: whether the model joins it.
  bool JoinsRefit(const ModelTraits& traits, bool fitted, double weight) {
    if (fitted && weight >= (traits.specialist ? kLeastSpecialistWeight : kLeastWeight)) {
      *this = {};
    } else if (state_ == State::kServing &&
               (!fitted || ++failures_ >= (next_suspension_ == 1 ? kFirstChances : kLaterChances))) {
      refits_left_ = next_suspension_;
      next_suspension_ = std::min(kSuspensionGrowth * next_suspension_, kLongestSuspension);
      failures_ = 0;
    }
    state_ = refits_left_ == 0 ? State::kServing : State::kSuspended;
    if (state_ == State::kSuspended) --refits_left_;
    return state_ == State::kServing;
  }

  void Transfer(Archive& archive) { archive(1, state_)(2, failures_)(3, refits_left_)(4, next_suspension_); }

 private:
  enum class State : uint8_t { kSuspended, kServing };

  // All tuned. Counts are of refits.
  static constexpr double kLeastWeight = 0.06;
  static constexpr double kLeastSpecialistWeight = 0.45;
  static constexpr uint32_t kFirstChances = 3;
  static constexpr uint32_t kLaterChances = 2;  // Once it has been suspended before.
  static constexpr uint32_t kSuspensionGrowth = 3;
  static constexpr uint32_t kLongestSuspension = 9;

  State state_ = State::kSuspended;  // A new model is at the end of a suspension.
  uint32_t failures_ = 0;
  uint32_t refits_left_ = 0;
  uint32_t next_suspension_ = 1;
};

}  // namespace takens
