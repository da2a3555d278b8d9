#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "engine/options.h"
#include "engine/recorder.h"
#include "engine/serving_policy.h"
#include "engine/sink.h"
#include "engine/stream_entry.h"
#include "engine/trainer.h"

namespace takens {

// What the shards of one engine share. Thread-safe.
class ShardContext {
 public:
  ShardContext(const ServingPolicy& policy, EngineClock& clock, Sink& sink, Recorder* recorder)
      : policy(policy),
        clock(clock),
        sink(sink),
        recorder(recorder),
        shelf(recorder ? recorder->shelf() : nullptr) {}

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

  const ServingPolicy policy;
  EngineClock& clock;
  Sink& sink;
  Recorder* const recorder;                      // May be null,
  Shelf* const shelf;                            // and so may this.
  std::optional<Trainer> trainer;                // Unless the streams train themselves.
  std::atomic<int64_t> next_tick_ns = kNeverNs;  // No stream needs a tick before this.

 private:
  std::mutex mutex_;
  std::shared_ptr<const SettingsForName> settings_;
};

}  // namespace takens
