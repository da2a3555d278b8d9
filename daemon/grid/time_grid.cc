#include "grid/time_grid.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace takens {
namespace {

constexpr double kNearIntervals = 16;
// The longest that is believed with no witness: of a sensor that reports only on change, or at a file's end.
constexpr double kLongSilenceIntervals = 4096;
}  // namespace

double TimeGrid::NearNs() const { return kNearIntervals * rate_.cadence().interval_ns; }

LeapWatch::Context TimeGrid::context() const {
  return {rules_, *clock_, newest_, rate_.cadence().interval_ns, NearNs(), arrival_ns_};
}

double TimeGrid::WaitedNs() const {
  return arrival_ns_ && newest_arrival_ns_ ? Between(*newest_arrival_ns_, *arrival_ns_) : 0;
}

void TimeGrid::Add(TimedValue sample, SlotSink& sink) {
  if (state() == State::kUntimed || state() == State::kOpening) {
    opening_.push_back(sample);
    newest_arrival_ns_ = arrival_ns_;
    ++accepted_;
    if (ShowsCadence(opening_, rules_)) Settle(sink);
    return;
  }
  if (state() == State::kOpeningOnGrid) Settle(sink);
  const double ahead_ns = Between(newest_.time_ns, sample.time_ns);
  if (ahead_ns <= 0) return AddBehind(sample, sink);
  const double near_ns = rules_.hold ? kLongSilenceIntervals * rate_.cadence().interval_ns : NearNs();
  if (ahead_ns > near_ns && ahead_ns > 2 * WaitedNs()) return HoldLeap(sample, sink);
  leaps_.Drop(sink);
  Accept(sample, sink);
}

void TimeGrid::AddUntimed(double value, SlotSink& sink) {
  if (!opening_.empty()) Settle(sink);
  if (state() == State::kUntimed) {
    ++accepted_;
    return sink.Close(value);
  }
  const bool gathered = clock_->plan().placement == Placement::kGathered;
  const int64_t next_ns =
      gathered ? Shifted(newest_.time_ns, rate_.cadence().interval_ns) : clock_->TimeOf(1);
  Add({value, next_ns}, sink);
}

void TimeGrid::HoldLeap(TimedValue sample, SlotSink& sink) {
  if (leaps_.Add(sample, context(), sink)) BelieveLeap(sink);
}

void TimeGrid::BelieveLeap(SlotSink& sink) {
  const std::vector<TimedValue> believed = leaps_.Take();
  if (believed[0].time_ns < newest_.time_ns) Jump(believed[0].time_ns, sink);
  Accept(believed[0], sink);
  for (const TimedValue& witness : std::span(believed).subspan(1)) Add(witness, sink);
}

void TimeGrid::Accept(TimedValue sample, SlotSink& sink) {
  assert(state() == State::kRunning);
  const double ahead_ns = Between(newest_.time_ns, sample.time_ns);
  if (ahead_ns > kLongestGap * static_cast<double>(clock_->plan().step_ns)) {
    Jump(sample.time_ns, sink);
  } else if (ahead_ns > 0 && rate_.Note(ahead_ns, clock_->plan(), rules_)) {
    FollowRate(sample.time_ns, sink);
  }
  Put(sample, /*newest=*/true, sink);
  newest_ = sample;
  newest_arrival_ns_ = arrival_ns_;
  ++accepted_;
}

void TimeGrid::Put(TimedValue sample, bool newest, SlotSink& sink) {
  const int64_t slot = std::min(clock_->SlotOf(sample.time_ns), 2 * kLongestGap);
  if (slot < 1) {
    if (rules_.hold) return sink.HoldSince(-slot, sample.value);
    const bool placed = sink.PlaceLate(-slot, sample.value, /*may_fill=*/true) == LateFit::kPlaced;
    ++(placed ? sink.counters().late : sink.counters().duplicates);
    return;
  }
  if (slot > 1) CloseSlots(slot - 1, sink);
  if (clock_->plan().placement == Placement::kGathered) return gatherer_.Add(sample.value, newest);
  clock_->Follow(sample.time_ns);
  sink.Close(sample.value);
}

