#include "engine/pager.h"

#include <utility>

namespace takens {
namespace {

constexpr const char* kModelsLost = "its saved models cannot be read, so it retrains: ";
constexpr const char* kHistoryLost = "its saved history cannot be read, so it starts afresh: ";
constexpr const char* kDamagedAsleep = "the record was damaged while it slept";
// Outlasts a passing fault. Meanwhile the sensor has no alarms, and its input fills the queue that others
// share.
constexpr std::chrono::minutes kWaitForShelf{1};

RecordKey KeyOf(const StreamEntry& entry) { return {entry.name, entry.position}; }

}  // namespace

void Pager::Load(StreamEntry& entry, const Snapshot& snapshot) {
  ++entry.generation;
  entry.sleeper.reset();
  entry.snapshot_bytes = snapshot.bytes();
  entry.saved = true;
  try {
    LoadSnapshot(snapshot, context_.policy.training, entry);
  } catch (const DamagedState& damage) {
    NoteDamage(entry, std::string(entry.stream ? kModelsLost : kHistoryLost) + damage.what());
  }
}

void Pager::PageOut(StreamEntry& entry, StreamReport report) {
  if (!std::exchange(entry.saved, true)) {
    Snapshot snapshot = *TakeSnapshot(entry, /*asleep=*/true);
    entry.snapshot_bytes = snapshot.bytes();
    context_.shelf->Put(std::move(snapshot));
  }
  ++entry.generation;
  report.asleep = true;
  report.training = false;
  entry.sleeper = std::make_unique<Sleeper>(Sleeper{std::move(report), entry.stream->settings()});
  entry.stream->Reset(entry.sleeper->endings);
  entry.stream.reset();
  entry.first_input.reset();
}

void Pager::PageIn(StreamEntry& entry) {
  const uint64_t sequence = entry.sleeper->report.status.sequence;
  const std::optional<Shelf::Item> item = ReadToWake(entry);
  entry.sleeper.reset();
  if (item) {
    Load(entry, item->snapshot);
    if (item->models_damaged) NoteDamage(entry, std::string(kModelsLost) + kDamagedAsleep);
  } else {
    NoteDamage(entry, std::string(kHistoryLost) + kDamagedAsleep);
  }
  if (!entry.stream && !entry.first_input) entry.forgotten_sequence = sequence;
}

std::optional<Shelf::Item> Pager::ReadToWake(StreamEntry& entry) try {
  return context_.shelf->Read(KeyOf(entry));
} catch (const ShelfUnreadable& error) {
  std::optional<EngineClock::TimePoint>& since = entry.sleeper->unreadable_since;
  if (!since) {
    since = context_.clock.Now();
    context_.sink.OnLoss(entry.name,
                         std::string("its input waits for its saved state to be read: ") + error.what());
  }
  if (context_.clock.Now() - *since < kWaitForShelf) throw;
  return std::nullopt;
}

void Pager::Release(StreamEntry& entry) {
  context_.shelf->Release(KeyOf(entry));
  entry.sleeper.reset();
  entry.saved = false;
}

std::optional<Snapshot> Pager::SnapshotOf(const StreamEntry& entry) const try {
  if (!entry.sleeper) return TakeSnapshot(entry, entry.first_input && entry.first_input->asleep);
  std::optional<Shelf::Item> item = context_.shelf->Read(KeyOf(entry));
  return item ? std::optional(std::move(item->snapshot)) : std::nullopt;
} catch (const ShelfUnreadable&) {
  return std::nullopt;
}

std::optional<Stream> Pager::Peek(const StreamEntry& entry) const try {
  StreamEntry copy(entry.name, entry.shard);
  if (const std::optional<Snapshot> snapshot = SnapshotOf(entry))
    LoadSnapshot(*snapshot, context_.policy.training, copy);
  std::vector<Event> unpublished;
  if (copy.stream) copy.stream->Configure(entry.sleeper->settings, unpublished);
  return std::move(copy.stream);
} catch (const DamagedState&) {
  return std::nullopt;
}

void Pager::NoteUnrecordedChange(StreamEntry& entry) const {
  entry.saved = false;
  if (context_.recorder) context_.recorder->NoteUnrecordedChange(entry.name);
}

void Pager::NoteDamage(StreamEntry& entry, const std::string& loss) {
  counters_.Count(&EngineCounters::damaged_streams);
  context_.sink.OnLoss(entry.name, loss);
  NoteUnrecordedChange(entry);
}

}  // namespace takens
