#pragma once

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "engine/shelf.h"
#include "store/name_map.h"
#include "store/state_file.h"

namespace takens {

// A sleeper is its checkpoint in the state database. This holds each one until the store has written it, and
// reads them back on a connection of its own, so that waking never waits for a commit.
class SleeperShelf final : public Shelf {
 public:
  using Pending = std::shared_ptr<const Snapshot>;

  // `on_put` is told whether so much waits that it should be written at once.
  SleeperShelf(std::filesystem::path database, std::function<void(bool urgent)> on_put)
      : database_(std::move(database)), on_put_(std::move(on_put)) {}

  // Opens the files that reading needs, so that waking takes no descriptor and looks up no path. Call it
  // again once the log exists. Throws StoreError.
  void OpenReader();

  void Put(Snapshot snapshot) override;
  bool full() const override;
  std::optional<Item> Read(RecordKey key) override;
  void Release(RecordKey key) override;
  size_t capacity_bytes() const override;

  // One commit's worth of what waits to be written.
  std::vector<Pending> Unwritten() const;
  void NoteWritten(const std::vector<Pending>& written);
  // Put blocks only while the store is writing, and well.
  void SetWriting(bool writing);
  bool empty() const;
  bool urgent() const;

 private:
  std::optional<Item> ReadSaved(RecordKey key);
  void Erase(NameMap<Pending>::iterator place);  // Needs the lock.

  const std::filesystem::path database_;
  const std::function<void(bool urgent)> on_put_;

  mutable std::mutex mutex_;
  std::condition_variable room_;
  NameMap<Pending> pending_;
  size_t pending_bytes_ = 0;
  bool writing_ = false;

  std::mutex reader_mutex_;
  std::optional<StateFile> reader_;
};

}  // namespace takens
