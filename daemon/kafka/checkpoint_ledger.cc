#include "kafka/checkpoint_ledger.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "kafka/position.h"

namespace takens {

CheckpointLedger::CheckpointLedger(Clock::duration interval)
    : interval_(interval),
      // The burst covers a new stream's first models. After it, early checkpoints at most double the writes.
      allowance_{.burst_bytes = 4 << 20,
                 .checkpoints_per_second = 1 / std::chrono::duration<double>(interval).count(),
                 .most_debt_bytes = INFINITY,
                 .least_bytes = 4 << 10} {}

CheckpointLedger::Verdict CheckpointLedger::Judge(int partition, const Input& input) const {
  const std::scoped_lock lock(mutex_);
  const Account* account = FindOrNull(accounts_, input.stream);
  if (account == nullptr) return Verdict::kNewStream;
  if (account->partition != partition) return Verdict::kOtherPartition;
  return input.position > account->last() ? Verdict::kNewInput : Verdict::kAlreadyApplied;
}

void CheckpointLedger::NoteInput(int partition, const Input& input, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  Account* account = FindOrNull(accounts_, input.stream);
  if (account == nullptr) {
    if (!input.starts_stream()) return;
    account = &Open(partition, input.stream);
    account->NoteChange();
  }
  assert(account->partition != partition || input.position > account->last());
  if (!account->lags()) account->due_at = NextTurn(input.stream, now);
  account->NoteInput(input);
  account->active = true;
}

void CheckpointLedger::NoteSensor(std::string_view stream, std::string_view record) {
  const std::scoped_lock lock(mutex_);
  if (Account* account = FindOrNull(accounts_, stream)) {
    account->head.sensor = record;
    account->head_outdated = true;
  }
}

bool CheckpointLedger::NoteRestored(int partition, const StateImage::Checkpoint& checkpoint) {
  const std::scoped_lock lock(mutex_);
  const Snapshot& snapshot = checkpoint.snapshot;
  if (accounts_.contains(snapshot.stream)) return false;
  Account& account = Open(partition, snapshot.stream);
  account.NoteRestored(snapshot.position, snapshot.series.size() + snapshot.models.size());
  account.head = checkpoint.head;
  return true;
}

CheckpointLedger::Account& CheckpointLedger::Open(int partition, std::string_view stream) {
  auto& entry = *accounts_.emplace(stream, Account{CheckpointAccount(allowance_), partition}).first;
  partitions_[partition].accounts.insert(&entry);
  return entry.second;
}

CheckpointLedger::Clock::time_point CheckpointLedger::NextTurn(std::string_view stream,
                                                               Clock::time_point now) const {
  const Clock::duration phase(NameHash()(stream) % interval_.count());
  return now + interval_ - (now.time_since_epoch() + phase) % interval_;
}

CheckpointLedger::Plan CheckpointLedger::MakePlan(int partition, Clock::time_point now, bool everything) {
  constexpr size_t kEarlyBytesPerPlan = 2 << 20;  // 1 MiB a second, at a plan for each commit.
  Plan plan;
  size_t early_bytes = 0;
  const std::scoped_lock lock(mutex_);
  for (auto* entry : partitions_[partition].accounts) {
    auto& [stream, account] = *entry;
    const Account::Need need = account.Assess(now, /*overdue=*/now >= account.due_at, everything);
    const bool early = need == Account::Need::kEarly && early_bytes < kEarlyBytesPerPlan;
    const bool due = early || need == Account::Need::kDue;
    if (early) early_bytes += account.ExpectedBytes();
    if (std::exchange(account.active, false) || due) plan.active.push_back(stream);
    if (!due) continue;
    plan.due.push_back(stream);
    account.NoteRequested();
    account.planned_ticks = account.head.later_ticks;
  }
  return plan;
}

bool CheckpointLedger::NoteCheckpoint(int partition, Snapshot snapshot, Clock::time_point now) {
  const std::string stream = snapshot.stream;
  StateBatch chunks;
  CheckpointHead head = chunks.PutChunks(std::move(snapshot), chunk_bytes_);

  const std::scoped_lock lock(mutex_);
  Account* account = FindOrNull(accounts_, stream);
  if (account == nullptr || account->partition != partition || head.position < account->baseline())
    return false;
  assert(account->planned_ticks <= account->head.later_ticks);
  head.later_ticks = account->head.later_ticks - std::exchange(account->planned_ticks, 0);
  head.sensor = account->head.sensor;
  account->NoteSaved(head.position, chunks.bytes());
  account->due_at = NextTurn(stream, now);
  account->head_outdated = true;

  StateBatch& batch = partitions_[partition].batch;
  batch.Append(std::move(chunks));
  batch.DeleteChunks(stream, head.chunks, account->head.chunks);
  account->head = head;
  return true;
}

std::pair<StateBatch, int64_t> CheckpointLedger::TakeBatch(int partition, int64_t next_offset) {
  const std::scoped_lock lock(mutex_);
  auto& [accounts, batch] = partitions_[partition];
  int64_t resume_offset = next_offset;
  for (auto* entry : accounts) {
    auto& [stream, account] = *entry;
    if (account.lags()) resume_offset = std::min(resume_offset, OffsetOf(account.first_unsaved()));
    if (std::exchange(account.head_outdated, false) && account.head.chunks > 0)
      batch.PutHead(stream, account.head);
  }
  return {std::exchange(batch, {}), resume_offset};
}

size_t CheckpointLedger::CountStreams(int partition) const {
  const std::scoped_lock lock(mutex_);
  const PartitionState* state = FindOrNull(partitions_, partition);
  return state == nullptr ? 0 : state->accounts.size();
}

std::vector<std::string> CheckpointLedger::Streams(int partition) {
  std::vector<std::string> streams;
  const std::scoped_lock lock(mutex_);
  for (const auto* entry : partitions_[partition].accounts) streams.push_back(entry->first);
  return streams;
}

void CheckpointLedger::Close(int partition) {
  const std::scoped_lock lock(mutex_);
  for (const auto* entry : partitions_[partition].accounts) accounts_.erase(accounts_.find(entry->first));
  partitions_.erase(partition);
}

// The input topic is the journal, so only what the engine makes up itself is news.
uint64_t CheckpointLedger::Record(const Input& input) {
  if (input.position != 0) return input.position;
  const std::scoped_lock lock(mutex_);
  const auto found = accounts_.find(input.stream);
  if (found == accounts_.end()) return 0;
  Account& account = found->second;
  const uint64_t position = account.last();
  if (input.kind == InputKind::kDrop) {
    PartitionState& state = partitions_[account.partition];
    if (account.head.chunks > 0) state.batch.DeleteCheckpoint(input.stream, account.head);
    state.accounts.erase(&*found);
    accounts_.erase(found);
  } else {
    ++account.head.later_ticks;
    account.head_outdated = true;
    account.NoteChange();
  }
  return position;
}

void CheckpointLedger::NoteUnrecordedChange(std::string_view stream) {
  const std::scoped_lock lock(mutex_);
  if (Account* account = FindOrNull(accounts_, stream)) account->NoteChange();
}

}  // namespace takens
