#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/input_buffer.h"
#include "engine/silence_clock.h"
#include "engine/snapshot.h"
#include "store/journal_page.h"
#include "store/ledger.h"
#include "store/state_file.h"
#include "store/status.h"

namespace takens {

// The engine's answer to a request for a checkpoint.
struct Exported {
  std::string stream;
  std::optional<Snapshot> snapshot;
};

// Commits to the state file, and keeps the ledger true to it. A failed commit throws nothing: it shows in
// the status, and what it held is written once the disk allows. Not thread-safe.
class Writer {
 public:
  Writer(StateFile& file, Ledger& ledger) : file_(file), ledger_(ledger) {}

  // Returns whether the journal is now up to date.
  bool WriteJournal(const InputBuffer& inputs);
  // Then deletes what is no longer needed. Returns whether all went well.
  bool WriteCheckpoints(std::vector<Exported> exports);
  bool WriteSilence(const SilenceClock::Record& silence);
  // So that even a state with no stream can be backed up.
  bool WriteTables();
  // Call when a round of both has gone well.
  void ClearError() { status_.error.clear(); }

  const StoreStatus& status() const { return status_; }

 private:
  bool Commit(size_t bytes, const std::function<void()>& work);

  StateFile& file_;
  Ledger& ledger_;
  std::vector<JournalPage> backlog_;  // Not yet written.
  size_t backlog_bytes_ = 0;
  StoreStatus status_;
};

}  // namespace takens
