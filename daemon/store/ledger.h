#pragma once

#include <deque>
#include <string>
#include <vector>

#include "store/checkpoint_account.h"
#include "store/name_map.h"

namespace takens {

// Knows which checkpoints the local store should write, and which of the journal's pages it still needs. A
// stream is overdue when the journal has outgrown the checkpoints, and the stream holds its older half in
// place.
class Ledger {
 public:
  using Clock = CheckpointAccount::Clock;

  // Returns whether its stream needs it: it exists, and its checkpoint does not include it.
  bool NoteInput(const Input& input);
  void NotePage(uint64_t position, size_t bytes);
  void NoteChange(std::string_view stream);
  // Inputs never reached the journal, so only checkpoints can save them.
  void NoteJournalLost();
  bool HasLostInputs() const;
  // The stream's row is to be deleted.
  void NoteObsolete(std::string_view stream) { obsolete_.emplace_back(stream); }
  void NoteRestored(std::string_view stream, uint64_t position, size_t bytes);

  // The most urgent of the checkpoints that are due, up to about `budget_bytes` with those not yet answered.
  // With `everything`, each stream that is not wholly in its checkpoint is due.
  std::vector<std::string> Request(Clock::time_point now, size_t budget_bytes, bool everything);
  // For a snapshot that came unasked, and includes all changes so far. Returns false unless it IsCurrent.
  bool Accept(std::string_view stream, uint64_t position);
  // Each request ends in one of these two.
  void NoteSaved(std::string_view stream, uint64_t position, size_t bytes);
  void NoteNotSaved(std::string_view stream);
  // False for the snapshot of a stream that has since been dropped.
  bool IsCurrent(std::string_view stream, uint64_t position) const;
  // Whether the last Request left a due checkpoint for later.
  bool deferred() const { return deferred_; }

  // Pages that begin before this are no longer needed.
  uint64_t FirstNeededPage() const;
  bool CanTrim() const { return !pages_.empty() && pages_.front().position < FirstNeededPage(); }
  const std::vector<std::string>& obsolete() const { return obsolete_; }
  void NoteObsoleteDeleted() { obsolete_.clear(); }
  void NoteTrimmed(uint64_t first_kept);

  uint64_t last_position() const { return last_position_; }

 private:
  struct Page {
    uint64_t position = 0;
    size_t bytes = 0;
  };

  uint64_t OverdueBefore() const;

  NameMap<CheckpointAccount> accounts_;
  std::deque<Page> pages_;
  std::vector<std::string> obsolete_;
  uint64_t last_position_ = 0;
  size_t journal_bytes_ = 0;
  size_t checkpoint_bytes_ = 0;
  bool deferred_ = false;
};

}  // namespace takens
