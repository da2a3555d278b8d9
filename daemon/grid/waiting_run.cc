#include "grid/waiting_run.h"

#include <algorithm>

#include "text/duration.h"

namespace takens {
namespace {

// Stamps in a row that it takes to believe in a gap, a wide gap, and a clock set back. A wrong belief can be
// undone, so they are few: only enough to pass over lone strays.
constexpr uint64_t kGapWitnesses = 2;
constexpr uint64_t kWideGapWitnesses = 3;
constexpr uint64_t kSetBackWitnesses = 4;
constexpr double kWideGapIntervals = 256;
constexpr size_t kMostWaiting = 65536;  // A bound on memory.

}  // namespace

bool WaitingRun::IsFollowedBy(TimedValue sample, const Slotter& slotter) const {
  if (!last_ || ahead_ != (slotter.AheadNs(sample.time_ns) > 0)) return false;
  const double after_ns = Between(last_->time_ns, sample.time_ns);
  return after_ns >= (ahead_ ? -slotter.near_ns() : 0) &&
         after_ns < std::max<double>(kLongestGap * slotter.interval_ns(), kDayNs);
}

size_t WaitingRun::Add(TimedValue sample) {
  stamps_ += !last_ || sample.time_ns != last_->time_ns ? 1 : 0;
  last_ = sample;
  samples_.push_back(sample);
  if (hint_ != Hint::kResend || samples_.size() < kMostWaiting || compared_ < kMostWaiting / 2) return 0;
  samples_.erase(samples_.begin(), samples_.begin() + kMostWaiting / 2);
  compared_ -= kMostWaiting / 2;
  return kMostWaiting / 2;
}

bool WaitingRun::IsBelieved(const Slotter& slotter, std::optional<int64_t> arrival_ns) const {
  if (samples_.empty()) return false;
  if (samples_.size() >= kMostWaiting) return true;
  if (ahead_) {
    const bool wide = slotter.AheadNs(first_ns_) > kWideGapIntervals * slotter.interval_ns();
    return stamps_ >= (wide ? kWideGapWitnesses : kGapWitnesses);
  }
  if (stamps_ < kSetBackWitnesses) return false;
  // A backlog or a resend comes in a rush. Old stamps that come at their own pace are the sensor's present.
  const double span_ns = Between(first_ns_, last_->time_ns);
  const bool at_own_pace = arrival_ns && arrival_ns_ &&
                           Between(*arrival_ns_, *arrival_ns) > std::max<double>(span_ns / 2, kSecondNs);
  // Where slots hide their samples, the latest slot is a witness that cannot be compared yet.
  return at_own_pace || hint_ == Hint::kReturn ||
         witnesses_ + (slotter.hides_samples() ? 1 : 0) >= kSetBackWitnesses;
}

void WaitingRun::NoteCompared(int weight) {
  last_compared_ = samples_.back();
  compared_ = samples_.size();
  witnesses_ = std::max<int64_t>(int64_t{witnesses_} + weight, 0);
  agreed_ = agreed_ || weight < 0;
  if (agreed_) hint_ = Hint::kNone;
}

std::vector<TimedValue> WaitingRun::Take(size_t count) {
  std::vector<TimedValue> taken(samples_.end() - count, samples_.end());
  samples_.resize(samples_.size() - count);
  compared_ = std::min(compared_, samples_.size());
  if (samples_.empty()) witnesses_ = 0;
  return taken;
}

void WaitingRun::Transfer(Archive& archive) {
  archive(1, samples_)(2, ahead_)(3, hint_)(4, first_ns_)(5, arrival_ns_)(6, last_)(7, stamps_)(8, compared_)(
      9, last_compared_)(10, witnesses_)(11, agreed_);
  archive.Require(hint_ <= Hint::kResend && compared_ <= samples_.size() && (last_ || stamps_ == 0),
                  "the waiting samples disagree with their evidence");
}

}  // namespace takens
