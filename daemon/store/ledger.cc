#include "store/ledger.h"

#include <algorithm>
#include <utility>

namespace takens {
namespace {

constexpr double kAllowanceBytesPerSecond = 1024;
constexpr size_t kNewCheckpointBytes = size_t{16} << 10;
constexpr uint64_t kMaxUnsavedSamples = 65536;
constexpr size_t kLeastJournalLimitBytes = size_t{4} << 20;
constexpr size_t kQuickJournalBytes = size_t{64} << 20;  // About a second to replay.
constexpr size_t kCheckpointsPerJournalLimit = 8;

}  // namespace

size_t Ledger::Account::ExpectedBytes() const {
  return kNewCheckpointBytes +
         std::max<size_t>(checkpoint_bytes, 16 * std::min(unsaved_samples, kMaxUnsavedSamples));
}

bool Ledger::Account::HasAllowance(Clock::time_point now) {
  const std::chrono::duration<double> elapsed = now - std::exchange(allowance_time, now);
  allowance_bytes = std::min(kBurstBytes, allowance_bytes + elapsed.count() * kAllowanceBytesPerSecond);
  return allowance_bytes > 0;
}

Ledger::Account* Ledger::Find(std::string_view stream) {
  const auto found = accounts_.find(stream);
  return found == accounts_.end() ? nullptr : &found->second;
}

bool Ledger::NoteInput(const Input& input) {
  last_position_ = std::max(last_position_, input.position);
  auto found = accounts_.find(input.stream);
  if (found == accounts_.end()) {
    if (!input.starts_stream()) return false;
    found = accounts_.emplace(input.stream, Account{.born = input.position}).first;
  }
  Account& account = found->second;
  if (input.position <= account.saved) return false;

  if (input.kind == InputKind::kDrop) {
    if (account.saved > 0) NoteObsolete(input.stream);
    checkpoint_bytes_ -= account.checkpoint_bytes;
    accounts_.erase(found);
    return true;
  }
  if (!account.lags()) account.first_unsaved = input.position;
  account.last = input.position;
  account.unsaved_samples += input.samples.values.size();
  // What a stream was told to forget should not linger in its checkpoint.
  account.changed |= input.samples.reset && account.saved > 0;
  return true;
}

void Ledger::NotePage(uint64_t position, size_t bytes) {
  pages_.push_back({position, bytes});
  journal_bytes_ += bytes;
}

void Ledger::NoteChange(std::string_view stream) {
  if (Account* account = Find(stream)) account->changed = true;
}

void Ledger::NoteJournalLost() {
  for (auto& [stream, account] : accounts_) {
    if (account.lags()) account.unsaved_samples += kMaxUnsavedSamples;
  }
}

void Ledger::NoteRestored(std::string_view stream, uint64_t position, size_t bytes) {
  accounts_.emplace(stream, Account{.saved = position, .checkpoint_bytes = bytes});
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
  const uint64_t overdue_before = OverdueBefore();
  std::vector<decltype(accounts_)::pointer> due;
  size_t bytes = 0;
  deferred_ = false;
  for (auto& entry : accounts_) {
    Account& account = entry.second;
    const bool lags_far = account.lags() && (everything || account.first_unsaved < overdue_before ||
                                             account.unsaved_samples >= kMaxUnsavedSamples);
    if (account.requested) {
      bytes += account.ExpectedBytes();
    } else if (lags_far || (account.changed && (everything || account.HasAllowance(now)))) {
      due.push_back(&entry);
    } else {
      deferred_ |= account.changed;
    }
  }

  // The stream that was saved longest ago goes first, so none starves. At the end only models can be lost.
  std::ranges::sort(due, {}, [&](const auto* entry) {
    return std::pair(everything && !entry->second.changed, entry->second.baseline());
  });
  std::vector<std::string> streams;
  for (auto* entry : due) {
    if (bytes >= budget_bytes) break;
    Account& account = entry->second;
    bytes += account.ExpectedBytes();
    account.requested = true;
    account.changed = false;
    streams.push_back(entry->first);
  }
  deferred_ |= streams.size() < due.size();
  return streams;
}

bool Ledger::IsCurrent(std::string_view stream, uint64_t position) const {
  const auto found = accounts_.find(stream);
  return found != accounts_.end() && position >= found->second.baseline();
}

void Ledger::NoteSaved(std::string_view stream, uint64_t position, size_t bytes) {
  Account& account = *Find(stream);
  checkpoint_bytes_ += bytes - account.checkpoint_bytes;
  account.checkpoint_bytes = bytes;
  account.allowance_bytes = std::max(account.allowance_bytes - static_cast<double>(bytes), -kBurstBytes / 16);
  account.saved = position;
  account.first_unsaved = std::max(account.first_unsaved, position + 1);
  account.unsaved_samples = 0;
  account.requested = false;
}

void Ledger::NoteNotSaved(std::string_view stream) {
  if (Account* account = Find(stream)) {
    account->requested = false;
    account->changed = deferred_ = true;
  }
}

uint64_t Ledger::FirstNeededPage() const {
  uint64_t needed = last_position_ + 1;
  for (const auto& [stream, account] : accounts_) {
    if (account.lags()) needed = std::min(needed, account.first_unsaved);
  }
  if (needed > last_position_) return needed;
  const auto after = std::ranges::upper_bound(pages_, needed, {}, &Page::position);
  return after == pages_.begin() ? needed : std::prev(after)->position;
}

void Ledger::NoteTrimmed(uint64_t first_kept) {
  for (; !pages_.empty() && pages_.front().position < first_kept; pages_.pop_front()) {
    journal_bytes_ -= pages_.front().bytes;
  }
}

}  // namespace takens
