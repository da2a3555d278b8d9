#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "engine/engine.h"
#include "store/options.h"
#include "store/status.h"

namespace takens {

class BackupReader;
class Store;

// An engine and, unless saving is off, the store that keeps its streams.
class SavedEngine {
 public:
  // Locks and opens the state directory. Throws std::runtime_error with one line that names the cause.
  // Without one, the engine has `other_recorder`, which may be null.
  SavedEngine(const EngineOptions& options, SettingsForName settings, Sink& sink,
              const std::optional<StoreOptions>& store_options, Recorder* other_recorder);
  // Stops the engine, and saves what is left. Nothing may still be submitting.
  ~SavedEngine();

  // Brings back the saved streams. Call it once, before any input or tick. Returns false, soon, if
  // `interrupted` returns true. Throws as the constructor does.
  bool Restore(const std::function<bool()>& interrupted);

  // Halts the engine, and then is as Store::Close.
  std::string Close(const std::function<void()>& on_safe);
  // Null if saving is off.
  std::unique_ptr<BackupReader> BeginBackup();

  Engine& engine() { return engine_; }
  std::optional<StoreStatus> store_status() const;

 private:
  const bool lockstep_;
  const SettingsForName settings_;
  std::unique_ptr<Store> store_;
  Engine engine_;
};

}  // namespace takens
