#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "engine/options.h"
#include "engine/recorder.h"
#include "engine/resident.h"
#include "engine/sink.h"
#include "engine/trainer.h"

namespace takens {

// What the shards of one engine share. Thread-safe.
class ShardContext {
 public:
  ShardContext(Sink& sink, Recorder* recorder, Trainer* trainer)
      : sink(sink), recorder(recorder), trainer(trainer) {}

  Training training() const { return trainer ? Training::kByJobs : Training::kLockstep; }

  void SetSettings(SettingsForName settings) {
    auto shared = std::make_shared<const SettingsForName>(std::move(settings));
    const std::lock_guard lock(mutex_);
    settings_.swap(shared);
  }

  StreamSettings SettingsFor(std::string_view stream) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const SettingsForName> settings = settings_;
    lock.unlock();
    return (*settings)(stream);
  }

  void AskForTick(int64_t time_ns) {
    int64_t earliest = next_tick_ns.load();
    while (time_ns < earliest && !next_tick_ns.compare_exchange_weak(earliest, time_ns)) {
    }
  }

  Sink& sink;
  Recorder* const recorder;                      // May be null.
  Trainer* const trainer;                        // Null under lockstep.
  std::atomic<int64_t> next_tick_ns = kNeverNs;  // No stream needs a tick before this.

 private:
  std::mutex mutex_;
  std::shared_ptr<const SettingsForName> settings_;
};

}  // namespace takens
