#include "engine/backlog.h"

#include <cassert>

namespace takens {
namespace {

// These two bound the memory that is kept after a burst.
constexpr size_t kMostSpareBatches = 8;
constexpr size_t kMostKeptCommands = 4096;
constexpr size_t kSparseTurnsPerBusyTurn = 4;  // Leaves busy streams a share, however many are sparse.

bool IsLight(const Command& command) { return command.cost < Backlog::kTurnCost; }

}  // namespace

void Backlog::RunQueue::Push(StreamEntry& entry) {
  entry.queue.next_to_run = nullptr;
  (first ? last->queue.next_to_run : first) = &entry;
  last = &entry;
}

void Backlog::Take(Command::Batch& batch) {
  assert(batch.commands.size() == batch.inputs.size());
  if (batch.commands.empty()) return;
  if (spares_.empty()) spares_.emplace_back();
  batches_.splice(batches_.begin(), spares_, spares_.begin());
  Command::Batch& taken = batches_.front();
  std::swap(taken, batch);
  taken.place = batches_.begin();
  taken.unfinished = taken.commands.size();
  for (Command& command : taken.commands) {
    command.batch = &taken;
    StreamEntry::Queue& queue = command.entry->queue;
    if (!queue.first) (IsLight(command) ? sparse_ : busy_).Push(*command.entry);
    (queue.first ? queue.last->next : queue.first) = &command;
    queue.last = &command;
    ++queue.length;
    queue.sleep_commands += command.kind == Command::Kind::kSleep ? 1 : 0;
  }
}

void Backlog::Resume() {
  for (StreamEntry* entry : std::exchange(postponed_, {})) busy_.Push(*entry);
}

size_t Backlog::RunTurn() {
  assert(!empty());
  const bool sparse = sparse_.first && (!busy_.first || sparse_cost_ < kSparseTurnsPerBusyTurn * kTurnCost);
  const size_t cost = Serve((sparse ? sparse_ : busy_).Pop(), /*light_only=*/sparse);
  sparse_cost_ = sparse ? sparse_cost_ + cost : 0;
  return cost;
}

size_t Backlog::Serve(StreamEntry& entry, bool light_only) {
  StreamEntry::Queue& queue = entry.queue;
  // Never between the slices of an input, which must agree on what follows it.
  if (queue.catching_up == 0 && queue.first->samples_done == 0 && queue.first->batch->opened < late_before_) {
    queue.catching_up = queue.length;
  }

  size_t cost = 0;
  // A stream on its way to sleep keeps its turn. Otherwise all that wait would be loaded before any was
  // freed.
  const auto turn_lasts = [&] { return cost < kTurnCost && (!light_only || IsLight(*queue.first)); };
  while (!halted_ && (turn_lasts() || queue.sleep_commands > 0)) {
    assert(queue.catching_up <= queue.length && (queue.first == queue.last) == (queue.length == 1));
    Command& command = *queue.first;
    const bool replayed = command.kind == Command::Kind::kReplay;
    const size_t newer = std::max<size_t>(queue.catching_up, 1) - 1;
    Input input = command.batch->inputs[&command - command.batch->commands.data()];
    // A stream that is being replayed stays exact unless its replay says otherwise.
    input.samples.followers = replayed ? command.followers : newer;
    const size_t cost_left =
        command.cost - command.samples_done - (newer > 0 || replayed ? kForecastCost - 1 : 0);
    const size_t samples_done = command.samples_done;
    if (input.kind == InputKind::kSamples) CutSlice(command, input.samples);
    apply_(command, input, /*superseded=*/newer > 0);
    if (std::exchange(postponing_, false)) {
      command.samples_done = samples_done;
      postponed_.push_back(&entry);
      return cost + kTurnCost;
    }
    cost += input.samples.partial ? slice_samples_ : cost_left;
    if (input.samples.partial && queue.sleep_commands == 0) break;
    if (input.samples.partial) continue;

    queue.catching_up = newer;
    queue.sleep_commands -= command.kind == Command::Kind::kSleep ? 1 : 0;
    queue.first = command.next;
    const bool more = --queue.length > 0;
    Retire(command);  // With its last command, a dropped stream may be gone.
    if (!more) return cost;
  }
  busy_.Push(entry);
  return cost;
}

void Backlog::CutSlice(Command& command, Samples& samples) const {
  const size_t total = samples.values.size();
  if (total <= slice_samples_) return;
  const size_t first = command.samples_done;
  const size_t count = std::min(slice_samples_, total - first);
  command.samples_done += count;
  samples.values = samples.values.subspan(first, count);
  if (!samples.times_ns.empty()) samples.times_ns = samples.times_ns.subspan(first, count);
  samples.reset &= first == 0;
  samples.followers += total - command.samples_done;
  samples.partial = command.samples_done < total;
}

void Backlog::Retire(Command& command) {
  Command::Batch& batch = *command.batch;
  done_ = {done_.commands + 1, done_.size + command.size, batch.opened};
  command.snapshot.reset();
  if (--batch.unfinished > 0) return;
  batch.commands.clear();
  if (batch.commands.capacity() > kMostKeptCommands) batch.commands.shrink_to_fit();
  batch.inputs.Clear();
  batch.cost = 0;
  spares_.splice(spares_.begin(), batches_, batch.place);
  if (spares_.size() > kMostSpareBatches) spares_.pop_back();
}

}  // namespace takens
