#include "grid/time_grid.h"

#include <algorithm>
#include <utility>

#include "text/duration.h"

namespace takens {
namespace {

// The longest that is believed with no witness: of a sensor that reports only on change, or at a file's end.
constexpr double kLongSilenceIntervals = 4096;
constexpr double kQueuePace = 0.25;  // Of the usual interval: jitter never brings samples so close.
constexpr double kQueueSlack = 1.1;  // A queue may be this much longer than its gap.
constexpr double kQueueOpeningNs = 50 * kMillisecondNs;  // First samples as close as this may be a queue.
constexpr double kClocksAgreeNs = 10 * kSecondNs;  // Networks and unsynchronised clocks account for so much.
constexpr uint64_t kDroppingSamples = 8;           // More than wait for any leap to be believed.
constexpr uint64_t kStoppedClockSamples = 128;     // More than share a stamp of coarse resolution.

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
    opening_.push_back({sink.Hear(sample.value), sample.time_ns});
    NoteArrival();
    if (ShowsCadence(opening_, slotter_.rules())) Settle(sink);
    return;
  }
  if (!opening_.empty()) Settle(sink);
  Place(sample, /*heard=*/false, sink);
}

void TimeGrid::AddUntimed(double value, GridSink& sink) {
  if (!opening_.empty()) Settle(sink);
  if (clock()) {
    const int64_t next_ns =
        slotter_.gathers() ? Shifted(slotter_.newest().time_ns, slotter_.interval_ns()) : clock()->TimeOf(1);
    return Add({value, next_ns}, sink);
  }
  ++accepted_;
  sink.Close(sink.Hear(value));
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
  for (const TimedValue& sample : samples) Place(sample, /*heard=*/true, sink);
}

void TimeGrid::Place(TimedValue sample, bool heard, GridSink& sink) {
  const auto hear = [&] { return heard ? sample : TimedValue{sink.Hear(sample.value), sample.time_ns}; };
  if (Queues(sample)) {
    queue_.push_back(hear());
    return NoteArrival();
  }
  if (!queue_.empty()) Unqueue(sink);
  while (strays_.has_early()) {
    const std::optional<TimedValue> early = strays_.TakeEarly(sample.time_ns, slotter_);
    if (!early) break;
    ++sink.counters().late;
    Accept(*early, sink);
  }

  const double ahead_ns = slotter_.AheadNs(sample.time_ns);
  if (ahead_ns > 0) {
    const double intervals = slotter_.rules().hold ? kLongSilenceIntervals : kNearIntervals;
    if (ahead_ns > intervals * slotter_.interval_ns() && ahead_ns > 2 * WaitedNs())
      return Wait(hear(), /*heard=*/true, sink);
    if (run_.last()) EndRun(sink);
    return Believe(hear(), sink);
  }
  const bool in_open_slot = ahead_ns == 0 || clock()->SlotOf(sample.time_ns) >= 1;
  const bool repeat = sample.Repeats(slotter_.newest());
  // A resend runs on through the open slot, and ends with the newest sample.
  const bool resending = in_open_slot && slotter_.hides_samples() && run_.IsFollowedBy(sample, slotter_);
  if (repeat || resending || (ahead_ns < 0 && in_open_slot && slotter_.HasGathered(sample))) {
    sink.Overhear(sample.value);
    sink.counters().duplicates += 1 + (resending && repeat ? run_.Take(run_.samples().size()).size() : 0);
    if (repeat && !run_.ahead()) EndRun(sink);
  } else if (in_open_slot) {
    sink.counters().late += ahead_ns < 0 ? 1 : 0;
    Accept(hear(), sink);
  } else {
    Wait(sample, heard, sink);
  }
}

// Samples without times are stamped as they arrive. After an outage, those that were held up come at once.
bool TimeGrid::Queues(TimedValue sample) const {
  const double interval_ns = slotter_.interval_ns();
  if (gap_ns_ < (1 + 2 * kQueuePace) * interval_ns || !slotter_.cadence().regular || slotter_.rules().hold ||
      slotter_.cadence().crowded || run_.last()) {
    return false;
  }
  const TimedValue last = queue_.empty() ? slotter_.newest() : queue_.back();
  const double after_ns = Between(last.time_ns, sample.time_ns);
  const double room = (gap_ns_ + slotter_.AheadNs(sample.time_ns)) / interval_ns;
  return after_ns >= 0 && after_ns < kQueuePace * interval_ns && !(queue_.empty() && sample.Repeats(last)) &&
         static_cast<double>(queue_.size()) < kQueueSlack * room;
}

void TimeGrid::Unqueue(GridSink& sink) {
  std::vector<TimedValue> samples = std::exchange(queue_, {});
  const double room = std::round((std::exchange(gap_ns_, 0) + slotter_.AheadNs(samples.back().time_ns)) /
                                 slotter_.interval_ns());
  samples.insert(samples.begin(), slotter_.newest());
  const auto fitting = static_cast<size_t>(std::clamp(room, 1.0, static_cast<double>(samples.size())));
  sink.counters().duplicates += samples.size() - fitting;
  sink.counters().restamped += fitting - 1;
  const std::span<TimedValue> restamped = std::span(samples).last(fitting);
  StampUpTo(samples.back().time_ns, slotter_.interval_ns(), restamped);
  undo_log_.ReplaceNewest(restamped);
  slotter_.Rewrite(restamped, sink);
}

