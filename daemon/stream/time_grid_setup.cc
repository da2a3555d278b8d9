#include <utility>

#include "stream/time_grid.h"

// How a grid starts, changes, and moves on by the wall clock. time_grid.cc places samples in it.

namespace takens {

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
    if (samples.size() > 2 && (std::min(lead_ns(1), lead_ns(2)) > PatienceNs() ||
                               -std::max(lead_ns(1), lead_ns(2)) > kLongestGap * cadence->interval_ns)) {
      samples.erase(samples.begin());
      ++sink.counters().stray_times;
    }
    if (samples.size() > 1 && lead_ns(1) > 0 && lead_ns(1) < PatienceNs()) std::swap(samples[0], samples[1]);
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
  archive(opening_, clock_, rate_, gatherer_, newest_, strangers_, newest_arrival_ns_);
  archive.Require(clock_ || strangers_.empty(), "samples wait for the wrong thing");
}

}  // namespace takens
