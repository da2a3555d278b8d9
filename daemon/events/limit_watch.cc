#include "events/limit_watch.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "archive/archive.h"

namespace takens {
namespace {

// A limit shows what its user thinks possible. Only far beyond that is a repeated value an error code.
constexpr double kCodeDistances = 10'000;

}  // namespace

bool LimitWatch::Note(double value, GlitchScreen::Verdict verdict, bool sentinel, double limit,
                      double level) {
  const bool absurd = verdict == GlitchScreen::Verdict::kCode;
  const bool stuck = value == previous_ && std::abs(value - level) > kCodeDistances * std::abs(limit - level);
  const bool readable = !std::isnan(value) && !(absurd && (sentinel || stuck));
  const bool past = readable && value > limit;
  const bool passes = past && (!GlitchScreen::HoldsBack(verdict) || previous_past_);

  const bool passed_before = !std::exchange(slot_ended_, false) && passed_.value_or(false);
  passed_ = passes || passed_before;
  unreadable_ = readable ? 0 : std::min(unreadable_ + 1, 2);
  doubt_ = !passes && (past || absurd || blind() || (doubt_ && !readable));
  previous_ = std::isnan(value) ? previous_ : value;
  previous_past_ = past;
  return passes;
}

void LimitWatch::Transfer(Archive& archive) {
  archive(1, passed_)(2, previous_)(3, previous_past_)(4, doubt_)(5, slot_ended_)(6, unreadable_);
}

}  // namespace takens
