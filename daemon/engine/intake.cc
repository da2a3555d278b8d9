#include "engine/intake.h"

namespace takens {

Admission Intake::Submit(const Input& input) {
  const std::lock_guard lock(mutex_);
  const Admission admission = Admit(Command::Kind::kInput, input);
  if (admission == Admission::kAccepted) {
    counters_.samples += input.samples.values.size();
  } else {
    ++(admission == Admission::kTooManyStreams ? counters_.over_limit_inputs : counters_.malformed_inputs);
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
  const auto now = context_.clock.Now();
  std::shared_ptr<StreamEntry> entry = directory_.Find(input.stream);
  if (!entry) {
    if (!input.starts_stream()) return Admission::kAccepted;
    if (kind == Command::Kind::kInput && !MakeRoom(now)) return Admission::kTooManyStreams;
    entry = directory_.Add(input.stream);
  }
  if (input.position != 0 && input.position <= entry->queued_position) return Admission::kAccepted;
  directory_.NoteHeard(*entry, input.samples, now);
  Pass(kind, std::move(entry), input);
  return Admission::kAccepted;
}

bool Intake::MakeRoom(EngineClock::TimePoint now) {
  while (directory_.size() >= max_streams_) {
    const std::shared_ptr<StreamEntry> idle = directory_.FindIdle(now);
    if (!idle) return false;
    ++counters_.evicted_streams;
    // The reset ends its open events.
    Pass(Command::Kind::kInput, idle,
         {.kind = InputKind::kDrop, .stream = idle->name, .samples = {.reset = true}});
  }
  return true;
}

void Intake::Pass(Command::Kind kind, std::shared_ptr<StreamEntry> entry, Input input) {
  if (kind == Command::Kind::kInput && context_.recorder) input.position = context_.recorder->Record(input);
  entry->queued_position = input.position;
  if (input.kind == InputKind::kDrop) directory_.Remove(*entry);
  input.stream = {};  // The entry has it.
  Queue({kind, std::move(entry)}, input);
}

void Intake::Queue(Command command, const Input& input) {
  ++command.entry->queued_commands;
  Strand& strand = shards_[command.entry->shard].strand();
  strand.Push(std::move(command), input);
}

void Intake::Import(Snapshot snapshot) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<StreamEntry> entry = directory_.Find(snapshot.stream);
  if (!entry) entry = directory_.Add(snapshot.stream);
  entry->queued_position = snapshot.position;
  Queue({Command::Kind::kImport, std::move(entry), std::make_unique<Snapshot>(std::move(snapshot))});
}

void Intake::Configure(std::string_view stream) {
  const std::lock_guard lock(mutex_);
  if (auto entry = directory_.Find(stream)) Queue({Command::Kind::kConfigure, std::move(entry)});
}

void Intake::ConfigureAll() {
  const std::lock_guard lock(mutex_);
  directory_.ForEach([&](const auto& entry) { Queue({Command::Kind::kConfigure, entry}); });
}

// A tick queues behind the samples that have arrived, so a backlog is never taken for silence.
void Intake::Tick(int64_t now_ns) {
  if (now_ns < context_.next_tick_ns) return;
  const std::lock_guard lock(mutex_);
  context_.next_tick_ns = kNeverNs;
  directory_.ForEach([&](const auto& entry) {
    const int64_t due_ns = entry->next_tick_ns;
    if (due_ns > now_ns) return context_.AskForTick(due_ns);
    // The shard sets the next time when it has applied this tick.
    entry->next_tick_ns = kNeverNs;
    Pass(Command::Kind::kInput, entry,
         {.kind = InputKind::kTick, .stream = entry->name, .samples = {.arrival_ns = now_ns}});
  });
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
  counters.streams = directory_.size();
  return counters;
}

}  // namespace takens
