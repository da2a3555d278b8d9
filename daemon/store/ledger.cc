#include "store/ledger.h"

#include <algorithm>
#include <cassert>
#include <tuple>

namespace takens {
namespace {

// The burst covers a new stream's training. After it, a stream writes under 90 MB a day, which spares a flash
// card.
constexpr CheckpointAccount::Allowance kAllowance{
    .burst_bytes = 16 << 20, .bytes_per_second = 1024, .most_debt_bytes = 1 << 20, .least_bytes = 16 << 10};

// The journal may grow as large as the checkpoints, so that they at most double the writes, within these.
constexpr size_t kLeastJournalLimitBytes = size_t{4} << 20;
constexpr size_t kQuickJournalBytes = size_t{64} << 20;  // About a second to replay.
constexpr size_t kCheckpointsPerJournalLimit = 8;        // For a fleet whose checkpoints dwarf that.

}  // namespace

bool Ledger::NoteInput(const Input& input) {
  last_position_ = std::max(last_position_, input.position);
  auto found = accounts_.find(input.stream);
  if (found == accounts_.end()) {
    if (!input.starts_stream()) return false;
    found = accounts_.emplace(input.stream, kAllowance).first;
  }
  CheckpointAccount& account = found->second;
  if (input.position <= account.saved()) return false;
  if (input.kind == InputKind::kDrop) {
    if (account.saved() > 0) NoteObsolete(input.stream);
    checkpoint_bytes_ -= account.bytes();
    accounts_.erase(found);
  } else {
    account.NoteInput(input);
  }
  return true;
}

void Ledger::NotePage(uint64_t position, size_t bytes) {
  pages_.push_back({position, bytes});
  journal_bytes_ += bytes;
}

void Ledger::NoteChange(std::string_view stream) {
  if (CheckpointAccount* account = FindOrNull(accounts_, stream)) account->NoteChange();
}

void Ledger::NoteJournalLost() {
  for (auto& [stream, account] : accounts_) account.NoteInputsLost();
}

bool Ledger::HasLostInputs() const {
  return std::ranges::any_of(accounts_, [](const auto& entry) { return entry.second.has_lost_inputs(); });
}

void Ledger::NoteRestored(std::string_view stream, uint64_t position, size_t bytes) {
  accounts_.emplace(stream, kAllowance).first->second.NoteRestored(position, bytes);
  checkpoint_bytes_ += bytes;
  last_position_ = std::max(last_position_, position);
}

uint64_t Ledger::OverdueBefore() const {
  const size_t limit = std::max(std::clamp(checkpoint_bytes_, kLeastJournalLimitBytes, kQuickJournalBytes),
                                checkpoint_bytes_ / kCheckpointsPerJournalLimit);
  if (journal_bytes_ <= limit) return 0;
  size_t remaining = journal_bytes_;
  for (const Page& page : pages_) {
    if (remaining <= limit / 2) return page.position;
    remaining -= page.bytes;
  }
  return last_position_ + 1;
}

std::vector<std::string> Ledger::Request(Clock::time_point now, size_t budget_bytes, bool everything) {
  using Need = CheckpointAccount::Need;
  const uint64_t overdue_before = OverdueBefore();
  std::vector<decltype(accounts_)::pointer> due;
  size_t bytes = 0;
  deferred_ = false;
  for (auto& entry : accounts_) {
    CheckpointAccount& account = entry.second;
    if (account.requested()) {
      bytes += account.ExpectedBytes();
      continue;
    }
    const Need need = account.Assess(now, account.first_unsaved() < overdue_before, everything);
    if (need >= Need::kEarly) due.push_back(&entry);
    deferred_ |= need == Need::kUnaffordable;
  }

  // The stream that was saved longest ago goes first, so none starves. At the end only models can be lost,
  // and what never reached the journal.
  std::ranges::sort(due, {}, [&](const auto* entry) {
    const CheckpointAccount& account = entry->second;
    return std::tuple(!account.has_lost_inputs(), everything && !account.changed(), account.baseline());
  });
  std::vector<std::string> streams;
  for (auto* entry : due) {
    if (bytes >= budget_bytes) break;
    bytes += entry->second.ExpectedBytes();
    entry->second.NoteRequested();
    streams.push_back(entry->first);
  }
  deferred_ |= streams.size() < due.size();
  return streams;
}

bool Ledger::Accept(std::string_view stream, uint64_t position) {
  if (!IsCurrent(stream, position)) return false;
  FindOrNull(accounts_, stream)->NoteRequested();
  return true;
}

bool Ledger::IsCurrent(std::string_view stream, uint64_t position) const {
  const CheckpointAccount* account = FindOrNull(accounts_, stream);
  return account != nullptr && position >= account->baseline();
}

void Ledger::NoteSaved(std::string_view stream, uint64_t position, size_t bytes) {
  CheckpointAccount* account = FindOrNull(accounts_, stream);
  assert(account != nullptr && account->bytes() <= checkpoint_bytes_);
  checkpoint_bytes_ += bytes - account->bytes();
  account->NoteSaved(position, bytes);
}

void Ledger::NoteNotSaved(std::string_view stream) {
  if (CheckpointAccount* account = FindOrNull(accounts_, stream)) {
    account->NoteNotSaved();
    deferred_ = true;
  }
}

uint64_t Ledger::FirstNeededPage() const {
  uint64_t needed = last_position_ + 1;
  for (const auto& [stream, account] : accounts_) {
    if (account.lags()) needed = std::min(needed, account.first_unsaved());
  }
  if (needed > last_position_) return needed;
  const auto after = std::ranges::upper_bound(pages_, needed, {}, &Page::position);
  return after == pages_.begin() ? needed : std::prev(after)->position;
}

void Ledger::NoteTrimmed(uint64_t first_kept) {
  assert(first_kept <= FirstNeededPage());
  for (; !pages_.empty() && pages_.front().position < first_kept; pages_.pop_front()) {
    journal_bytes_ -= pages_.front().bytes;
  }
}

}  // namespace takens
