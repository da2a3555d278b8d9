#include "service/saved_engine.h"

#include <spdlog/spdlog.h>

#include "store/store.h"

namespace takens {
namespace {

constexpr std::chrono::milliseconds kRestorePoll{50};

// Under lockstep the journal may hold minutes of training that was never done. New input queues behind it.
constexpr std::chrono::seconds kLockstepRestoreWait{3};

std::unique_ptr<Store> OpenStore(const std::optional<StoreOptions>& options) {
  if (!options) return nullptr;
  return std::make_unique<Store>(*options, [](const std::string& line) { spdlog::warn("{}", line); });
}

}  // namespace

SavedEngine::SavedEngine(const EngineOptions& options, SettingsForName settings, Sink& sink,
                         const std::optional<StoreOptions>& store_options, Recorder* other_recorder)
    : lockstep_(options.lockstep),
      settings_(std::move(settings)),
      store_(OpenStore(store_options)),
      engine_(options, settings_, sink, store_ ? store_.get() : other_recorder) {}

SavedEngine::~SavedEngine() {
  Close([] {});
}

std::string SavedEngine::Close(const std::function<void()>& on_safe) {
  engine_.Halt();
  return store_ ? store_->Close(on_safe) : "";
}

std::unique_ptr<BackupReader> SavedEngine::BeginBackup() { return store_ ? store_->BeginBackup() : nullptr; }

bool SavedEngine::Restore(const std::function<bool()>& interrupted) {
  if (!store_) return true;
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start);
  };

  const bool queued = store_->Restore(engine_, [&] {
    if (!lockstep_) engine_.Flush();
    return !interrupted();
  });
  if (!queued) return false;

  // The journal is replayed under the settings that it was written under. Only then do today's apply.
  engine_.Reconfigure(settings_);
  while (!engine_.Drain(kRestorePoll) && !(lockstep_ && elapsed() > kLockstepRestoreWait)) {
    if (interrupted()) return false;
  }
  if (const uint64_t streams = engine_.counters().streams; streams > 0) {
    spdlog::info("restored {} stream{} in {:.2f} s", streams, streams == 1 ? "" : "s", elapsed().count());
  }
  return true;
}

std::optional<StoreStatus> SavedEngine::store_status() const {
  return store_ ? std::optional(store_->status()) : std::nullopt;
}

}  // namespace takens
