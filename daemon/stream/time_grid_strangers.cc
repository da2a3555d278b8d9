#include <algorithm>
#include <utility>

#include "stream/time_grid.h"
#include "text/duration.h"

// Samples stamped far from the newest, which wait until they prove a gap, a clock jump, a resend or stray.

namespace takens {
namespace {

// Samples in a row that it takes to believe in a gap, a wide gap, and a clock set back.
constexpr size_t kGapWitnesses = 2;
constexpr size_t kWideGapWitnesses = 3;
constexpr size_t kSetBackWitnesses = 4;
constexpr double kWideGapIntervals = 256;
constexpr size_t kMostStrangers = 65536;

}  // namespace

// Whether a clock that counts from power-on has started again, with the strangers or else with `sample`.
bool TimeGrid::ClockRestarted(TimedValue sample) const {
  const int64_t time_ns = strangers_.empty() ? sample.time_ns : strangers_[0].time_ns;
  return time_ns >= 0 && time_ns < 365 * kDayNs && time_ns < newest_.time_ns / 8;
}

// The history holds aggregates or increments, so one sample cannot show that it has come before.
bool TimeGrid::SlotsHideSamples() const {
  return rules_.counter || clock_->plan().placement == Placement::kGathered;
}

void TimeGrid::Doubt(TimedValue sample, SlotSink& sink) {
  const bool forward = sample.time_ns > newest_.time_ns;
  const auto maybe_resent = [&] { return !forward && SlotsHideSamples() && !ClockRestarted(sample); };
  if (!strangers_.empty()) {
    const double after_ns = Between(strangers_.back().time_ns, sample.time_ns);
    if (after_ns == 0 && (!maybe_resent() || sample.Repeats(strangers_.back()))) {
      ++sink.counters().duplicates;
      return;
    }
    const bool follows = forward == (strangers_[0].time_ns > newest_.time_ns) &&
                         after_ns >= (forward ? -PatienceNs() : 0) &&
                         after_ns < kLongestGap * rate_.cadence().interval_ns;
    if (!follows) DropStrangers(sink);
  }
  if (strangers_.empty()) strangers_arrival_ns_ = arrival_ns_;
  strangers_.push_back(sample);
  if (maybe_resent()) return WeighResend(sink);

  const bool wide = *doubted_leap_ns() > kWideGapIntervals * rate_.cadence().interval_ns;
  if (strangers_.size() < (!forward ? kSetBackWitnesses : wide ? kWideGapWitnesses : kGapWitnesses)) return;
  BelieveStrangers(sink);
}

// Whole slots are the witnesses here: one that comes out as the history has it shows a resend.
void TimeGrid::WeighResend(SlotSink& sink) {
  const auto slot_of = [&](size_t i) { return clock_->SlotOf(strangers_[i].time_ns); };
  const size_t last = strangers_.size() - 1;
  if (last > 0 && slot_of(last) != slot_of(last - 1)) {
    if (LatestSlotIsKnown(std::span(strangers_).first(last), sink)) {
      sink.counters().duplicates += last;
      strangers_ = {strangers_[last]};
      strangers_arrival_ns_ = arrival_ns_;
      return;
    }
    size_t slots = 1;
    for (size_t i = 1; i <= last; ++i) slots += slot_of(i) != slot_of(i - 1) ? 1 : 0;
    if (slots >= kSetBackWitnesses) return BelieveStrangers(sink);
  }
  // A resend comes in a rush, so samples that come at their own pace need not wait for slots to fill.
  const double span_ns = Between(strangers_[0].time_ns, strangers_[last].time_ns);
  const bool live = arrival_ns_ && strangers_arrival_ns_ &&
                    Between(*strangers_arrival_ns_, *arrival_ns_) > std::max<double>(span_ns / 2, kSecondNs);
  if (strangers_.size() >= (live ? kSetBackWitnesses : kMostStrangers)) BelieveStrangers(sink);
}

// Whether the last slot that these samples fall in already has the value that they would give it.
bool TimeGrid::LatestSlotIsKnown(std::span<const TimedValue> samples, SlotSink& sink) const {
  const int64_t slot = clock_->SlotOf(samples.back().time_ns);
  size_t first = samples.size() - 1;
  while (first > 0 && clock_->SlotOf(samples[first - 1].time_ns) == slot) --first;
  Gatherer gatherer;
  for (const TimedValue& sample : samples.subspan(first)) gatherer.Add(sample.value);
  double value = gatherer.Take(rules_.aggregate);
  if (rules_.counter) {
    // A steady counter has the same increments at any time, but its new readings are higher than its old.
    if (first == 0 || value > newest_.value) return false;
    const TimedValue& base = samples[first - 1];
    value = (value - base.value) / Between(clock_->SlotOf(base.time_ns), slot);
  }
  return sink.PlaceLate(-slot, value, /*may_fill=*/false) == LateFit::kSame;
}

void TimeGrid::BelieveStrangers(SlotSink& sink) {
  const std::vector<TimedValue> believed = std::exchange(strangers_, {});
  if (believed[0].time_ns < newest_.time_ns) Jump(believed[0].time_ns, sink);
  Accept(believed[0], sink);
  for (const TimedValue& witness : std::span(believed).subspan(1)) Add(witness, sink);
}

void TimeGrid::DropStrangers(SlotSink& sink) {
  if (strangers_.empty()) return;
  sink.counters().stray_times += strangers_.size();
  strangers_.clear();
}

std::optional<double> TimeGrid::doubted_leap_ns() const {
  if (strangers_.empty()) return std::nullopt;
  return Between(newest_.time_ns, strangers_[0].time_ns);
}

}  // namespace takens
