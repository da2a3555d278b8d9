#include "grid/slotter.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "grid/calendar_marks.h"

namespace takens {
namespace {

constexpr size_t kMostRecent = 4096;                     // A bound on memory.
constexpr uint64_t kHashFactor = 0x9e37'79b9'7f4a'7c15;  // 2^64 over the golden ratio.
constexpr size_t kCrowdSamples = 3;  // Jitter never brings so many within one step of the next.

uint64_t HashOf(TimedValue sample) {
  const uint64_t product = (std::bit_cast<uint64_t>(sample.value) ^ sample.time_ns) * kHashFactor;
  return product ^ std::rotl(product, 32);
}

}  // namespace

std::optional<Cadence> Slotter::NoteRate(TimedValue sample) {
  const double ahead_ns = AheadNs(sample.time_ns);
  if (ahead_ns == 0) rate_.NoteTie();
  if (ahead_ns <= 0 || ahead_ns > kLongestGap * static_cast<double>(clock_->plan().step_ns))
    return std::nullopt;
  if (rate_.settled()) ForgetRecent();
  return rate_.Note(ahead_ns, clock_->plan(), rules_);
}

// Samples far closer than the slots of a locked clock must not drag it along.
bool Slotter::Crowds(int64_t time_ns) const {
  const double ahead_ns = AheadNs(time_ns);
  const auto step_ns = static_cast<double>(clock_->plan().step_ns);
  return ahead_ns > 0 && ahead_ns * kCrowdSamples < step_ns && recent_.size() > kCrowdSamples &&
         clock_->plan().placement == Placement::kLocked &&
         Between(recent_.rbegin()[kCrowdSamples].time_ns, time_ns) < step_ns;
}

int64_t Slotter::SlotOf(int64_t time_ns) const {
  if (!Crowds(time_ns)) return clock_->SlotOf(time_ns);
  return time_ns < clock_->TimeOf(1) ? 0 : 1;
}

bool Slotter::Put(TimedValue sample, SlotSink& sink, uint64_t count, bool off_cadence) {
  const double ahead_ns = AheadNs(sample.time_ns);
  if (ahead_ns > kLongestGap * static_cast<double>(clock_->plan().step_ns)) Jump(sample.time_ns, sink);
  if (off_cadence) clock_->ForgetDrift();
  const int64_t slot = std::min(
      off_cadence ? clock_->UnfollowedSlotOf(sample.time_ns) : SlotOf(sample.time_ns), 2 * kLongestGap);
  const bool unfollowed = off_cadence || Crowds(sample.time_ns);
  const bool newest = ahead_ns >= 0;
  if (newest) newest_.time_ns = sample.time_ns;
  if (slot > 1) CloseSlots(slot - 1, sink);
  if (newest) {
    newest_ = sample;
    fingerprint_ = 2 * fingerprint_ + HashOf(sample);
    if (recent_.size() == kMostRecent) recent_.erase(recent_.begin(), recent_.begin() + kMostRecent / 2);
    recent_.push_back(sample);
  }
  if (slot < 1) {
    if (!rules_.hold || !newest) {
      return LateFit::kPlaced == (gathers() ? PutLate({&sample, 1}, std::nullopt, sink, count)
                                            : sink.PlaceLate(-slot, sample.value, /*completes=*/false));
    }
    sink.HoldSince(-slot, sample.value);
    return true;
  }
  // Only a steady rate shows that a short pause has lost samples, and only a gathered slot can take them.
  covered_.Add({sample.time_ns, sample.time_ns},
               gathers() && cadence().regular ? kGapIntervals * interval_ns() : near_ns());
  if (gathers()) {
    if (gatherer_.empty() || gathered_.size() == kMostRecent) gathered_.clear();
    gathered_.push_back(HashOf(sample));
    gatherer_.AddAround(rules_.wrap, sample.value, newest, count);
  } else if (unfollowed) {
    clock_->Pass(1);
    sink.Close(sample.value);
  } else {
    const int64_t due_ns = clock_->TimeOf(1);
    clock_->Follow(sample.time_ns);
    slip_ns_ += Between(due_ns, clock_->TimeOf(0));
    sink.Close(sample.value);
  }
  return true;
}

bool Slotter::HasGathered(TimedValue sample) const {
  return std::ranges::find(gathered_, HashOf(sample)) != gathered_.end();
}

LateFit Slotter::PutLate(std::span<const TimedValue> samples, std::optional<TimedValue> before,
                         SlotSink& sink, uint64_t count) {
  const int64_t slot = clock_->SlotOf(samples.back().time_ns);
  const auto is_covered = [&](const TimedValue& sample) { return Covers(sample.time_ns); };
  Gatherer gatherer;
  if (gathers() && std::ranges::none_of(samples, is_covered))
    gatherer.Add(sink.ReadingAt(-slot), /*newest=*/true, SamplesIn(slot));
  const bool completes = !gatherer.empty();
  const bool newest = !completes || !covered_.Meets({samples.back().time_ns, SpanOf(slot).last_ns});
  for (const TimedValue& sample : samples) gatherer.AddAround(rules_.wrap, sample.value, newest, count);
  double value = gatherer.Value(rules_.aggregate);
  if (rules_.counter && !std::isnan(value)) {
    // A steady counter has the same increments at any time, but its new readings are higher than its old. No
    // increment is negative.
    value = before && value <= newest_.value
                ? (value - before->value) / Between(clock_->SlotOf(before->time_ns), slot)
                : -1;
  }
  const LateFit fit = sink.PlaceLate(-slot, value, completes);
  if (fit == LateFit::kPlaced) NoteCovered({samples.front().time_ns, samples.back().time_ns});
  return fit;
}

CoveredTimes::Stretch Slotter::SpanOf(int64_t slot) const {
  return {clock_->TimeOf(slot), Shifted(clock_->TimeOf(slot + 1), -1)};
}

uint64_t Slotter::SamplesIn(int64_t slot) const {
  return covered_.SamplesWithin(SpanOf(slot), interval_ns());
}

void Slotter::Rewrite(std::span<const TimedValue> samples, SlotSink& sink) {
  const int64_t open_slot = gathers() ? 1 : 0;
  const int64_t slot = std::min(clock_->SlotOf(samples.back().time_ns), kLongestGap);
  if (slot > open_slot) CloseSlots(slot - open_slot, sink);
  newest_ = samples.back();
  NoteCovered({samples.front().time_ns, newest_.time_ns});
  ForgetRecent();
  RewriteSlots(samples, sink);
}

void Slotter::RewriteSlots(std::span<const TimedValue> samples, SlotSink& sink) {
  const auto slot_of = [&](const TimedValue& sample) {
    return std::min<int64_t>(clock_->SlotOf(sample.time_ns), gathers() ? 1 : 0);
  };
  std::vector<PastReading> readings;
  Gatherer gatherer;
  for (size_t i = 0; i < samples.size(); ++i) {
    const int64_t slot = slot_of(samples[i]);
    gatherer.AddAround(rules_.wrap, samples[i].value);
    if (slot >= 1 || (i + 1 < samples.size() && slot_of(samples[i + 1]) == slot)) continue;
    readings.push_back({static_cast<uint64_t>(-slot), std::exchange(gatherer, {}).Value(rules_.aggregate)});
  }
  if (gathers() && (gatherer_.empty() || !readings.empty())) {
    gatherer_ = gatherer;
  } else if (gathers()) {
    for (const TimedValue& sample : samples.subspan(1)) gatherer_.AddAround(rules_.wrap, sample.value);
  }
  sink.Rewrite(readings);
}

void Slotter::CloseSlots(int64_t count, SlotSink& sink) {
  if (const double gathered = std::exchange(gatherer_, {}).Value(rules_.aggregate); !std::isnan(gathered)) {
    clock_->Pass(1);
    sink.Close(gathered);
    --count;
  }
  if (count == 0) return;
  sink.Pass(count, rules_.hold ? newest_.value : NAN);
  clock_->Pass(count);
}

void Slotter::Jump(int64_t time_ns, SlotSink& sink) {
  clock_ = SlotClock(clock_->plan(), cadence(), time_ns);
  if (const double gathered = std::exchange(gatherer_, {}).Value(rules_.aggregate); !std::isnan(gathered))
    sink.Close(gathered);
  sink.NoteClockJump(AheadNs(time_ns));
  newest_ = {NAN, time_ns};
  covered_ = {};
  ForgetRecent();
}

void Slotter::Shift(double by_ns) {
  clock_->Shift(by_ns);
  covered_.Shift(by_ns);
  newest_.time_ns = Shifted(newest_.time_ns, by_ns);
  ForgetRecent();
}

void Slotter::ForgetRecent() {
  recent_.clear();
  slip_ns_ = 0;
}

// Moves to the plan that suits the cadence, with `time_ns` in the next slot.
void Slotter::Replan(int64_t time_ns, bool by_sensor, SlotSink& sink) {
  const GridPlan plan = ChoosePlan(cadence(), rules_);
  const SlotClock next(plan, cadence(), time_ns);
  Regridding regridding{.new_step_ns = static_cast<double>(plan.step_ns),
                        .gathered = plan.placement == Placement::kGathered,
                        .by_sensor = by_sensor};
  if (clock_) {
    regridding.old_step_ns = static_cast<double>(clock_->plan().step_ns);
    regridding.shift_ns = Between(clock_->TimeOf(0), next.TimeOf(0)) + (by_sensor ? slip_ns_ : 0);
    if (!by_sensor && AreSameMonths(clock_->plan(), plan)) regridding.old_step_ns = regridding.new_step_ns;
    if (plan.step_ns == clock_->plan().step_ns && plan.zone != clock_->plan().zone) {
      // Each slot keeps its date.
      regridding.shift_ns = std::round(regridding.shift_ns / regridding.new_step_ns) * regridding.new_step_ns;
      regridding.redated = regridding.shift_ns != 0;
    }
  }
  if (by_sensor && !recent_.empty()) regridding.reach_ns = Between(recent_[0].time_ns, next.TimeOf(0));
  gatherer_ = {};
  clock_ = next;
  sink.Regrid(regridding);
}

void Slotter::FollowRate(const Cadence& cadence, int64_t time_ns, SlotSink& sink) {
  rate_ = RateWatch(cadence);
  if (!clock_) {
    newest_ = {NAN, time_ns};
    return Replan(time_ns, /*by_sensor=*/false, sink);
  }
  // The next sample must close a slot of the new grid, or one origin would have two forecasts.
  const GridPlan plan = ChoosePlan(cadence, rules_);
  const double early_ns = plan.placement == Placement::kGathered ? static_cast<double>(plan.step_ns) : 0;
  Replan(Shifted(time_ns, -early_ns), /*by_sensor=*/true, sink);
  RewriteSlots(recent_, sink);
  ForgetRecent();
}

void Slotter::Configure(const GridRules& rules, SlotSink& sink) {
  const GridRules old = std::exchange(rules_, rules);
  if (!clock_) return;
  const GridPlan plan = ChoosePlan(cadence(), rules);
  if (plan == ChoosePlan(cadence(), old) || plan == clock_->plan()) return;
  if (plan.placement == Placement::kGathered) {
    Replan(newest_.time_ns, /*by_sensor=*/false, sink);
    gatherer_.Add(newest_.value);
  } else {
    Replan(Shifted(newest_.time_ns, static_cast<double>(plan.step_ns)), /*by_sensor=*/false, sink);
  }
}

void Slotter::StartAt(TimedValue newest, const Cadence& cadence, SlotSink& sink) {
  FollowRate(cadence, newest.time_ns, sink);
  // The slot of the newest stays open for the samples that follow it.
  MoveTo(gathers() ? TimedValue{NAN, clock_->TimeOf(0)} : newest);
}

void Slotter::MoveTo(TimedValue newest) {
  clock_ = SlotClock(clock_->plan(), cadence(), newest.time_ns);
  clock_->Follow(newest.time_ns);
  newest_ = newest;
}

void Slotter::Transfer(Archive& archive) {
  archive(2, clock_)(3, rate_)(4, gatherer_)(5, newest_)(8, recent_)(9, fingerprint_)(17, slip_ns_)(
      18, gathered_)(19, covered_);
  archive.Require(recent_.size() <= kMostRecent && std::abs(slip_ns_) < 1e22,
                  "the recent samples are out of range");
}

}  // namespace takens
