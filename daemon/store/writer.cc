#include "store/writer.h"

#include "store/error.h"

namespace takens {
namespace {

constexpr size_t kMaxBacklogBytes = size_t{16} << 20;

}  // namespace

bool Writer::Commit(size_t bytes, const std::function<void()>& work) {
  try {
    file_.Write(work);
  } catch (const StoreError& error) {
    ++status_.failed_commits;
    status_.error = error.what();
    return false;
  }
  ++status_.commits;
  status_.bytes_saved += bytes;
  return true;
}

bool Writer::WriteJournal(const InputBuffer& inputs) {
  if (!inputs.empty()) {
    for (size_t i = 0; i < inputs.size(); ++i) ledger_.NoteInput(inputs[i]);
    backlog_bytes_ += backlog_.emplace_back(EncodeJournalPage(inputs)).bytes.size();
  }
  if (backlog_.empty()) return true;

  const bool written = Commit(backlog_bytes_, [this] {
    for (const JournalPage& page : backlog_) file_.PutJournalPage(page.position, page.bytes);
  });
  if (written) {
    for (const JournalPage& page : backlog_) ledger_.NotePage(page.position, page.bytes.size());
  } else if (backlog_bytes_ > kMaxBacklogBytes) {
    ledger_.NoteJournalLost();
  } else {
    return false;
  }
  backlog_.clear();
  backlog_bytes_ = 0;
  return written;
}

bool Writer::WriteSilence(const SilenceClock::Record& silence) {
  return Commit(0, [&] { file_.PutFact(kSilenceFact, silence); });
}

bool Writer::WriteTables() {
  return Commit(0, [] {});
}

bool Writer::WriteCheckpoints(std::vector<Exported> exports) {
  std::vector<Snapshot> snapshots;
  size_t bytes = 0;
  for (auto& [stream, snapshot] : exports) {
    if (!snapshot || !ledger_.IsCurrent(stream, snapshot->position)) {
      ledger_.NoteNotSaved(stream);
      continue;
    }
    snapshot->Seal();
    bytes += snapshot->bytes();
    snapshots.push_back(std::move(*snapshot));
  }

  if (!snapshots.empty() || !ledger_.obsolete().empty()) {
    const bool written = Commit(bytes, [&] {
      for (const std::string& stream : ledger_.obsolete()) file_.DeleteCheckpoint(stream);
      for (const Snapshot& s : snapshots) file_.PutCheckpoint({s.key(), s.series, s.models});
      file_.TakeCensus();
    });
    if (!written) {
      for (const Snapshot& snapshot : snapshots) ledger_.NoteNotSaved(snapshot.stream);
      return false;
    }
    ledger_.NoteObsoleteDeleted();
    for (const Snapshot& snapshot : snapshots)
      ledger_.NoteSaved(snapshot.stream, snapshot.position, snapshot.bytes());
    status_.checkpoints += snapshots.size();
  }

  if (!ledger_.CanTrim()) return true;
  const uint64_t first = ledger_.FirstNeededPage();
  if (!Commit(0, [&] { file_.TrimJournal(first, ledger_.last_position()); })) return false;
  ledger_.NoteTrimmed(first);
  return true;
}

}  // namespace takens
