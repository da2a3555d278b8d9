#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "store/database.h"

namespace takens {

inline constexpr uint64_t kStateFormatVersion = 1;

// A stream's checkpoint as it is stored: `series` and `models` are sealed.
struct CheckpointRow {
  std::string_view stream;
  uint64_t position = 0;
  std::string_view series;
  std::string_view models;
};

// The tables of the state database. Failures throw StoreError.
class StateFile {
 public:
  // Refuses, untouched, a file of a newer version or of another program. Writes nothing, even if the file is
  // new.
  explicit StateFile(const std::filesystem::path& path);

  // Reads every page, and throws DamagedDatabase if their structure is not sound. From here until EndReading
  // the file is mapped, so a disk that fails raises SIGBUS.
  void CheckStructure();

  // Each stops early if `visit` returns false.
  void ReadCheckpoints(const std::function<bool(const CheckpointRow&)>& visit);
  void ReadJournal(const std::function<bool(uint64_t position, std::string_view page)>& visit);
  void EndReading();

  // Runs `work`, which may call the methods below, as one transaction.
  void Write(const std::function<void()>& work);
  void PutJournalPage(uint64_t position, std::string_view page);
  void PutCheckpoint(const CheckpointRow& row);
  void DeleteCheckpoint(std::string_view stream);
  // Deletes the pages that begin outside [first, last].
  void TrimJournal(uint64_t first, uint64_t last);

 private:
  Database database_;
  bool has_tables_ = false;
  bool writing_ = false;
};

}  // namespace takens