void TimeGrid::Wait(TimedValue sample, bool heard, GridSink& sink) {
  const bool ahead = slotter_.AheadNs(sample.time_ns) > 0;
  if (!heard) sink.Overhear(sample.value);
  if (!run_.IsFollowedBy(sample, slotter_)) {
    EndRun(sink);
    using enum WaitingRun::Hint;
    const bool returns =
        !ahead && undo_log_.guesses().FindClock(sample.time_ns, slotter_, {}, /*exact=*/true);
    const WaitingRun::Hint hint = returns ? kReturn : first_ && sample.Repeats(*first_) ? kResend : kNone;
    run_ = WaitingRun(sample, ahead, hint, arrival_ns_);
  } else if (sample.Repeats(*run_.last()) && (ahead || !slotter_.hides_samples())) {
    ++sink.counters().duplicates;
    return;
  }

  const bool compares = !ahead && run_.hint() != WaitingRun::Hint::kReturn;
  const bool ends_slot =
      run_.last() && clock()->SlotOf(run_.last()->time_ns) != clock()->SlotOf(sample.time_ns);
  if (compares && ends_slot) CompareWithHistory(sink);
  sink.counters().duplicates += run_.Add(sample);
  if (compares && !slotter_.hides_samples() && !run_.IsBelieved(slotter_, arrival_ns_))
    CompareWithHistory(sink);
  if (run_.IsBelieved(slotter_, arrival_ns_)) BelieveRun(sink);
}

// The run's latest slot is late, resent, or a witness that the clock was set back.
void TimeGrid::CompareWithHistory(GridSink& sink) {
  const std::span<const TimedValue> samples = run_.uncompared();
  if (samples.empty()) return;
  const size_t count = samples.size();
  const bool far = -slotter_.AheadNs(samples[0].time_ns) > slotter_.near_ns();
  const LateFit fit = slotter_.PutLate(samples, run_.last_compared(), sink);
  StreamCounters& counters = sink.counters();
  if (fit == LateFit::kPlaced) {
    run_.NoteCompared(slotter_.hides_samples() ? -1 : 0);
    // A backlog may begin inside a gathered slot.
    for (const TimedValue& late : run_.Take(slotter_.hides_samples() ? run_.samples().size() : count)) {
      undo_log_.LogLate({sink.Hear(late.value), late.time_ns});
      ++counters.late;
    }
  } else if (fit == LateFit::kSame) {
    run_.NoteCompared(-1);
    if (run_.resent()) counters.duplicates += run_.Take(run_.samples().size()).size();
  } else if (far || slotter_.hides_samples()) {
    run_.NoteCompared(far && (fit != LateFit::kGone || run_.hint() != WaitingRun::Hint::kResend) ? 1 : 0);
  } else {
    run_.NoteCompared(0);
    const TimedValue repeated = run_.Take(1)[0];
    Drop({sink.Hear(repeated.value), repeated.time_ns}, counters.duplicates);
  }
}

// The samples that follow do not go on from the run.
void TimeGrid::EndRun(GridSink& sink) {
  if (!run_.ahead() && slotter_.hides_samples() && run_.hint() != WaitingRun::Hint::kReturn)
    CompareWithHistory(sink);
  const WaitingRun run = std::exchange(run_, {});
  StreamCounters& counters = sink.counters();
  for (TimedValue sample : run.samples()) {
    const bool near = std::abs(slotter_.AheadNs(sample.time_ns)) <= slotter_.near_ns();
    if (!run.ahead() && !run.agreed()) sample.value = sink.Hear(sample.value);
    if (run.agreed() || near) {
      ++counters.duplicates;
    } else {
      Drop(sample, counters.stray_times);
    }
  }
}

void TimeGrid::Drop(TimedValue sample, uint64_t& counter) {
  strays_.Add(sample);
  ++counter;
  ++dropped_;
  placed_ = false;
}

void TimeGrid::BelieveRun(GridSink& sink) {
  const WaitingRun run = std::exchange(run_, {});
  const TimedValue first = run.samples()[0];
  dropped_ = 0;
  Believe({run.ahead() ? first.value : sink.Hear(first.value), first.time_ns}, sink);
  for (const TimedValue& witness : run.samples().subspan(1)) Place(witness, run.ahead(), sink);
}

// The sample's stamp is the sensor's present.
void TimeGrid::Believe(TimedValue sample, GridSink& sink) {
  std::vector<TimedValue> before;
  if (strays_.latest() > 0) before = strays_.TakeBefore(sample, slotter_);
  const TimedValue first = before.empty() ? sample : before[0];
  const double ahead_ns = slotter_.AheadNs(first.time_ns);
  if (ahead_ns <= 0 || ahead_ns > slotter_.near_ns()) Leap(first, sink);
  if (!before.empty()) {
    sink.counters().restamped += before.size();
    slotter_.ForgetTies();
    dropped_ = 0;
  }
  for (const TimedValue& stray : before) Accept(stray, sink);
  Accept(sample, sink);
}

