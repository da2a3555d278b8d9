#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "archive/envelope.h"
#include "store/database.h"

namespace takens {

// A stream's checkpoint as it is stored: `series` and `models` are sealed.
struct CheckpointRow {
  RecordKey key;
  std::string_view series;
  std::string_view models;
};

// The tables of the state database. Failures throw StoreError.
class StateFile {
 public:
  // Refuses, untouched, a file of a newer version or of another program. Writes nothing, even if the file is
  // new.
  explicit StateFile(const std::filesystem::path& path);

  // Reads every page, and returns whether their structure is sound. From here until EndReading
  // the file is mapped, so a disk that fails raises SIGBUS.
  bool IsSound();
  // Of its format; 0 if it is new.
  uint64_t version() const { return version_; }

  // Each stops early if `visit` returns false.
  void ReadCheckpoints(const std::function<bool(const CheckpointRow&)>& visit);
  void ReadJournal(const std::function<bool(uint64_t position, std::string_view page)>& visit);
  void EndReading();

  // Runs `work`, which may call the methods below, as one transaction.
  void Write(const std::function<void()>& work);
  // The same for a new file that is thrown away on failure. It keeps no log, and returns once all is on the
  // disk.
  void Fill(const std::function<void()>& work);
  void PutJournalPage(uint64_t position, std::string_view page);
  void PutCheckpoint(const CheckpointRow& row);
  void DeleteCheckpoint(std::string_view stream);
  // Deletes the pages that begin outside [first, last].
  void TrimJournal(uint64_t first, uint64_t last);

 private:
  Database database_;
  uint64_t version_ = 0;
  bool has_tables_ = false;
  bool writing_ = false;
};

}  // namespace takens
