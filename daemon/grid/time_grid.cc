#include "grid/time_grid.h"

#include <algorithm>
#include <utility>

#include "text/duration.h"

namespace takens {
namespace {

using enum GridSink::Recency;

// The longest that is believed with no witness: of a sensor that reports only on change, or at a file's end.
constexpr double kLongSilenceIntervals = 4096;
constexpr double kQueueOpeningNs = 50 * kMillisecondNs;  // First samples as close as this may be a queue.
constexpr double kClocksAgreeNs = 10 * kSecondNs;  // Networks and unsynchronised clocks account for so much.
constexpr uint64_t kChanceTies = 3;                // Uneven samples with coarse stamps share one so often.

}  // namespace

double TimeGrid::WaitedNs() const {
  return arrival_ns_ && newest_arrival_ns_ ? Between(*newest_arrival_ns_, *arrival_ns_) : 0;
}

Guess TimeGrid::NewGuess(Guess::Kind kind) const {
  return {.kind = kind,
          .newest_ns = slotter_.newest().time_ns,
          .interval_ns = slotter_.interval_ns(),
          .fingerprint = slotter_.fingerprint(),
          .arrival_ns = newest_arrival_ns_};
}

void TimeGrid::Add(TimedValue sample, GridSink& sink) {
  if (!first_) first_ = sample;
  if (!clock()) {
    if (opening_.size() == 1 && CorrectsUnit(sample, opening_[0])) {
      opening_.clear();
      first_ = sample;
      ++sink.counters().stray_times;
    }
    opening_.push_back({sink.Screen(sample.value, kLive), sample.time_ns});
    NoteArrival();
    if (ShowsCadence(opening_, slotter_.rules())) Settle(sink);
    return;
  }
  if (!opening_.empty()) Settle(sink);
  Place(sample, /*screened=*/false, sink);
}

void TimeGrid::AddUntimed(double value, GridSink& sink) {
  if (!opening_.empty()) Settle(sink);
  if (clock()) {
    const int64_t next_ns =
        slotter_.gathers() ? Shifted(slotter_.newest().time_ns, slotter_.interval_ns()) : clock()->TimeOf(1);
    return Add({value, next_ns}, sink);
  }
  ++accepted_;
  sink.Close(sink.Screen(value, kLive));
}

// Makes what it can of the samples that wait for a cadence.
void TimeGrid::Settle(GridSink& sink) {
  std::vector<TimedValue> samples = std::exchange(opening_, {});
  if (!clock()) {
    SpreadFirstMessage(samples);
    const std::optional<Cadence> cadence = CadenceOf(samples, slotter_.rules());
    if (!cadence) {
      for (const TimedValue& sample : samples) sink.Close(sample.value);
      return;
    }
    sink.counters().stray_times += LeadWithSoundStamp(*cadence, samples);
    Guess guess = NewGuess(Guess::Kind::kOpening);
    guess.cadence = *cadence;
    if (cadence->interval_ns <= kQueueOpeningNs) undo_log_.NoteGuess(guess, settings_, slotter_, sink);
    slotter_.FollowRate(*cadence, samples[0].time_ns, sink);
    Accept(samples[0], sink);
    samples.erase(samples.begin());
  }
  for (const TimedValue& sample : samples) Place(sample, /*screened=*/true, sink);
}

void TimeGrid::Place(TimedValue sample, bool screened, GridSink& sink) {
  const auto screen = [&](GridSink::Recency recency) {
    return screened ? sample : TimedValue{sink.Screen(sample.value, recency), sample.time_ns};
  };
  if (!run_.last() && queue_.Admits(sample, slotter_)) {
    queue_.Add(screen(kLive));
    return NoteArrival();
  }
  Unqueue(sink);
  while (strays_.has_early()) {
    const std::optional<TimedValue> early = strays_.TakeEarly(sample.time_ns, slotter_);
    if (!early) break;
    sink.counters().late += strays_.TakeOvertaken();
    Accept(*early, sink);
    strays_.TakeOvertaken();
  }

  const double ahead_ns = slotter_.AheadNs(sample.time_ns);
  if (ahead_ns > 0) {
    const double intervals = slotter_.rules().hold ? kLongSilenceIntervals : kNearIntervals;
    if (ahead_ns > intervals * slotter_.interval_ns() && ahead_ns > 2 * WaitedNs())
      return Wait(screen(kLive), /*screened=*/true, sink);
    if (run_.last()) EndRun(sink);
    return Believe(screen(kLive), sink);
  }
  const bool in_open_slot = ahead_ns == 0 || clock()->SlotOf(sample.time_ns) >= 1;
  const bool repeat = sample.Repeats(slotter_.newest());
  // A resend runs on through the open slot, and ends with the newest sample.
  const bool resending = in_open_slot && slotter_.hides_samples() && run_.IsFollowedBy(sample, slotter_) &&
                         slotter_.Covers(sample.time_ns);
  if (repeat || resending || (ahead_ns < 0 && in_open_slot && slotter_.HasGathered(sample))) {
    screen(kRepeated);
    sink.counters().duplicates += 1 + (resending && repeat ? run_.Take(run_.samples().size()).size() : 0);
    if (repeat && !run_.ahead()) EndRun(sink);
  } else if (in_open_slot) {
    sink.counters().late += ahead_ns < 0 ? 1 : 0;
    Accept(screen(kLive), sink);
  } else {
    Wait(sample, screened, sink);
  }
}

void TimeGrid::Unqueue(GridSink& sink) {
  if (queue_.empty()) return;
  const size_t queued = queue_.size();
  const std::vector<TimedValue> restamped = queue_.Take(slotter_);
  sink.counters().restamped += restamped.size() - 1;
  sink.counters().duplicates += queued + 1 - restamped.size();
  undo_log_.ReplaceNewest(restamped);
  slotter_.Rewrite(restamped, sink);
}

void TimeGrid::Wait(TimedValue sample, bool screened, GridSink& sink) {
  const bool ahead = slotter_.AheadNs(sample.time_ns) > 0;
  const bool follows = run_.IsFollowedBy(sample, slotter_);
  const bool hidden = slotter_.hides_samples();
  if (!follows) {
    EndRun(sink);
    const uint64_t against_gap = ahead ? 0 : rollback(sink).WitnessesAgainstGap(sample.time_ns);
    run_ = WaitingRun(sample, {ahead, first_ && sample.Repeats(*first_), against_gap}, arrival_ns_);
  } else if (sample.Repeats(*run_.last()) && (ahead || !hidden)) {
    if (!screened) sink.Screen(sample.value, kRepeated);
    ++sink.counters().duplicates;
    return;
  }

  if (!ahead && follows && clock()->SlotOf(run_.last()->time_ns) != clock()->SlotOf(sample.time_ns))
    CompareWithHistory(sink);
  bool repeated = run_.seems_resent() || run_.repeats_first();
  if (hidden && !screened) sample.value = sink.Screen(sample.value, repeated ? kRepeated : kBehind);
  sink.counters().duplicates += run_.Add(sample);
  if (!ahead && !hidden && !run_.IsBelieved(slotter_, arrival_ns_)) {
    const LateFit fit = CompareWithHistory(sink);
    repeated = fit == LateFit::kGone ? repeated : fit == LateFit::kSame;
  }
  if (!hidden && !screened) sink.Screen(sample.value, repeated ? kRepeated : kBehind);
  if (run_.IsBelieved(slotter_, arrival_ns_)) BelieveRun(sink);
}

// The run's latest slot is late, resent, or a witness that the clock was set back.
LateFit TimeGrid::CompareWithHistory(GridSink& sink) {
  using enum WaitingRun::Evidence;
  const std::span<const TimedValue> samples = run_.uncompared();
  if (samples.empty()) return LateFit::kSame;
  const size_t count = samples.size();
  const bool far = -slotter_.AheadNs(samples[0].time_ns) > slotter_.near_ns();
  // A signal that rests agrees with its past whatever the time.
  const bool moved = run_.last_compared() && run_.last_compared()->value != samples.back().value;
  const bool hidden = slotter_.hides_samples();
  const LateFit fit = slotter_.PutLate(samples, run_.last_compared(), sink);
  StreamCounters& counters = sink.counters();
  if (fit == LateFit::kPlaced) {
    run_.NoteCompared(kNone);
    // A backlog may begin and end inside a gathered slot.
    if (hidden) run_.NoteAgreement();
    for (const TimedValue& late : run_.Take(hidden ? run_.samples().size() : count)) {
      undo_log_.LogLate(late);
      ++counters.late;
    }
  } else if (fit == LateFit::kSame) {
    run_.NoteCompared(moved ? kResent : kNone);
    run_.NoteAgreement();
    const bool alone = !far && count == run_.samples().size();
    if (run_.resent() || alone) counters.duplicates += run_.Take(run_.samples().size()).size();
  } else if (far || hidden) {
    run_.NoteCompared(far && (fit != LateFit::kGone || !run_.repeats_first()) ? kNew : kNone);
  } else {
    run_.NoteCompared(kNone);
    Drop(run_.Take(1)[0], counters.duplicates);
  }
  return fit;
}

// The samples that follow do not go on from the run.
void TimeGrid::EndRun(GridSink& sink) {
  if (!run_.ahead()) CompareWithHistory(sink);
  const WaitingRun run = std::exchange(run_, {});
  for (const TimedValue& sample : run.samples()) {
    if (run.seems_resent() || std::abs(slotter_.AheadNs(sample.time_ns)) <= slotter_.near_ns()) {
      ++sink.counters().duplicates;
    } else {
      Drop(sample, sink.counters().stray_times);
    }
  }
}

void TimeGrid::Drop(TimedValue sample, uint64_t& counter) {
  strays_.Add(sample);
  ++counter;
  drops_.NoteDropped();
}

void TimeGrid::BelieveRun(GridSink& sink) {
  const WaitingRun run = std::exchange(run_, {});
  drops_.Clear();
  std::vector<TimedValue> samples(run.samples().begin(), run.samples().end());
  if (!run.ahead()) {
    std::ranges::copy(undo_log_.TakeLate(run.first_ns()), std::back_inserter(samples));
    std::ranges::stable_sort(samples, {}, &TimedValue::time_ns);
  }
  Believe(samples[0], sink);
  for (const TimedValue& witness : std::span(samples).subspan(1)) Place(witness, /*screened=*/true, sink);
}

// The sample's stamp is the sensor's present.
void TimeGrid::Believe(TimedValue sample, GridSink& sink) {
  std::vector<TimedValue> before;
  if (strays_.count() > 0) before = strays_.TakeBefore(sample, slotter_);
  const int64_t first_ns = before.empty() ? sample.time_ns : before[0].time_ns;
  if (Leaps(first_ns)) Leap(first_ns, sink);
  if (!before.empty()) {
    sink.counters().restamped += before.size();
    slotter_.ForgetTies();
    drops_.Clear();
  }
  for (const TimedValue& stray : before) Accept(stray, sink);
  Accept(sample, sink);
}

bool TimeGrid::Leaps(int64_t time_ns) const {
  const double ahead_ns = slotter_.AheadNs(time_ns);
  return ahead_ns <= 0 || ahead_ns > slotter_.near_ns();
}

void TimeGrid::Leap(int64_t time_ns, GridSink& sink) {
  if (slotter_.AheadNs(time_ns) > 0 && rollback(sink).OnPause(time_ns)) return;
  rollback(sink).OnLeap(time_ns, arrival_ns_);
  if (!Leaps(time_ns)) return;

  const double ahead_ns = slotter_.AheadNs(time_ns);
  Guess guess = NewGuess(Guess::Kind::kLeap);
  guess.leap_ns = ahead_ns - slotter_.interval_ns();
  guess.vouched = ahead_ns > 0 && ahead_ns <= 2 * WaitedNs();
  // Outages strike whole fleets, so the daemon's clock is trusted unless most of the history is at stake.
  const History& history = sink.history();
  const double slots = ahead_ns / static_cast<double>(clock()->plan().step_ns);
  if (guess.vouched &&
      slots + static_cast<double>(history.size()) / 2 < static_cast<double>(history.capacity()))
    return;
  undo_log_.NoteGuess(guess, settings_, slotter_, sink);
  if (ahead_ns > 0) return;
  slotter_.Jump(time_ns, sink);
  queue_.NoteGap(0);
  NoteArrival();
}

void TimeGrid::Accept(TimedValue sample, GridSink& sink) {
  const std::optional<Cadence> cadence = slotter_.NoteRate(sample);
  if (cadence) drops_.Clear();
  if (cadence && !rollback(sink).OnRate(sample.time_ns, *cadence)) {
    Guess guess = NewGuess(Guess::Kind::kRate);
    guess.cadence = *cadence;
    undo_log_.NoteGuess(guess, settings_, slotter_, sink);
    slotter_.FollowRate(*cadence, sample.time_ns, sink);
  }

  const double ahead_ns = slotter_.AheadNs(sample.time_ns);
  if (ahead_ns > 0) drops_.NoteNewStamp();
  const bool tie = ahead_ns == 0 && !std::isnan(slotter_.newest().value);
  if (tie) drops_.NoteTie();
  const bool closed_slot = !slotter_.rules().hold && slotter_.SlotOf(sample.time_ns) < 1;
  undo_log_.Log(sample, slotter_);
  strays_.NoteOvertaken();
  if (!closed_slot) drops_.NotePlaced();
  if (slotter_.Put(sample, sink)) {
    sink.counters().late += closed_slot ? 1 : 0;
    // A slot may take any number of readings, but the sensor's clock should have moved on.
    const Cadence& usual = slotter_.cadence();
    if (tie && !usual.crowded && (usual.regular || drops_.ties() > kChanceTies)) strays_.Add(sample);
  } else {
    Drop(sample, sink.counters().duplicates);
  }
  if (ahead_ns <= 0) return;

  if (!undo_log_.empty()) {
    const bool live = arrival_ns_ && WaitedNs() >= slotter_.interval_ns() / 2;
    if (live && std::abs(Between(*arrival_ns_, sample.time_ns)) <= kClocksAgreeNs) undo_log_.ConfirmClock();
    rollback(sink).OnSample();
  }
  queue_.NoteGap(ahead_ns);
  NoteArrival();
}

void TimeGrid::NoteArrival() {
  newest_arrival_ns_ = arrival_ns_;
  ++accepted_;
}

void TimeGrid::Finish(GridSink& sink) {
  Settle(sink);
  if (!clock()) return;
  Unqueue(sink);
  while (pending_leap_ns() &&
         (run_.ahead() ? *pending_leap_ns() <= kLongSilenceIntervals * slotter_.interval_ns()
                       : run_.withheld() >= kDroppingSamples)) {
    BelieveRun(sink);
  }
  EndRun(sink);
  while (const std::optional<TimedValue> early = strays_.TakeEarly(INT64_MAX, slotter_)) Accept(*early, sink);
}

std::optional<int64_t> TimeGrid::next_tick_ns() const {
  if (state() == State::kOpeningOnGrid) return 0;
  if (!newest_arrival_ns_) return std::nullopt;
  if (!queue_.empty()) return Shifted(*newest_arrival_ns_, ArrivalQueue::PatienceNs(slotter_));
  const GridRules& rules = slotter_.rules();
  if (!rules.hold) return std::nullopt;
  if (clock()) return Shifted(*newest_arrival_ns_, slotter_.AheadNs(clock()->TimeOf(2)));
  // No more samples may come to show the cadence.
  const std::optional<Cadence> cadence = CadenceOf(opening_, rules);
  if (!cadence) return std::nullopt;
  return Shifted(*newest_arrival_ns_,
                 rules.step_ns ? static_cast<double>(*rules.step_ns) : 4 * cadence->interval_ns);
}

void TimeGrid::Tick(int64_t now_ns, GridSink& sink) {
  if (const std::optional<int64_t> due_ns = next_tick_ns(); !due_ns || now_ns < *due_ns) return;
  arrival_ns_ = newest_arrival_ns_;
  Settle(sink);
  Unqueue(sink);
  if (!slotter_.rules().hold || !newest_arrival_ns_) return;
  // The sensor's clock may be set differently from ours, but it runs as fast.
  const int64_t sensor_now_ns = Shifted(slotter_.newest().time_ns, Between(*newest_arrival_ns_, now_ns));
  const int64_t passed = std::min(clock()->SlotOf(sensor_now_ns) - 1, kLongestGap);
  if (passed > 0) slotter_.CloseSlots(passed, sink);
}

std::optional<int64_t> TimeGrid::step_ns() const {
  return slotter_.rules().step_ns || !clock() ? slotter_.rules().step_ns : clock()->step_ns();
}

std::optional<double> TimeGrid::interval_ns() const {
  return clock() ? std::optional(slotter_.interval_ns()) : std::nullopt;
}

std::optional<double> TimeGrid::pending_leap_ns() const {
  return run_.samples().empty() ? std::nullopt : std::optional(slotter_.AheadNs(run_.samples()[0].time_ns));
}

void TimeGrid::Transfer(Archive& archive) {
  // The slotter's fields share this message.
  slotter_.Transfer(archive);
  archive(1, opening_)(6, run_)(7, newest_arrival_ns_)(10, undo_log_)(11, queue_)(12, strays_)(13, first_)(
      14, drops_);
  const bool waiting = run_.last() || !queue_.empty() || strays_.count() > 0;
  archive.Require(clock() || !waiting, "samples wait for the wrong thing");
}

}  // namespace takens
