#include "grid/arrival_queue.h"

#include <algorithm>
#include <utility>

namespace takens {
namespace {

constexpr double kPace = 0.45;  // Of the usual interval: jitter seldom brings samples so close.
// A short gap may itself be jitter, and then the next interval is short.
constexpr double kPaceOfGap = 0.125;
constexpr double kSlack = 1.1;  // A queue may be this much longer than its gap.

}  // namespace

double ArrivalQueue::PatienceNs(const Slotter& slotter) { return kPace * slotter.interval_ns(); }

// In samples.
double ArrivalQueue::RoomUpTo(int64_t time_ns, const Slotter& slotter) const {
  return (gap_ns_ + slotter.AheadNs(time_ns)) / slotter.interval_ns();
}

bool ArrivalQueue::Admits(TimedValue sample, const Slotter& slotter) const {
  const Cadence& cadence = slotter.cadence();
  if (gap_ns_ < kGapIntervals * slotter.interval_ns() || !cadence.regular || cadence.crowded ||
      slotter.rules().hold) {
    return false;
  }
  const TimedValue last = empty() ? slotter.newest() : samples_.back();
  const double after_ns = Between(last.time_ns, sample.time_ns);
  return after_ns >= 0 && after_ns < std::min(PatienceNs(slotter), kPaceOfGap * gap_ns_) &&
         !(empty() && sample.Repeats(last)) &&
         static_cast<double>(size()) < kSlack * RoomUpTo(sample.time_ns, slotter);
}

std::vector<TimedValue> ArrivalQueue::Take(const Slotter& slotter) {
  const double room = std::round(RoomUpTo(samples_.back().time_ns, slotter));
  std::vector<TimedValue> samples = std::exchange(*this, {}).samples_;
  samples.insert(samples.begin(), slotter.newest());
  const auto fitting = static_cast<size_t>(std::clamp(room, 1.0, static_cast<double>(samples.size())));
  samples.erase(samples.begin(), samples.end() - fitting);
  StampUpTo(samples.back().time_ns, slotter.interval_ns(), samples);
  return samples;
}

void ArrivalQueue::Transfer(Archive& archive) {
  archive(1, samples_)(2, gap_ns_);
  archive.Require(std::abs(gap_ns_) < 1e20, "the queue's gap is out of range");
}

}  // namespace takens
