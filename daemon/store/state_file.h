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

// The names of the facts, each of which is one record about the whole state.
inline constexpr std::string_view kCensusFact = "census";
inline constexpr std::string_view kSilenceFact = "silence";
inline constexpr std::string_view kSensorsFact = "sensors";  // Only in a backup, until its first start.

struct Census {
  uint64_t checkpoints = 0;

  void Transfer(Archive& archive) { archive(1, checkpoints); }
};

// The tables of the state database. Failures throw StoreError.
class StateFile {
 public:
  // Refuses, untouched, a file of a newer version or of another program. Writes nothing, even if the file is
  // new.
  explicit StateFile(const std::filesystem::path& path);

  // Reads every page, and returns whether their structure is sound. From here until EndReading, up to
  // `mapped_bytes` of the file are mapped, so a disk that fails raises SIGBUS.
  bool IsSound(size_t mapped_bytes = 0);
  // Of its format; 0 if it is new.
  uint64_t version() const { return version_; }

  // Each stops early if `visit` returns false.
  void ReadCheckpoints(const std::function<bool(const CheckpointRow&)>& visit);
  void ReadJournal(const std::function<bool(uint64_t position, std::string_view page)>& visit);
  void ReadCheckpoint(RecordKey key, const std::function<void(const CheckpointRow&)>& visit);
  // Empty if it is absent or damaged.
  template <class T>
  std::optional<T> ReadFact(std::string_view name) {
    T fact;
    return LoadSealed(ReadSealedFact(name), {name}, fact) ? std::optional(fact) : std::nullopt;
  }
  std::string ReadSealedFact(std::string_view name);
  void EndReading();
  // Opens the write-ahead log now, if another connection has turned it on, and not at the next read.
  void OpenLog();

  // Runs `work`, which may call the methods below, as one transaction.
  void Write(const std::function<void()>& work);
  // The same for a new file that is thrown away on failure. It keeps no log, and returns once all is on the
  // disk.
  void Fill(const std::function<void()>& work);
  void PutJournalPage(uint64_t position, std::string_view page);
  void PutCheckpoint(const CheckpointRow& row);
  // Stands for one that is lost, unless the name has another.
  void PutEmptyCheckpoint(std::string_view stream);
  void DeleteCheckpoint(std::string_view stream);
  // Notes how many checkpoints there are, so that a salvage can tell how many it has not reached.
  uint64_t TakeCensus();
  template <class T>
  void PutFact(std::string_view name, const T& fact) {
    PutSealedFact(name, Seal(Archive::Save(fact), {name}));
  }
  void PutSealedFact(std::string_view name, std::string_view record);
  void DeleteFact(std::string_view name);
  // Deletes the pages that begin outside [first, last].
  void TrimJournal(uint64_t first, uint64_t last);

 private:
  Database database_;
  uint64_t version_ = 0;
  bool has_tables_ = false;
  bool writing_ = false;
};

}  // namespace takens
