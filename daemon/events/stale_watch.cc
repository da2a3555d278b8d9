#include "events/stale_watch.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "cleaning/resample.h"
#include "series/times.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr double kPauseMargin = 4;
constexpr double kLongestFade = 1 - 1.0 / 1024;
constexpr double kLeastFrozenRun = 20;
constexpr uint32_t kMovesOfAVaryingSignal = 16;
constexpr double kLeastEmptyRun = kLongestFill + 1;
constexpr uint32_t kArrivalsToKnowPace = 8;
constexpr double kSilentIntervals = 5;
constexpr double kLeastSilenceNs = 5 * kSecondNs;

}  // namespace

void StaleWatch::Longest::Note(double pause, double least) {
  length = std::max(length * kLongestFade, std::min(pause, std::max(1.5 * length, least / kPauseMargin)));
}

double StaleWatch::Longest::Limit(double least) const { return std::max(least, kPauseMargin * length); }

void StaleWatch::NoteReading(double value, bool may_freeze) {
  if (empty_run_ > 0) empty_.Note(static_cast<double>(empty_run_), kLeastEmptyRun);
  empty_run_ = 0;
  if (value == value_ && may_freeze) {
    ++same_run_;
    return;
  }
  if (same_run_ > 0) {
    if (frozen()) {
      rest_value_ = value_;
      rest_run_ = same_run_;
    }
    // Until it has shown that it varies, any stillness is ordinary.
    const auto run = static_cast<double>(same_run_);
    if (moves_ > 1 && moves_ < kMovesOfAVaryingSignal) same_.length = std::max(same_.length, run);
    if (value_ != rest_value_ || rest_run_ == 0 || frozen()) same_.Note(run, kLeastFrozenRun);
  }
  value_ = value;
  same_run_ = 0;
  moves_ = std::min(moves_ + 1, kMovesOfAVaryingSignal);
}

bool StaleWatch::IsStillFor(double share) const {
  return moves_ == kMovesOfAVaryingSignal &&
         static_cast<double>(same_run_) >= share * same_.Limit(kLeastFrozenRun) &&
         (value_ != rest_value_ || same_run_ / 2 >= rest_run_);
}

void StaleWatch::NoteArrival(int64_t arrival_ns) {
  if (arrival_ns_) {
    const double wait_ns = Between(*arrival_ns_, arrival_ns);
    if (arrivals_ < kArrivalsToKnowPace) wait_.length = std::max(wait_.length, wait_ns);
    wait_.Note(wait_ns, kLeastSilenceNs);
  }
  arrival_ns_ = arrival_ns;
  arrivals_ = std::min(arrivals_ + 1, kArrivalsToKnowPace);
  silent_ = false;
}

StaleWatch::Cause StaleWatch::cause() const {
  if (dropping_) return Cause::kDropping;
  if (silent_) return Cause::kSilent;
  if (empty_run_ > 0 && empty_slots_left() == 0) return Cause::kEmpty;
  return same_run_ > 0 && frozen() ? Cause::kFrozen : Cause::kNone;
}

uint64_t StaleWatch::empty_slots_left() const {
  const auto limit = static_cast<uint64_t>(empty_.Limit(kLeastEmptyRun));
  return limit - std::min(limit, empty_run_);
}

std::optional<int64_t> StaleWatch::silence_deadline_ns(std::optional<int64_t> stale_after_ns,
                                                       std::optional<double> interval_ns, bool hold) const {
  if (silent_ || !arrival_ns_) return std::nullopt;
  if (stale_after_ns) return Shifted(*arrival_ns_, static_cast<double>(*stale_after_ns));
  // The faster the sensor, the more of its samples an ordinary hiccup in the network may hold up.
  const double silence_ns = kSilentIntervals * interval_ns.value_or(0);
  double least_ns = std::max({kLeastSilenceNs, silence_ns, std::min<double>(2 * silence_ns, kMinuteNs)});
  if (!interval_ns) least_ns = arrivals_ < kArrivalsToKnowPace ? kMinuteNs : 2 * kLeastSilenceNs;
  // Long silences are the nature of a sensor that reports only on change.
  if (hold) return Shifted(*arrival_ns_, std::max<double>(kHourNs, kPauseMargin * wait_.Limit(least_ns)));
  return Shifted(*arrival_ns_, wait_.Limit(least_ns));
}

void StaleWatch::Transfer(Archive& archive) {
  archive(1, value_)(2, same_run_)(3, moves_)(4, same_.length)(5, rest_value_)(6, rest_run_)(7, empty_run_)(
      8, empty_.length)(9, arrival_ns_)(10, arrivals_)(11, wait_.length)(12, silent_)(13, dropping_);
  archive.Require(same_.length >= 0 && wait_.length >= 0 && empty_.length >= 0 && empty_.length < 1e15,
                  "a pause is out of range");
}

}  // namespace takens