// It either refutes an earlier guess, or is a new one.
void TimeGrid::Leap(TimedValue sample, GridSink& sink) {
  const double ahead_ns = slotter_.AheadNs(sample.time_ns);
  const bool vouched = ahead_ns > 0 && ahead_ns <= 2 * WaitedNs();
  const GuessList& guesses = undo_log_.guesses();
  if (ahead_ns > 0 && RollBack(guesses.FindPace(sample.time_ns, undo_log_.rows()), sink)) return;
  if (!vouched && RollBack(guesses.FindClock(sample.time_ns, slotter_, arrival_ns_, /*exact=*/false), sink))
    return;

  // Outages strike whole fleets, so the daemon's clock is trusted unless most of the history is at stake.
  const History& history = sink.history();
  const double slots = ahead_ns / static_cast<double>(clock()->plan().step_ns);
  if (vouched && slots + static_cast<double>(history.size()) / 2 < static_cast<double>(history.capacity()))
    return;
  Guess guess = NewGuess(Guess::Kind::kLeap);
  guess.leap_ns = ahead_ns - slotter_.interval_ns();
  guess.vouched = vouched;
  undo_log_.NoteGuess(guess, settings_, slotter_, sink);
  if (ahead_ns > 0) return;
  slotter_.Jump(sample.time_ns, sink);
  gap_ns_ = 0;
  NoteArrival();
}

void TimeGrid::Accept(TimedValue sample, GridSink& sink) {
  const std::optional<Cadence> cadence = slotter_.NoteRate(sample);
  if (cadence) dropped_ = 0;
  if (cadence &&
      !RollBack(undo_log_.guesses().FindRate(sample.time_ns, cadence->interval_ns, kSameRate), sink)) {
    Guess guess = NewGuess(Guess::Kind::kRate);
    guess.cadence = *cadence;
    undo_log_.NoteGuess(guess, settings_, slotter_, sink);
    slotter_.FollowRate(*cadence, sample.time_ns, sink);
  }

  const double ahead_ns = slotter_.AheadNs(sample.time_ns);
  const bool tie = ahead_ns == 0 && !std::isnan(slotter_.newest().value);
  const bool closed_slot = !slotter_.rules().hold && clock()->SlotOf(sample.time_ns) < 1;
  undo_log_.Log(sample, slotter_);
  if (!closed_slot && std::exchange(placed_, true)) dropped_ = 0;
  if (slotter_.Put(sample, sink)) {
    sink.counters().late += closed_slot ? 1 : 0;
    // A slot may take any number of readings, but a steady sensor's clock should have moved on.
    if (tie && slotter_.cadence().regular && !slotter_.cadence().crowded) strays_.Add(sample);
  } else {
    Drop(sample, sink.counters().duplicates);
  }
  if (ahead_ns <= 0) return;

  if (!undo_log_.empty()) {
    const bool live = arrival_ns_ && WaitedNs() >= slotter_.interval_ns() / 2;
    if (live && std::abs(Between(*arrival_ns_, sample.time_ns)) <= kClocksAgreeNs) undo_log_.ConfirmClock();
    RollBack(undo_log_.guesses().FindResend(slotter_), sink);
  }
  gap_ns_ = ahead_ns;
  NoteArrival();
}

void TimeGrid::NoteArrival() {
  newest_arrival_ns_ = arrival_ns_;
  ++accepted_;
}

bool TimeGrid::RollBack(const std::optional<GuessList::Refutation>& refutation, GridSink& sink) {
  if (!refutation) return false;
  strays_.AddEarly(undo_log_.RollBack(*refutation, slotter_, sink));
  slotter_.RestartRate();
  return true;
}

void TimeGrid::Finish(GridSink& sink) {
  Settle(sink);
  if (!clock()) return;
  if (!queue_.empty()) Unqueue(sink);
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
  if (!queue_.empty()) return Shifted(*newest_arrival_ns_, kQueuePace * slotter_.interval_ns());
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
  if (!queue_.empty()) Unqueue(sink);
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

bool TimeGrid::dropping() const {
  return dropped_ + run_.withheld() >= kDroppingSamples || strays_.latest() >= kStoppedClockSamples;
}

void TimeGrid::Transfer(Archive& archive) {
  // The slotter's fields share this message.
  slotter_.Transfer(archive);
  archive(1, opening_)(6, run_)(7, newest_arrival_ns_)(10, undo_log_)(11, queue_)(12, strays_)(13, first_)(
      14, gap_ns_)(15, dropped_)(16, placed_);
  const bool waiting = run_.last() || !queue_.empty() || strays_.latest() > 0;
  archive.Require((clock() || !waiting) && std::abs(gap_ns_) < 1e20, "samples wait for the wrong thing");
}

}  // namespace takens
