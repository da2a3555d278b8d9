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
constexpr milliseconds kExportWait{100};

constexpr milliseconds kClosingTime{400};
constexpr size_t kClosingRoundBytes = size_t{4} << 20;

}  // namespace

Store::Store(StoreOptions options, Warn warn)
    : options_(std::move(options)), warn_(std::move(warn)), lock_(options_.directory) {}

bool Store::Restore(Engine& engine, const std::function<bool()>& proceed) {
  const std::filesystem::path path = options_.directory / "state.db";
  RestoreSummary summary;
  try {
    file_ = OpenStateFile(path, proceed, warn_);
    if (!file_) return false;
    summary = QueueSavedState(*file_, engine, ledger_, proceed, warn_);
    file_->EndReading();
  } catch (const std::runtime_error& error) {
    const bool damaged = dynamic_cast<const DamagedDatabase*>(&error) != nullptr;
    const bool newer = dynamic_cast<const NewerState*>(&error) != nullptr;
    throw StoreError(
        Printable(fmt::format("cannot use the saved state {}: {}{}. It is untouched: {}, or to start afresh "
                              "give another --state-dir",
                              path.string(), damaged ? "it is damaged: " : "", error.what(),
                              newer     ? "run the newer Takens"
                              : damaged ? "restore a backup"
                                        : "mend that")));
  }
  if (!summary.finished) return false;
  const std::lock_guard lock(mutex_);
  writer_.emplace(*file_, ledger_);
  engine_ = &engine;
  last_position_ = ledger_.last_position();
  damaged_records_ = summary.damaged_records;
  MarkDirty();
  thread_ = std::thread([this] { RunThread(); });
  return true;
}

uint64_t Store::Record(const Input& input) {
  const std::lock_guard lock(mutex_);
  Input numbered = input;
  numbered.position = ++last_position_;
  inputs_.Add(numbered);
  MarkDirty();
  if (inputs_.bytes() >= kEarlyCommitBytes) work_.notify_one();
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

void Store::MarkDirty() {
  if (dirty_since_) return;
  dirty_since_ = Clock::now();
  work_.notify_one();
}

void Store::RunThread() {
  pthread_setname_np(pthread_self(), "takens-store");
  const size_t budget_bytes = std::clamp(options_.interval.count() * kCheckpointBytesPerMs,
                                         kLeastCheckpointBytes, kMostCheckpointBytes);
  std::unique_lock lock(mutex_);
  while (true) {
    work_.wait(lock, [this] { return closing_ || dirty_since_; });
    if (closing_) return;
    work_.wait_until(lock, *dirty_since_ + options_.interval,
                     [this] { return closing_ || inputs_.bytes() >= kEarlyCommitBytes; });
    if (closing_) return;
    lock.unlock();
    const bool saved = SaveJournal() && SaveCheckpoints(ledger_.Request(Clock::now(), budget_bytes, false));
    if (saved) writer_->ClearError();
    ShareStatus();
    lock.lock();
    if (!saved || ledger_.deferred() || !exports_.empty()) MarkDirty();
  }
}

bool Store::SaveJournal() {
  std::unique_lock lock(mutex_);
  std::swap(inputs_, taken_);
  const auto changed = std::exchange(changed_, {});
  dirty_since_.reset();
  lock.unlock();
  room_.notify_all();

  const bool saved = writer_->WriteJournal(taken_);
  taken_.Clear();
  for (const std::string& stream : changed) ledger_.NoteChange(stream);
  return saved;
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

void Store::Close() {
  if (!thread_.joinable()) return;
  const auto deadline = Clock::now() + kClosingTime;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_.notify_one();
  room_.notify_all();
  thread_.join();

  if (!SaveJournal()) return warn_("stopping with samples unsaved: " + writer_->status().error);
  // Until a round saves nothing: a stream that Stop interrupted stays due, and gives no snapshot.
  for (bool more = SaveCheckpoints({}); more;) {
    const uint64_t before = writer_->status().checkpoints;
    more = SaveCheckpoints(ledger_.Request(Clock::now(), kClosingRoundBytes, true)) &&
           writer_->status().checkpoints > before && Clock::now() < deadline;
  }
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
  status.damaged_records = damaged_records_;
  return status;
}

}  // namespace takens