// Closes the open slot and those after it, in which no sample has fallen.
void TimeGrid::CloseSlots(int64_t count, SlotSink& sink) {
  if (const double gathered = gatherer_.Take(rules_.aggregate); !std::isnan(gathered)) {
    clock_->Pass(1);
    sink.Close(gathered);
    --count;
  }
  if (count == 0) return;
  sink.Pass(count, rules_.hold ? newest_.value : NAN);
  clock_->Pass(count);
}

void TimeGrid::AddBehind(TimedValue sample, SlotSink& sink) {
  StreamCounters& counters = sink.counters();
  const int64_t slot = clock_->SlotOf(sample.time_ns);
  // A resend runs on through the open slot, and ends with the newest sample.
  const bool resending = context().slots_hide_samples() && pending_leap_ns().value_or(0) < 0;
  if (sample.Repeats(newest_) || (resending && slot >= 1)) {
    ++counters.duplicates;
    if (resending && sample.Repeats(newest_)) counters.duplicates += leaps_.Take().size();
    return;
  }
  if (sample.time_ns == newest_.time_ns) {
    rate_.NoteTie();
    const bool open = clock_->plan().placement == Placement::kGathered;
    if (!open && !rules_.hold && !std::isnan(newest_.value)) {
      ++counters.duplicates;
      return;
    }
    newest_ = sample;
    return Put(sample, /*newest=*/true, sink);
  }
  if (slot >= 1) {
    ++counters.late;
    return Put(sample, /*newest=*/false, sink);
  }

  const bool restarted = leaps_.ClockRestarted(sample, newest_);
  const bool far = restarted || Between(sample.time_ns, newest_.time_ns) > NearNs();
  // A backlog comes in a rush. Old stamps that come at leisure, and no others, are the sensor's present.
  const LateFit fit = sink.PlaceLate(-slot, sample.value, /*may_fill=*/!far || WaitedNs() <= NearNs());
  const bool repeat = fit == LateFit::kUseless || (fit == LateFit::kSame && !context().slots_hide_samples());
  if (fit == LateFit::kPlaced) {
    ++counters.late;
  } else if (!far || (repeat && !restarted)) {
    ++counters.duplicates;
  } else {
    HoldLeap(sample, sink);
  }
}

void TimeGrid::Finish(SlotSink& sink) {
  Settle(sink);
  while (pending_leap_ns() > 0 && pending_leap_ns() <= kLongSilenceIntervals * rate_.cadence().interval_ns) {
    BelieveLeap(sink);
  }
  leaps_.Drop(sink);
}

// Moves the clock so that `time_ns` falls in the next slot.
void TimeGrid::Jump(int64_t time_ns, SlotSink& sink) {
  clock_ = SlotClock(clock_->plan(), rate_.cadence(), time_ns);
  if (const double gathered = gatherer_.Take(rules_.aggregate); !std::isnan(gathered)) sink.Close(gathered);
  sink.NoteClockJump(Between(newest_.time_ns, time_ns));
  newest_.time_ns = time_ns;
}

void TimeGrid::Settle(SlotSink& sink) {
  std::vector<TimedValue> samples = std::exchange(opening_, {});
  if (!clock_) {
    const std::optional<Cadence> cadence = CadenceOf(samples, rules_);
    if (!cadence) {
      for (const TimedValue& sample : samples) sink.Close(sample.value);
      return;
    }
    rate_ = RateWatch(*cadence);
    // The first sample fixes the grid, so it must be neither stray nor ahead of its turn.
    const auto lead_ns = [&](size_t other) { return Between(samples[other].time_ns, samples[0].time_ns); };
    if (samples.size() > 2 && (std::min(lead_ns(1), lead_ns(2)) > NearNs() ||
                               -std::max(lead_ns(1), lead_ns(2)) > kLongestGap * cadence->interval_ns)) {
      samples.erase(samples.begin());
      ++sink.counters().stray_times;
    }
    if (samples.size() > 1 && lead_ns(1) > 0 && lead_ns(1) < NearNs()) std::swap(samples[0], samples[1]);
    Replan(samples[0].time_ns, /*by_sensor=*/false, sink);
    newest_ = {NAN, samples[0].time_ns};
    Accept(samples[0], sink);
    samples.erase(samples.begin());
  }
  for (const TimedValue& sample : samples) Add(sample, sink);
}

