#include "stream/time_grid.h"

#include <utility>

// The way of a sample once the grid exists. time_grid_setup.cc starts and changes the grid, and
// time_grid_strangers.cc judges the samples that lie far from the newest.

namespace takens {
namespace {

constexpr double kPatienceIntervals = 16;
// The longest that is believed with no witness: of a sensor that reports only on change, or at a file's end.
constexpr double kLongSilenceIntervals = 4096;
}  // namespace

double TimeGrid::PatienceNs() const { return kPatienceIntervals * rate_.cadence().interval_ns; }

double TimeGrid::WaitedNs() const {
  return arrival_ns_ && newest_arrival_ns_ ? Between(*newest_arrival_ns_, *arrival_ns_) : 0;
}

void TimeGrid::Add(TimedValue sample, SlotSink& sink) {
  if (!clock_) {
    opening_.push_back(sample);
    newest_arrival_ns_ = arrival_ns_;
    ++accepted_;
    if (ShowsCadence(opening_, rules_)) Settle(sink);
    return;
  }
  // A backfill has started the grid for them.
  if (!opening_.empty()) Settle(sink);
  const double ahead_ns = Between(newest_.time_ns, sample.time_ns);
  if (ahead_ns <= 0) return AddBehind(sample, sink);
  const double patience_ns = rules_.hold ? kLongSilenceIntervals * rate_.cadence().interval_ns : PatienceNs();
  if (ahead_ns > patience_ns && ahead_ns > 2 * WaitedNs()) return Doubt(sample, sink);
  DropStrangers(sink);
  Accept(sample, sink);
}

void TimeGrid::AddUntimed(double value, SlotSink& sink) {
  if (!opening_.empty()) Settle(sink);
  if (!clock_) {
    ++accepted_;
    return sink.Close(value);
  }
  const bool gathered = clock_->plan().placement == Placement::kGathered;
  const int64_t next_ns =
      gathered ? Shifted(newest_.time_ns, rate_.cadence().interval_ns) : clock_->TimeOf(1);
  Add({value, next_ns}, sink);
}

void TimeGrid::Accept(TimedValue sample, SlotSink& sink) {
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
  const bool resending = SlotsHideSamples() && doubted_leap_ns().value_or(0) < 0;
  if (sample.Repeats(newest_) || (resending && slot >= 1)) {
    ++counters.duplicates;
    if (resending && sample.Repeats(newest_)) counters.duplicates += std::exchange(strangers_, {}).size();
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

  const bool restarted = ClockRestarted(sample);
  const bool far = restarted || Between(sample.time_ns, newest_.time_ns) > PatienceNs();
  // A backlog comes in a rush. Old stamps that come at leisure, and no others, are the sensor's present.
  const LateFit fit = sink.PlaceLate(-slot, sample.value, /*may_fill=*/!far || WaitedNs() <= PatienceNs());
  const bool repeat = fit == LateFit::kUseless || (fit == LateFit::kSame && !SlotsHideSamples());
  if (fit == LateFit::kPlaced) {
    ++counters.late;
  } else if (!far || (repeat && !restarted)) {
    ++counters.duplicates;
  } else {
    Doubt(sample, sink);
  }
}

void TimeGrid::Finish(SlotSink& sink) {
  Settle(sink);
  while (doubted_leap_ns() > 0 && doubted_leap_ns() <= kLongSilenceIntervals * rate_.cadence().interval_ns) {
    BelieveStrangers(sink);
  }
  DropStrangers(sink);
}

// Moves the clock so that `time_ns` falls in the next slot.
void TimeGrid::Jump(int64_t time_ns, SlotSink& sink) {
  clock_ = SlotClock(clock_->plan(), rate_.cadence(), time_ns);
  if (const double gathered = gatherer_.Take(rules_.aggregate); !std::isnan(gathered)) sink.Close(gathered);
  sink.NoteClockJump(Between(newest_.time_ns, time_ns));
  newest_.time_ns = time_ns;
}

}  // namespace takens
