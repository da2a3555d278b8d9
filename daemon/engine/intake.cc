#include "engine/intake.h"

namespace takens {

Intake::Intake(const EngineOptions& options, ShardContext& context, std::deque<Shard>& shards)
    : context_(context),
      shards_(shards),
      directory_(shards.size()),
      residency_(options, context, directory_,
                 {.submit = std::bind_front(&Intake::Pass, this, Command::Kind::kInput),
                  .order = [this](const auto& entry, Command::Kind kind) { Queue({kind, entry}); }}) {}

Admission Intake::Submit(const Input& input) {
  const std::lock_guard lock(mutex_);
  const Admission admission = Admit(Command::Kind::kInput, input);
  if (admission == Admission::kAccepted) {
    counters_.samples += input.samples.values.size();
    residency_.KeepUpWithNames();
  } else {
    ++(IsOverLimit(admission) ? counters_.over_limit_inputs : counters_.malformed_inputs);
    counters_.refused_samples += input.samples.values.size();
  }
  return admission;
}

void Intake::Replay(const Input& input) {
  const std::lock_guard lock(mutex_);
  Admit(Command::Kind::kReplay, input);
}

Admission Intake::Admit(Command::Kind kind, const Input& input) {
  if (const Admission form = CheckForm(input); form != Admission::kAccepted) return form;
  std::shared_ptr<StreamEntry> entry = directory_.Find(input.stream);
  if (entry && input.position != 0 && input.position <= entry->queued_position) return Admission::kAccepted;
  if ((!entry || entry->residence == Residence::kForgotten) && input.starts_stream()) {
    const Admission room = residency_.Admit(input.stream, /*live=*/kind == Command::Kind::kInput, entry);
    if (room != Admission::kAccepted) return room;
  }
  if (entry) Pass(kind, entry, input);
  return Admission::kAccepted;
}

void Intake::Pass(Command::Kind kind, const std::shared_ptr<StreamEntry>& entry, Input input) {
  const bool live = kind == Command::Kind::kInput;
  if (live && context_.recorder) input.position = context_.recorder->Record(input);
  entry->queued_position = input.position;
  input.stream = {};  // The entry has it.
  const bool wakes = entry->residence == Residence::kAsleep && !input.samples.reset;
  Queue({.kind = kind, .entry = entry, .wakes = wakes}, input);
  residency_.NoteInput(*entry, input, live, context_.clock.Now());
}

void Intake::Queue(Command command, const Input& input) {
  ++command.entry->queued_commands;
  Strand& strand = shards_[command.entry->shard].strand();
  strand.Push(std::move(command), input);
}

void Intake::Import(Snapshot snapshot) {
  const SnapshotNotes notes = ReadNotes(snapshot);
  const std::lock_guard lock(mutex_);
  std::shared_ptr<StreamEntry> entry = directory_.Find(snapshot.stream);
  residency_.Admit(snapshot.stream, /*live=*/false, entry);
  entry->queued_position = snapshot.position;
  const bool to_sleep = residency_.NoteImport(*entry, notes, snapshot.series.size());
  Queue({Command::Kind::kImport, entry, std::make_unique<Snapshot>(std::move(snapshot))});
  if (to_sleep) Queue({Command::Kind::kSleep, entry});
}

void Intake::Configure(std::string_view stream) {
  const std::lock_guard lock(mutex_);
  if (const auto entry = directory_.Find(stream)) Reconfigure(entry);
}

void Intake::ConfigureAll() {
  const std::lock_guard lock(mutex_);
  directory_.ForEach([&](const auto& entry) { Reconfigure(entry); });
}

void Intake::Reconfigure(const std::shared_ptr<StreamEntry>& entry) {
  if (entry->residence == Residence::kForgotten) return;
  Queue({residency_.NoteSettings(*entry) ? Command::Kind::kWake : Command::Kind::kConfigure, entry});
}

// A tick queues behind the samples that have arrived, so a backlog is never taken for silence.
void Intake::Tick(int64_t now_ns) {
  const std::lock_guard lock(mutex_);
  residency_.silence().Advance(context_.clock.Now(), now_ns);
  if (now_ns < context_.next_tick_ns) return;
  context_.next_tick_ns = kNeverNs;
  directory_.ForEach([&](const auto& entry) {
    const int64_t due_ns = entry->next_tick_ns;
    if (entry->residence == Residence::kForgotten) return;
    if (due_ns > now_ns) return context_.AskForTick(due_ns);
    // The shard sets the next time when it has applied this tick.
    entry->next_tick_ns = kNeverNs;
    Pass(Command::Kind::kInput, entry,
         {.kind = InputKind::kTick, .stream = entry->name, .samples = {.arrival_ns = now_ns}});
  });
}

void Intake::Tend(const MemoryState& memory) {
  const std::lock_guard lock(mutex_);
  residency_.Tend(memory);
}

std::vector<std::string> Intake::TakeDeleted() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> deleted = residency_.TakeDeleted();
  std::erase_if(deleted, std::bind_front(&Intake::IsListed, this));
  return deleted;
}

bool Intake::Has(std::string_view stream) const {
  const std::lock_guard lock(mutex_);
  return IsListed(stream);
}

bool Intake::IsListed(std::string_view stream) const {
  const std::shared_ptr<StreamEntry> entry = directory_.Find(stream);
  return entry && entry->residence != Residence::kForgotten;
}

SilenceClock::Record Intake::silence() {
  const std::lock_guard lock(mutex_);
  return residency_.silence().record();
}

void Intake::ResumeSilence(const SilenceClock::Record& saved) {
  const std::lock_guard lock(mutex_);
  residency_.silence().Resume(saved);
}

std::shared_ptr<StreamEntry> Intake::Find(std::string_view stream) const {
  const std::lock_guard lock(mutex_);
  return directory_.Find(stream);
}

std::vector<std::shared_ptr<StreamEntry>> Intake::All() const {
  std::vector<std::shared_ptr<StreamEntry>> all;
  const std::lock_guard lock(mutex_);
  all.reserve(directory_.size());
  directory_.ForEach([&](const auto& entry) { all.push_back(entry); });
  return all;
}

std::function<bool()> Intake::Barrier(std::span<const std::string> streams) const {
  std::vector<std::pair<std::shared_ptr<const StreamEntry>, uint64_t>> awaited;
  const std::lock_guard lock(mutex_);
  for (const std::string& stream : streams) {
    if (const auto entry = directory_.Find(stream)) awaited.emplace_back(entry, entry->queued_commands);
  }
  return [awaited = std::move(awaited)]() mutable {
    std::erase_if(awaited, [](const auto& mark) { return mark.first->applied_commands >= mark.second; });
    return awaited.empty();
  };
}

EngineCounters Intake::counters() const {
  const std::lock_guard lock(mutex_);
  EngineCounters counters = counters_;
  residency_.AddCounts(counters);
  return counters;
}

}  // namespace takens
