#include "engine/residency.h"

#include <algorithm>

#include "engine/sweep.h"

namespace takens {
namespace {

// A sweep holds input up, so a large fleet has fewer: together they take about a thousandth of the time.
constexpr EngineClock::Duration kLeastSweepInterval = std::chrono::milliseconds(500);
constexpr EngineClock::Duration kSweepIntervalPerStream = std::chrono::microseconds(100);
// In a flood a sweep comes each time that so much of the list is new, which bounds its cost for each name.
constexpr size_t kPartsPerFlood = 16;
constexpr size_t kLeastFlood = 256;
// A day and a half at 1 Hz. Streams that grow beyond it, and then do not fit, take turns from the disk.
constexpr size_t kMostStepsReservedAhead = size_t{1} << 17;
// Time for idle streams to fall asleep, for a flood to be read, and for the heap to give back what they held.
constexpr std::chrono::seconds kWaitBeforeShedding{30};
constexpr std::chrono::minutes kShortageShownFor{10};  // Outlasts an alert rule's wait.
constexpr size_t kSavedStepBytes = sizeof(double) + sizeof(Slot);

}  // namespace

Residency::Residency(const EngineOptions& options, ShardContext& context, Directory& directory,
                     Actions actions)
    : context_(context),
      directory_(directory),
      actions_(std::move(actions)),
      capacity_(options, context.shelf != nullptr ? context.shelf->capacity_bytes() : 0),
      silence_(options.forget_after_ns) {}

Admission Residency::Admit(std::string_view name, bool live, Entry& entry) {
  const StreamSettings settings = context_.SettingsFor(name);
  if (live) {
    const Admission admission = MakeRoom(FootprintOf(settings));
    if (admission == Admission::kNoMemory) NoteShortage();
    if (admission != Admission::kAccepted) return admission;
    ++new_names_;
  }
  if (!entry) entry = directory_.Add(name);
  entry->restored = !live;
  ReadSettings(*entry, settings);
  Move(*entry, Residence::kAwake);
  return Admission::kAccepted;
}

Admission Residency::MakeRoom(const Footprint& footprint) {
  // Past a limit, as after it was lowered by mistake, one name must not cost many saved streams.
  const bool keep_saved = capacity_.overbooked();
  while (true) {
    const Admission room = capacity_.RoomFor(footprint);
    if (room == Admission::kAccepted || !capacity_.CouldMakeRoomFor(footprint)) return room;
    const Entry idle = directory_.FindIdle(context_.clock.Now(), keep_saved);
    if (!idle) return room;
    if (!idle->may_sleep) {
      ++evicted_streams_;
      // A name that was used once leaves nothing behind.
      Delete(idle, idle->sequence > 1 ? InputKind::kForget : InputKind::kDrop,
             "it was idle and had not warmed up, so it gave way to a new one");
    } else if (!Sleep(idle)) {
      return room;
    }
  }
}

void Residency::NoteInput(StreamEntry& entry, const Input& input, bool live, EngineClock::TimePoint now) {
  directory_.NoteHeard(entry, input.samples, now);
  if (input.kind != InputKind::kTick) {
    entry.heard_ns.store(silence_.now_ns(), std::memory_order_relaxed);
    entry.heard_live |= live;
  }
  if (input.kind == InputKind::kDrop) {
    capacity_.Discount(entry);
    directory_.Remove(entry);
  } else if (input.kind == InputKind::kForget) {
    entry.times_slept = 0;
    Move(entry, Residence::kForgotten);
  } else if (entry.residence == Residence::kAsleep) {
    Move(entry, Residence::kAwake);
    // While the journal is replayed nothing can be written, so sleep would free nothing.
    if (live) SleepUntilRestFit(&entry);
  }
}

bool Residency::NoteImport(StreamEntry& entry, const SnapshotNotes& notes, size_t series_bytes) {
  entry.last_heard = context_.clock.Now();
  // Only a store with a shelf keeps the clock too. From Kafka, the time is on another worker's.
  const bool same_clock = context_.shelf != nullptr;
  entry.heard_ns = same_clock ? std::clamp<int64_t>(notes.heard_ns, 0, silence_.now_ns()) : silence_.now_ns();
  entry.history_steps = series_bytes / kSavedStepBytes;  // Near enough, until its shard has loaded it.
  Move(entry, notes.forgotten_sequence ? Residence::kForgotten : Residence::kAwake);
  if (notes.forgotten_sequence || !entry.may_sleep || !(notes.asleep || capacity_.overfull())) return false;
  if (!notes.asleep) NoteShortage();
  Move(entry, Residence::kAsleep);
  return true;
}

bool Residency::NoteSettings(StreamEntry& entry) {
  ReadSettings(entry, context_.SettingsFor(entry.name));
  const bool wakes = entry.residence == Residence::kAsleep && !entry.may_sleep;
  Move(entry, wakes ? Residence::kAwake : entry.residence);
  return wakes;
}

void Residency::Tend(const MemoryState& memory) {
  capacity_.SetMemory(memory);
  const EngineClock::TimePoint now = context_.clock.Now();
  if (!capacity_.near_memory_limit()) next_shedding_.reset();
  if (now >= next_sweep_) RunSweep(now);
}

void Residency::KeepUpWithNames() {
  if (new_names_ >= std::max(kLeastFlood, directory_.size() / kPartsPerFlood) && capacity_.too_many_dormant())
    RunSweep(context_.clock.Now());
}

void Residency::RunSweep(EngineClock::TimePoint now) {
  next_sweep_ = now + std::max(kLeastSweepInterval, kSweepIntervalPerStream * std::ssize(directory_));

  const Sweep sweep = SweepStreams(directory_, capacity_, silence_, now, std::exchange(new_names_, 0));
  forgotten_streams_ += sweep.to_forget.size();
  for (const Entry& entry : sweep.to_forget)
    Delete(entry, InputKind::kForget, "it has been silent for --forget-after, so it is deleted");
  for (const Entry& entry : sweep.to_sleep) Sleep(entry);
  for (const Entry& entry : sweep.to_displace) {
    if (!capacity_.too_many_dormant()) break;
    const bool asleep = entry->residence == Residence::kAsleep;
    evicted_streams_ += asleep ? 1 : 0;
    Delete(entry, InputKind::kDrop, asleep ? "too many streams sleep, so it gave way to a new one" : "");
  }
  SleepUntilRestFit(nullptr);
  if (capacity_.near_memory_limit()) ShedAsLastResort(now);
}

// Shedding costs the protection against a mistaken setting, which sleep keeps.
void Residency::ShedAsLastResort(EngineClock::TimePoint now) {
  if (next_shedding_ && now < *next_shedding_) return;
  const bool waited = std::exchange(next_shedding_, now + kWaitBeforeShedding).has_value();
  if (!waited) return;
  directory_.ForEach([&](const Entry& entry) {
    if (entry->residence == Residence::kAwake) actions_.order(entry, Command::Kind::kShed);
  });
}

void Residency::SleepUntilRestFit(const StreamEntry* except) {
  while (capacity_.overfull()) {
    NoteShortage();
    const Entry quietest = directory_.FindQuietest(except);
    if (!quietest || !Sleep(quietest)) return;
  }
}

void Residency::Move(StreamEntry& entry, Residence residence) {
  directory_.Move(entry, residence);
  capacity_.Count(entry);
}

void Residency::ReadSettings(StreamEntry& entry, const StreamSettings& settings) const {
  entry.footprint = FootprintOf(settings);
  entry.may_sleep = MaySleep(settings);
}

Footprint Residency::FootprintOf(const StreamSettings& settings) const {
  Footprint footprint(settings);
  if (MaySleep(settings)) footprint.most_steps_ahead = kMostStepsReservedAhead;
  return footprint;
}

bool Residency::Sleep(const Entry& entry) {
  if (context_.shelf->full()) return false;
  ++entry->times_slept;
  Move(*entry, Residence::kAsleep);
  actions_.order(entry, Command::Kind::kSleep);
  return true;
}

void Residency::Delete(const Entry& entry, InputKind how, std::string_view why) {
  if (!why.empty()) context_.sink.OnLoss(entry->name, why);
  deleted_.push_back(entry->name);
  actions_.submit(entry, {.kind = how, .stream = entry->name, .samples = {.reset = true}});
}

void Residency::NoteShortage() { short_of_memory_until_ = context_.clock.Now() + kShortageShownFor; }

void Residency::AddCounts(EngineCounters& counters) const {
  const Usage& usage = capacity_.usage();
  counters.streams = usage.awake + usage.asleep;
  counters.sleeping_streams = usage.asleep;
  counters.evicted_streams = evicted_streams_;
  counters.forgotten_streams = forgotten_streams_;
  counters.memory_bytes = capacity_.memory().used_bytes;
  counters.memory_limit_bytes = capacity_.memory().limit_bytes;
  counters.memory_reserved_bytes = usage.reserved_bytes;
  counters.memory_needed_bytes = capacity_.needed_bytes();
  counters.memory_share_bytes = capacity_.share_bytes();
  counters.short_of_memory = capacity_.near_memory_limit() || capacity_.memory_overbooked() ||
                             context_.clock.Now() < short_of_memory_until_;
}

}  // namespace takens
