#include "kafka/checkpoint_ledger.h"

#include <algorithm>
#include <utility>

#include "kafka/position.h"

namespace takens {
namespace {

constexpr uint64_t kMostUnsavedSamples = 65536;
constexpr size_t kEarlyBytesPerPlan = 2 << 20;

}  // namespace

size_t CheckpointLedger::Account::ExpectedBytes() const {
  constexpr size_t kLeastBytes = 4096;
  return std::max({checkpoint_bytes, static_cast<size_t>(unsaved_samples * sizeof(double)), kLeastBytes});
}

CheckpointLedger::Novelty CheckpointLedger::Judge(int partition, const Input& input) const {
  const std::scoped_lock lock(mutex_);
  const auto found = accounts_.find(input.stream);
  if (found == accounts_.end()) return Novelty::kNewStream;
  if (found->second.partition != partition) return Novelty::kOtherPartition;
  return input.position > found->second.last ? Novelty::kNewInput : Novelty::kAlreadyApplied;
}

void CheckpointLedger::NoteInput(int partition, const Input& input, Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const auto found = accounts_.find(input.stream);
  const bool is_new = found == accounts_.end();
  if (is_new && !input.starts_stream()) return;
  Account& account = is_new ? Open(partition, input.stream, now) : found->second;
  if (is_new) account.born = input.position;
  if (!account.lags()) {
    account.first_unsaved = input.position;
    account.due_at = NextTurn(input.stream, now);
  }
  account.last = input.position;
  account.unsaved_samples += input.samples.values.size();
  account.active = true;
  account.changed |= is_new || input.samples.reset;
}

bool CheckpointLedger::NoteRestored(int partition, const StateImage::Checkpoint& checkpoint,
                                    Clock::time_point now) {
  const std::scoped_lock lock(mutex_);
  const Snapshot& snapshot = checkpoint.snapshot;
  if (accounts_.contains(snapshot.stream)) return false;
  Account& account = Open(partition, snapshot.stream, now);
  account.head = checkpoint.head;
  account.last = snapshot.position;
  account.checkpoint_bytes = snapshot.series.size() + snapshot.models.size();
  account.active = true;
  return true;
}

CheckpointLedger::Account& CheckpointLedger::Open(int partition, std::string_view stream,
                                                  Clock::time_point now) {
  Accounts::value_type& entry =
      *accounts_.emplace(stream, Account{.partition = partition, .allowance_at = now}).first;
  books_[partition].accounts.insert(&entry);
  return entry.second;
}

CheckpointLedger::Clock::time_point CheckpointLedger::NextTurn(std::string_view stream,
                                                               Clock::time_point now) const {
  const Clock::duration phase(NameHash()(stream) % interval_.count());
  return now + interval_ - (now.time_since_epoch() + phase) % interval_;
}

// It regains one checkpoint's worth in each interval.
bool CheckpointLedger::HasAllowance(Account& account, Clock::time_point now) const {
  const double intervals =
      std::chrono::duration<double>(now - std::exchange(account.allowance_at, now)) / interval_;
  account.allowance_bytes =
      std::min(account.allowance_bytes + intervals * account.ExpectedBytes(), kBurstBytes);
  return account.allowance_bytes > 0;
}

CheckpointLedger::Plan CheckpointLedger::MakePlan(int partition, Clock::time_point now, bool everything) {
  Plan plan;
  size_t early_bytes = 0;
  const std::scoped_lock lock(mutex_);
  for (Accounts::value_type* entry : books_[partition].accounts) {
    auto& [stream, account] = *entry;
    bool due = everything ? account.lags() || account.changed
                          : account.lags() &&
                                (now >= account.due_at || account.unsaved_samples >= kMostUnsavedSamples);
    if (!due && account.changed && early_bytes < kEarlyBytesPerPlan && HasAllowance(account, now)) {
      early_bytes += account.ExpectedBytes();
      due = true;
    }
    if (std::exchange(account.active, false) || due) plan.active.push_back(stream);
    if (!due) continue;
    plan.due.push_back(stream);
    account.changed = false;
    account.unsaved_samples = 0;
    account.planned_ticks = account.head.later_ticks;
  }
  return plan;
}

bool CheckpointLedger::NoteCheckpoint(int partition, Snapshot snapshot, Clock::time_point now) {
  const std::string stream = snapshot.stream;
  StateBatch chunks;
  CheckpointHead head = chunks.PutChunks(std::move(snapshot));

  const std::scoped_lock lock(mutex_);
  const auto found = accounts_.find(stream);
  if (found == accounts_.end()) return false;
  Account& account = found->second;
  if (account.partition != partition || head.position < account.born) return false;
  head.later_ticks = account.head.later_ticks - std::exchange(account.planned_ticks, 0);
  account.checkpoint_bytes = chunks.bytes();
  HasAllowance(account, now);
  account.allowance_bytes = std::max(account.allowance_bytes - chunks.bytes(), -1.0 * chunks.bytes());
  account.first_unsaved = std::max(account.first_unsaved, head.position);
  account.due_at = NextTurn(stream, now);
  account.head_outdated = true;

  StateBatch& batch = books_[partition].batch;
  batch.Append(std::move(chunks));
  batch.DeleteChunks(stream, head.chunks, account.head.chunks);
  account.head = head;
  return true;
}

std::pair<StateBatch, int64_t> CheckpointLedger::TakeBatch(int partition, int64_t next_offset) {
  const std::scoped_lock lock(mutex_);
  Book& book = books_[partition];
  int64_t resume_offset = next_offset;
  for (Accounts::value_type* entry : book.accounts) {
    auto& [stream, account] = *entry;
    if (account.lags()) resume_offset = std::min(resume_offset, OffsetOf(account.first_unsaved));
    if (std::exchange(account.head_outdated, false) && account.head.chunks > 0)
      book.batch.PutHead(stream, account.head);
  }
  return {std::exchange(book.batch, {}), resume_offset};
}

std::vector<std::string> CheckpointLedger::Streams(int partition) const {
  std::vector<std::string> streams;
  const std::scoped_lock lock(mutex_);
  if (const auto book = books_.find(partition); book != books_.end()) {
    for (const Accounts::value_type* entry : book->second.accounts) streams.push_back(entry->first);
  }
  return streams;
}

size_t CheckpointLedger::CountStreams(int partition) const {
  const std::scoped_lock lock(mutex_);
  const auto book = books_.find(partition);
  return book == books_.end() ? 0 : book->second.accounts.size();
}

void CheckpointLedger::Close(int partition) {
  const std::scoped_lock lock(mutex_);
  for (Accounts::value_type* entry : books_[partition].accounts)
    accounts_.erase(accounts_.find(entry->first));
  books_.erase(partition);
}

// The input topic is the journal, so only what the engine makes up itself is news.
uint64_t CheckpointLedger::Record(const Input& input) {
  if (input.position != 0) return input.position;
  const std::scoped_lock lock(mutex_);
  const auto found = accounts_.find(input.stream);
  if (found == accounts_.end()) return 0;
  Account& account = found->second;
  const uint64_t position = account.last;
  if (input.kind == InputKind::kDrop) {
    Book& book = books_[account.partition];
    if (account.head.chunks > 0) book.batch.DeleteCheckpoint(input.stream, account.head);
    book.accounts.erase(&*found);
    accounts_.erase(found);
  } else {
    ++account.head.later_ticks;
    account.head_outdated = account.changed = true;
  }
  return position;
}

void CheckpointLedger::NoteUnrecordedChange(std::string_view stream) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = accounts_.find(stream); found != accounts_.end()) found->second.changed = true;
}

}  // namespace takens