// Moves to the plan that suits the cadence, with `time_ns` in the next slot.
void TimeGrid::Replan(int64_t time_ns, bool by_sensor, SlotSink& sink) {
  const GridPlan plan = ChoosePlan(rate_.cadence(), rules_);
  const SlotClock next(plan, rate_.cadence(), time_ns);
  Regridding regridding{.new_step_ns = static_cast<double>(plan.step_ns),
                        .gathered = plan.placement == Placement::kGathered,
                        .by_sensor = by_sensor};
  if (clock_) {
    regridding.old_step_ns = static_cast<double>(clock_->plan().step_ns);
    regridding.shift_ns = Between(clock_->TimeOf(0), next.TimeOf(0));
  }
  gatherer_ = {};
  clock_ = next;
  sink.Regrid(regridding);
}

// The sample at `time_ns` must close a slot of the new grid, or one origin would have two forecasts.
void TimeGrid::FollowRate(int64_t time_ns, SlotSink& sink) {
  const GridPlan plan = ChoosePlan(rate_.cadence(), rules_);
  if (plan.placement != Placement::kGathered) return Replan(time_ns, /*by_sensor=*/true, sink);
  Replan(Shifted(time_ns, -static_cast<double>(plan.step_ns)), /*by_sensor=*/true, sink);
  gatherer_.Add(newest_.value);
}

void TimeGrid::Configure(const GridRules& rules, SlotSink& sink) {
  const GridRules old = std::exchange(rules_, rules);
  if (!clock_) return;
  const GridPlan plan = ChoosePlan(rate_.cadence(), rules);
  if (plan == ChoosePlan(rate_.cadence(), old) || plan == clock_->plan()) return;
  if (plan.placement == Placement::kGathered) {
    Replan(newest_.time_ns, /*by_sensor=*/false, sink);
    gatherer_.Add(newest_.value);
  } else {
    Replan(Shifted(newest_.time_ns, static_cast<double>(plan.step_ns)), /*by_sensor=*/false, sink);
  }
}

void TimeGrid::StartAt(TimedValue newest, const Cadence& cadence, SlotSink& sink) {
  rate_ = RateWatch(cadence);
  Replan(newest.time_ns, /*by_sensor=*/false, sink);
  MoveTo(newest);
}

void TimeGrid::MoveTo(TimedValue newest) {
  clock_ = SlotClock(clock_->plan(), rate_.cadence(), newest.time_ns);
  clock_->Follow(newest.time_ns);
  newest_ = newest;
}

std::optional<int64_t> TimeGrid::next_tick_ns() const {
  if (!rules_.hold || !newest_arrival_ns_) return std::nullopt;
  if (clock_) return Shifted(*newest_arrival_ns_, Between(newest_.time_ns, clock_->TimeOf(2)));
  // No more samples may come to show the cadence.
  const std::optional<Cadence> cadence = CadenceOf(opening_, rules_);
  if (!cadence) return std::nullopt;
  return Shifted(*newest_arrival_ns_,
                 rules_.step_ns ? static_cast<double>(*rules_.step_ns) : 4 * cadence->interval_ns);
}

void TimeGrid::Tick(int64_t now_ns, SlotSink& sink) {
  const std::optional<int64_t> due_ns = next_tick_ns();
  if (!due_ns || now_ns < *due_ns) return;
  arrival_ns_ = newest_arrival_ns_;
  Settle(sink);
  // The sensor's clock may be set differently from ours, but it runs as fast.
  const int64_t sensor_now_ns = Shifted(newest_.time_ns, Between(*newest_arrival_ns_, now_ns));
  const int64_t passed = std::min(clock_->SlotOf(sensor_now_ns) - 1, kLongestGap);
  if (passed > 0) CloseSlots(passed, sink);
}

std::optional<int64_t> TimeGrid::step_ns() const {
  return rules_.step_ns || !clock_ ? rules_.step_ns : clock_->step_ns();
}

std::optional<double> TimeGrid::interval_ns() const {
  if (!clock_) return std::nullopt;
  return rate_.cadence().interval_ns;
}

void TimeGrid::Transfer(Archive& archive) {
  archive(1, opening_)(2, clock_)(3, rate_)(4, gatherer_)(5, newest_)(6, leaps_)(7, newest_arrival_ns_);
  archive.Require(clock_ || leaps_.empty(), "samples wait for the wrong thing");
}

}  // namespace takens
