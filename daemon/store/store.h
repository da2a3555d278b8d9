#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "engine/engine.h"
#include "store/backup_reader.h"
#include "store/directory_lock.h"
#include "store/options.h"
#include "store/sleeper_shelf.h"
#include "store/writer.h"

namespace takens {

// Keeps an engine's streams in a state directory. The serving path only copies each input to a buffer. A
// thread of the store's own appends the buffer to the journal once an interval, and takes the checkpoints.
//
//   Store store(options, warn);
//   Engine engine(engine_options, settings, sink, &store);
//   store.Restore(engine, ...);
//   ...
//   engine.Stop();
//   store.Close();
class Store : public Recorder {
 public:
  // Gets one line for the log, from any thread.
  using Warn = std::function<void(const std::string&)>;

  // Locks the directory. Throws StoreError.
  Store(StoreOptions options, Warn warn);
  ~Store() override { Close(); }

  // Opens the database, queues its streams on `engine`, which must have had no input, and starts saving.
  // Calls `proceed` after each record; once that returns false, it returns false and never writes. Throws
  // StoreError.
  bool Restore(Engine& engine, const std::function<bool()>& proceed);
  // Writes the rest of the journal, and as many checkpoints as fit in a moment. The engine must have halted.
  // Calls `on_safe` as soon as an exit would lose no sample. Returns why it could not save, or nothing.
  std::string Close(const std::function<void()>& on_safe = [] {});
  // Has all that was recorded by now written, as far as the disk allows, and begins to read it back. Throws
  // StoreError.
  std::unique_ptr<BackupReader> BeginBackup();
  StoreStatus status() const;

  uint64_t Record(const Input& input) override;
  void NoteUnrecordedChange(std::string_view stream) override;
  void WaitForRoom() override;
  Shelf* shelf() override { return &shelf_; }

 private:
  using Clock = std::chrono::steady_clock;

  void HandOverSensors(Damage& damage);
  void RunThread();
  // Each returns whether it went well.
  bool SaveRound(bool flush);
  bool SaveJournal();
  bool SaveSleepers();
  bool SaveSilence();
  bool SaveCheckpoints(const std::vector<std::string>& streams);
  void ShareStatus();
  void ShowLogToShelf();
  void NoteShelved(bool urgent);
  std::filesystem::path path() const { return options_.directory / "state.db"; }
  void MarkDirty();  // Needs the lock.

  const StoreOptions options_;
  const Warn warn_;
  DirectoryLock lock_;
  Engine* engine_ = nullptr;

  // The saving thread's.
  std::optional<StateFile> file_;
  Ledger ledger_;
  std::optional<Writer> writer_;
  InputBuffer taken_;
  bool shelf_has_log_ = false;
  std::optional<Clock::time_point> silence_due_;  // Only if streams are to be forgotten.

  // After the file, since the last connection to close must be the one that folds the log away.
  SleeperShelf shelf_{path(), std::bind_front(&Store::NoteShelved, this)};

  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable room_;
  InputBuffer inputs_;
  uint64_t last_position_ = 0;
  std::set<std::string, std::less<>> changed_;
  std::vector<Exported> exports_;
  size_t awaited_exports_ = 0;
  std::optional<Clock::time_point> dirty_since_;
  bool urgent_ = false;  // The next round is not to wait for the interval.
  uint64_t flushes_asked_ = 0;
  uint64_t flushes_done_ = 0;
  bool closing_ = false;
  StoreStatus status_;
  Damage damage_;

  std::thread thread_;
};

}  // namespace takens
