#include "store/store.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <utility>

#include "store/error.h"
#include "store/open.h"
#include "store/restore.h"
#include "text/printable.h"

namespace takens {
namespace {

using std::chrono::milliseconds;

constexpr size_t kEarlyCommitBytes = size_t{2} << 20;
constexpr size_t kFullBufferBytes = size_t{8} << 20;

// Checkpoints are paced, so that they never hold up the journal for long.
constexpr size_t kCheckpointBytesPerMs = size_t{32} << 10;
constexpr size_t kLeastCheckpointBytes = size_t{1} << 20;
constexpr size_t kMostCheckpointBytes = size_t{32} << 20;
constexpr size_t kPartsOfMemoryPerCommit = 32;  // A commit's checkpoints are all in memory together.
constexpr milliseconds kExportWait{100};

// A kill sets the count of each silence back by as much.
constexpr std::chrono::minutes kSilenceInterval{10};

// The journal has every sample. This is for the latest models, before a backup or at the end.
constexpr milliseconds kClosingTime{400};
constexpr size_t kClosingRoundBytes = size_t{4} << 20;

// A restore is faster from a mapped file, but a small limit has no room for that beside the streams.
size_t MappedBytes(size_t memory_bytes) {
  constexpr size_t kLeastMemoryBytes = size_t{1} << 30;
  constexpr size_t kParts = 8;
  return memory_bytes < kLeastMemoryBytes ? 0 : memory_bytes / kParts;
}

}  // namespace

Store::Store(StoreOptions options, Warn warn)
    : options_(std::move(options)), warn_(std::move(warn)), lock_(options_.directory) {}

bool Store::Restore(Engine& engine, const std::function<bool()>& proceed) {
  Damage damage;
  bool finished = false;
  try {
    file_ = OpenStateFile(path(), proceed, warn_, MappedBytes(options_.memory_bytes), &damage);
    if (!file_) return false;
    shelf_.OpenReader();
    finished = QueueSavedState(*file_, engine, ledger_, proceed, warn_, damage);
    file_->EndReading();
    if (finished) HandOverSensors(damage);
  } catch (const std::runtime_error& error) {
    const bool damaged = dynamic_cast<const DamagedDatabase*>(&error) != nullptr;
    const bool newer = dynamic_cast<const NewerState*>(&error) != nullptr;
    throw StoreError(
        Printable(fmt::format("cannot use the saved state {}: {}{}. It is untouched: {}, or to start afresh "
                              "give another --state-dir",
                              path().string(), damaged ? "it is damaged: " : "", error.what(),
                              newer     ? "run the newer Takens"
                              : damaged ? "restore a backup"
                                        : "mend that")));
  }
  if (!finished) return false;
  if (engine.silence().forget_after_ns > 0) silence_due_ = Clock::now();
  shelf_.SetWriting(true);
  const std::lock_guard lock(mutex_);
  writer_.emplace(*file_, ledger_);
  engine_ = &engine;
  last_position_ = ledger_.last_position();
  damage_ = damage;
  MarkDirty();
  thread_ = std::thread([this] { RunThread(); });
  return true;
}

// No input comes before the fact is gone, so a kill in between only has it handed over again.
void Store::HandOverSensors(Damage& damage) {
  const std::string sealed = file_->ReadSealedFact(kSensorsFact);
  if (sealed.empty() || !options_.restore_sensors) return;
  if (const std::optional<std::string_view> sensors = Unseal(sealed, {kSensorsFact})) {
    options_.restore_sensors(*sensors);
  } else {
    ++damage.records;
    warn_("the backup's names of sensors are damaged, so a topic's stream may go to the next name heard");
  }
  file_->Write([this] { file_->DeleteFact(kSensorsFact); });
}

uint64_t Store::Record(const Input& input) {
  const std::lock_guard lock(mutex_);
  Input numbered = input;
  numbered.position = ++last_position_;
  inputs_.Add(numbered);
  MarkDirty();
  if (inputs_.bytes() >= kEarlyCommitBytes && !std::exchange(urgent_, true)) work_.notify_one();
  return numbered.position;
}

void Store::NoteUnrecordedChange(std::string_view stream) {
  const std::lock_guard lock(mutex_);
  if (!changed_.contains(stream)) changed_.emplace(stream);
  MarkDirty();
}

void Store::WaitForRoom() {
  std::unique_lock lock(mutex_);
  room_.wait(lock, [this] { return inputs_.bytes() < kFullBufferBytes || closing_; });
}

void Store::NoteShelved(bool urgent) {
  const std::lock_guard lock(mutex_);
  MarkDirty();
  if (urgent && !std::exchange(urgent_, true)) work_.notify_one();
}

std::unique_ptr<BackupReader> Store::BeginBackup() {
  std::unique_lock lock(mutex_);
  const uint64_t flush = ++flushes_asked_;
  MarkDirty();
  work_.notify_one();
  room_.wait(lock, [&] { return flushes_done_ >= flush || closing_; });
  if (closing_) throw StoreError("the daemon is stopping");
  const bool behind = !status_.error.empty();
  lock.unlock();
  return std::make_unique<BackupReader>(path(), behind);
}

void Store::MarkDirty() {
  if (dirty_since_) return;
  dirty_since_ = Clock::now();
  work_.notify_one();
}

void Store::RunThread() {
  pthread_setname_np(pthread_self(), "takens-store");
  std::unique_lock lock(mutex_);
  while (true) {
    const auto has_work = [this] { return closing_ || dirty_since_; };
    if (!silence_due_) work_.wait(lock, has_work);
    if (!silence_due_ || work_.wait_until(lock, *silence_due_, has_work)) {
      if (closing_) return;
      work_.wait_until(lock, *dirty_since_ + options_.interval,
                       [this] { return closing_ || urgent_ || flushes_asked_ > flushes_done_; });
    }
    if (closing_) return;
    const uint64_t flushes = flushes_asked_;
    const bool flush = flushes > flushes_done_;
    lock.unlock();
    const bool saved = SaveRound(flush);
    if (saved) writer_->ClearError();
    ShareStatus();
    ShowLogToShelf();
    shelf_.SetWriting(saved);
    const bool sleepers_wait = !shelf_.empty();
    const bool many_wait = shelf_.urgent();
    lock.lock();
    flushes_done_ = flushes;
    if (flush) room_.notify_all();
    urgent_ |= many_wait;
    if (!saved || ledger_.deferred() || !exports_.empty() || sleepers_wait || flushes_asked_ > flushes)
      MarkDirty();
  }
}

// A new or copied database has no log until its first commit.
void Store::ShowLogToShelf() try {
  if (shelf_has_log_ || writer_->status().commits == 0) return;
  shelf_.OpenReader();
  shelf_has_log_ = true;
} catch (const StoreError&) {
  shelf_has_log_ = false;  // The next round tries again.
}

bool Store::SaveRound(bool flush) {
  const Clock::time_point start = Clock::now();
  if (!SaveJournal() || !SaveSleepers()) return false;
  if (silence_due_ && start >= *silence_due_ && !SaveSilence()) return false;
  const size_t budget_bytes = std::clamp(std::min(options_.interval.count() * kCheckpointBytesPerMs,
                                                  options_.memory_bytes / kPartsOfMemoryPerCommit),
                                         kLeastCheckpointBytes, kMostCheckpointBytes);
  do {
    const std::vector<std::string> due = ledger_.Request(Clock::now(), budget_bytes, false);
    if (!SaveCheckpoints(due)) return false;
    if (due.empty()) break;
  } while (flush && Clock::now() < start + kClosingTime);
  return !flush || writer_->WriteTables();
}

bool Store::SaveJournal() {
  std::unique_lock lock(mutex_);
  std::swap(inputs_, taken_);
  const auto changed = std::exchange(changed_, {});
  dirty_since_.reset();
  urgent_ = false;
  lock.unlock();
  room_.notify_all();

  const bool saved = writer_->WriteJournal(taken_);
  taken_.Clear();
  for (const std::string& stream : changed) ledger_.NoteChange(stream);
  return saved;
}

bool Store::SaveSleepers() {
  std::vector<SleeperShelf::Pending> sleepers = shelf_.Unwritten();
  if (sleepers.empty()) return true;
  // An earlier snapshot of one of them must not be written after it.
  if (!SaveCheckpoints({})) return false;
  std::erase_if(sleepers, [&](const auto& item) { return !ledger_.Accept(item->stream, item->position); });
  std::vector<Exported> exports;
  exports.reserve(sleepers.size());
  for (const auto& item : sleepers) exports.push_back({item->stream, *item});
  if (!writer_->WriteCheckpoints(std::move(exports))) return false;
  shelf_.NoteWritten(sleepers);
  return true;
}

bool Store::SaveSilence() {
  silence_due_ = Clock::now() + kSilenceInterval;
  return writer_->WriteSilence(engine_->silence());
}

bool Store::SaveCheckpoints(const std::vector<std::string>& streams) {
  std::unique_lock lock(mutex_);
  awaited_exports_ += streams.size();
  lock.unlock();
  for (const std::string& stream : streams) {
    engine_->Export(stream, [this, stream](std::optional<Snapshot> snapshot) {
      const std::lock_guard guard(mutex_);
      exports_.push_back({stream, std::move(snapshot)});
      MarkDirty();
      if (--awaited_exports_ == 0) work_.notify_one();
    });
  }

  // The answers of a busy shard go into a later commit.
  lock.lock();
  work_.wait_for(lock, kExportWait, [&] { return awaited_exports_ == 0 || streams.empty(); });
  std::vector<Exported> exports = std::exchange(exports_, {});
  lock.unlock();
  return writer_->WriteCheckpoints(std::move(exports));
}

std::string Store::Close(const std::function<void()>& on_safe) {
  if (!thread_.joinable()) return {};
  const auto deadline = Clock::now() + kClosingTime;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_.notify_one();
  room_.notify_all();
  thread_.join();
  shelf_.SetWriting(false);

  if (!SaveJournal()) return "stopped with samples unsaved: " + writer_->status().error;
  bool safe = !ledger_.HasLostInputs();
  if (safe) on_safe();
  bool saved = (!silence_due_ || SaveSilence()) && SaveSleepers() && SaveCheckpoints({});
  // Until a round saves nothing: a stream that the halt interrupted stays due, and gives no snapshot.
  for (bool more = saved; more;) {
    const uint64_t before = writer_->status().checkpoints;
    saved = SaveCheckpoints(ledger_.Request(Clock::now(), kClosingRoundBytes, true));
    safe = safe || !ledger_.HasLostInputs();
    more = saved && writer_->status().checkpoints > before && (Clock::now() < deadline || !safe);
  }
  if (safe && saved) return {};
  return fmt::format("stopped with {} unsaved: {}", safe ? "the latest models" : "samples",
                     saved ? "the disk failed earlier" : writer_->status().error);
}

void Store::ShareStatus() {
  const StoreStatus& status = writer_->status();
  std::unique_lock lock(mutex_);
  const std::string earlier_error = std::exchange(status_, status).error;
  lock.unlock();
  if (status.error.empty() == earlier_error.empty()) return;
  warn_(status.error.empty() ? "state is being saved again"
                             : "cannot save state: " + status.error + "; forecasting goes on");
}

StoreStatus Store::status() const {
  const std::lock_guard lock(mutex_);
  StoreStatus status = status_;
  status.damage = damage_;
  return status;
}

}  // namespace takens
