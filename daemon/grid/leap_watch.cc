#include "grid/leap_watch.h"

#include <algorithm>

#include "grid/gatherer.h"
#include "text/duration.h"

namespace takens {
namespace {

// Samples in a row that it takes to believe in a gap, a wide gap, and a clock set back.
constexpr size_t kGapWitnesses = 2;
constexpr size_t kWideGapWitnesses = 3;
constexpr size_t kSetBackWitnesses = 4;
constexpr double kWideGapIntervals = 256;
constexpr size_t kMostHeld = 65536;

// Whether the last slot that these samples fall in already has the value that they would give it.
bool LatestSlotIsKnown(std::span<const TimedValue> samples, const LeapWatch::Context& grid, SlotSink& sink) {
  const int64_t slot = grid.clock.SlotOf(samples.back().time_ns);
  size_t first = samples.size() - 1;
  while (first > 0 && grid.clock.SlotOf(samples[first - 1].time_ns) == slot) --first;
  Gatherer gatherer;
  for (const TimedValue& sample : samples.subspan(first)) gatherer.Add(sample.value);
  double value = gatherer.Take(grid.rules.aggregate);
  if (grid.rules.counter) {
    // A steady counter has the same increments at any time, but its new readings are higher than its old.
    if (first == 0 || value > grid.newest.value) return false;
    const TimedValue& base = samples[first - 1];
    value = (value - base.value) / Between(grid.clock.SlotOf(base.time_ns), slot);
  }
  return sink.PlaceLate(-slot, value, /*may_fill=*/false) == LateFit::kSame;
}

}  // namespace

bool LeapWatch::Add(TimedValue sample, const Context& grid, SlotSink& sink) {
  const bool forward = sample.time_ns > grid.newest.time_ns;
  const auto maybe_resent = [&] {
    return !forward && grid.slots_hide_samples() && !ClockRestarted(sample, grid.newest);
  };
  if (!empty()) {
    const double after_ns = Between(samples_.back().time_ns, sample.time_ns);
    if (after_ns == 0 && (!maybe_resent() || sample.Repeats(samples_.back()))) {
      ++sink.counters().duplicates;
      return false;
    }
    const bool follows = forward == (samples_[0].time_ns > grid.newest.time_ns) &&
                         after_ns >= (forward ? -grid.near_ns : 0) &&
                         after_ns < kLongestGap * grid.interval_ns;
    if (!follows) Drop(sink);
  }
  if (empty()) arrival_ns_ = grid.arrival_ns;
  samples_.push_back(sample);
  if (maybe_resent()) return RulesOutResend(grid, sink);
  const bool wide = *LeapNs(grid.newest) > kWideGapIntervals * grid.interval_ns;
  return samples_.size() >= (!forward ? kSetBackWitnesses : wide ? kWideGapWitnesses : kGapWitnesses);
}

// Whole slots are the witnesses here: one that comes out as the history has it shows a resend.
bool LeapWatch::RulesOutResend(const Context& grid, SlotSink& sink) {
  const auto slot_of = [&](size_t i) { return grid.clock.SlotOf(samples_[i].time_ns); };
  const size_t last = samples_.size() - 1;
  if (last > 0 && slot_of(last) != slot_of(last - 1)) {
    if (LatestSlotIsKnown(std::span(samples_).first(last), grid, sink)) {
      sink.counters().duplicates += last;
      samples_ = {samples_[last]};
      arrival_ns_ = grid.arrival_ns;
      return false;
    }
    size_t slots = 1;
    for (size_t i = 1; i <= last; ++i) slots += slot_of(i) != slot_of(i - 1) ? 1 : 0;
    if (slots >= kSetBackWitnesses) return true;
  }
  // A resend comes in a rush, so samples that come at their own pace need not wait for slots to fill.
  const double span_ns = Between(samples_[0].time_ns, samples_[last].time_ns);
  const bool live = grid.arrival_ns && arrival_ns_ &&
                    Between(*arrival_ns_, *grid.arrival_ns) > std::max<double>(span_ns / 2, kSecondNs);
  return samples_.size() >= (live ? kSetBackWitnesses : kMostHeld);
}

void LeapWatch::Drop(SlotSink& sink) {
  if (!empty()) sink.counters().stray_times += Take().size();
}

std::optional<double> LeapWatch::LeapNs(TimedValue newest) const {
  return empty() ? std::nullopt : std::optional(Between(newest.time_ns, samples_[0].time_ns));
}

bool LeapWatch::ClockRestarted(TimedValue sample, TimedValue newest) const {
  const int64_t time_ns = empty() ? sample.time_ns : samples_[0].time_ns;
  return time_ns >= 0 && time_ns < 365 * kDayNs && time_ns < newest.time_ns / 8;
}

}  // namespace takens
