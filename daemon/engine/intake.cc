#include "engine/intake.h"

namespace takens {

Admission Intake::Submit(const Input& input) {
  const std::lock_guard lock(mutex_);
  const Admission admission = Admit(Order::Kind::kInput, input);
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
  Admit(Order::Kind::kReplay, input);
}

Admission Intake::Admit(Order::Kind kind, const Input& input) {
  if (const Admission form = CheckForm(input); form != Admission::kAccepted) return form;
  const auto now = Directory::Clock::now();
  std::shared_ptr<Resident> resident = directory_.Find(input.stream);
  if (!resident) {
    if (!input.starts_stream()) return Admission::kAccepted;
    if (kind == Order::Kind::kInput && !MakeRoom(now)) return Admission::kTooManyStreams;
    resident = directory_.Add(input.stream);
  }
  if (input.position != 0 && input.position <= resident->queued_position) return Admission::kAccepted;
  directory_.NoteHeard(*resident, input.samples, now);
  Pass(kind, std::move(resident), input);
  return Admission::kAccepted;
}

bool Intake::MakeRoom(Directory::Clock::time_point now) {
  while (directory_.size() >= max_streams_) {
    const std::shared_ptr<Resident> idle = directory_.FindIdle(now);
    if (!idle) return false;
    ++counters_.evicted_streams;
    // The reset ends its open events.
    Pass(Order::Kind::kInput, idle,
         {.kind = InputKind::kDrop, .stream = idle->name, .samples = {.reset = true}});
  }
  return true;
}

void Intake::Pass(Order::Kind kind, std::shared_ptr<Resident> resident, Input input) {
  if (kind == Order::Kind::kInput && context_.recorder) input.position = context_.recorder->Record(input);
  resident->queued_position = input.position;
  if (input.kind == InputKind::kDrop) directory_.Remove(*resident);
  input.stream = {};  // The resident has it.
  Queue({kind, std::move(resident)}, input);
}

void Intake::Queue(Order order, const Input& input) {
  ++order.resident->queued_orders;
  Strand& strand = shards_[order.resident->shard].strand();
  strand.Push(std::move(order), input);
}

void Intake::Import(Snapshot snapshot) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Resident> resident = directory_.Find(snapshot.stream);
  if (!resident) resident = directory_.Add(snapshot.stream);
  resident->queued_position = snapshot.position;
  Queue({Order::Kind::kImport, std::move(resident), std::make_unique<Snapshot>(std::move(snapshot))});
}

void Intake::Configure(std::string_view stream) {
  const std::lock_guard lock(mutex_);
  if (auto resident = directory_.Find(stream)) Queue({Order::Kind::kConfigure, std::move(resident)});
}

void Intake::ConfigureAll() {
  const std::lock_guard lock(mutex_);
  directory_.ForEach([&](const auto& resident) { Queue({Order::Kind::kConfigure, resident}); });
}

// A tick queues behind the samples that have arrived, so a backlog is never taken for silence.
void Intake::Tick(int64_t now_ns) {
  if (now_ns < context_.next_tick_ns) return;
  const std::lock_guard lock(mutex_);
  context_.next_tick_ns = kNeverNs;
  directory_.ForEach([&](const auto& resident) {
    const int64_t due_ns = resident->next_tick_ns;
    if (due_ns > now_ns) return context_.AskForTick(due_ns);
    // The shard sets the next time when it has applied this tick.
    resident->next_tick_ns = kNeverNs;
    Pass(Order::Kind::kInput, resident,
         {.kind = InputKind::kTick, .stream = resident->name, .samples = {.arrival_ns = now_ns}});
  });
}

std::shared_ptr<Resident> Intake::Find(std::string_view stream) const {
  const std::lock_guard lock(mutex_);
  return directory_.Find(stream);
}

std::vector<std::shared_ptr<Resident>> Intake::All() const {
  std::vector<std::shared_ptr<Resident>> all;
  const std::lock_guard lock(mutex_);
  all.reserve(directory_.size());
  directory_.ForEach([&](const auto& resident) { all.push_back(resident); });
  return all;
}

Milestone Intake::Mark(std::span<const std::string> streams) const {
  Milestone milestone;
  const std::lock_guard lock(mutex_);
  for (const std::string& stream : streams) {
    if (auto resident = directory_.Find(stream)) milestone.Add(std::move(resident));
  }
  return milestone;
}

void Intake::AddCounts(EngineCounters& counters) const {
  const std::lock_guard lock(mutex_);
  counters.streams += directory_.size();
  counters.samples += counters_.samples;
  counters.malformed_inputs += counters_.malformed_inputs;
  counters.over_limit_inputs += counters_.over_limit_inputs;
  counters.refused_samples += counters_.refused_samples;
  counters.evicted_streams += counters_.evicted_streams;
}

}  // namespace takens
