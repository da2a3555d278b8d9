#include "store/sleeper_shelf.h"

#include "store/error.h"

namespace takens {
namespace {

constexpr size_t kCommitBytes = size_t{4} << 20;        // Enough that the wait for the disk is a small part.
constexpr size_t kMostPendingBytes = 2 * kCommitBytes;  // The next commit fills while one is written.
constexpr size_t kPartsOfDisk = 2;                      // The rest is for live streams, and for others.

}  // namespace

void SleeperShelf::OpenReader() {
  const std::lock_guard lock(reader_mutex_);
  if (!reader_) reader_.emplace(database_);
  reader_->OpenLog();
}

bool SleeperShelf::full() const {
  const std::lock_guard lock(mutex_);
  return !writing_ && pending_bytes_ >= kMostPendingBytes;
}

void SleeperShelf::Put(Snapshot snapshot) {
  std::unique_lock lock(mutex_);
  room_.wait(lock, [this] { return pending_bytes_ < kMostPendingBytes || !writing_; });
  if (const auto found = pending_.find(snapshot.stream); found != pending_.end()) {
    // A dropped stream's shard may lag behind that of its successor.
    if (found->second->position > snapshot.position) return;
    Erase(found);
  }
  pending_bytes_ += snapshot.bytes();
  auto item = std::make_shared<const Snapshot>(std::move(snapshot));
  pending_.emplace(item->stream, item);
  lock.unlock();
  on_put_(urgent());
}

std::optional<Shelf::Item> SleeperShelf::Read(RecordKey key) {
  std::unique_lock lock(mutex_);
  const Pending* found = FindOrNull(pending_, key.name);
  const Pending pending = found != nullptr && (*found)->position == key.position ? *found : nullptr;
  lock.unlock();
  return pending ? Item{*pending} : ReadSaved(key);
}

std::optional<Shelf::Item> SleeperShelf::ReadSaved(RecordKey key) try {
  const std::lock_guard lock(reader_mutex_);
  std::optional<Item> item;
  reader_->ReadCheckpoint(key, [&](const CheckpointRow& row) {
    const std::optional<std::string_view> series = Unseal(row.series, key);
    const std::optional<std::string_view> models = Unseal(row.models, key);
    if (!series) return;
    item = {{std::string(key.name), key.position, std::string(*series), std::string(models.value_or(""))},
            !models};
  });
  return item;
} catch (const FailedRead& error) {
  throw ShelfUnreadable(error.what());
} catch (const DamagedDatabase&) {
  return std::nullopt;
} catch (const StoreError& error) {
  throw ShelfUnreadable(error.what());
}

void SleeperShelf::Release(RecordKey key) {
  const std::lock_guard lock(mutex_);
  const auto found = pending_.find(key.name);
  if (found != pending_.end() && found->second->position == key.position) Erase(found);
}

// By its size, not its free space, so that another program's files never cost a sleeper.
size_t SleeperShelf::capacity_bytes() const {
  std::error_code unknown;
  const uintmax_t disk_bytes = std::filesystem::space(database_.parent_path(), unknown).capacity;
  return disk_bytes > 0 ? disk_bytes / kPartsOfDisk : SIZE_MAX;
}

std::vector<SleeperShelf::Pending> SleeperShelf::Unwritten() const {
  std::vector<Pending> some;
  size_t bytes = 0;
  const std::lock_guard lock(mutex_);
  for (auto next = pending_.begin(); next != pending_.end() && bytes < kCommitBytes; ++next)
    bytes += some.emplace_back(next->second)->bytes();
  return some;
}

void SleeperShelf::NoteWritten(const std::vector<Pending>& written) {
  const std::lock_guard lock(mutex_);
  for (const Pending& item : written) {
    if (const auto found = pending_.find(item->stream); found != pending_.end() && found->second == item)
      Erase(found);
  }
}

void SleeperShelf::SetWriting(bool writing) {
  const std::lock_guard lock(mutex_);
  writing_ = writing;
  room_.notify_all();
}

bool SleeperShelf::empty() const {
  const std::lock_guard lock(mutex_);
  return pending_.empty();
}

bool SleeperShelf::urgent() const {
  const std::lock_guard lock(mutex_);
  return writing_ && pending_bytes_ >= kCommitBytes;
}

void SleeperShelf::Erase(NameMap<Pending>::iterator place) {
  pending_bytes_ -= place->second->bytes();
  pending_.erase(place);
  room_.notify_all();
}

}  // namespace takens
