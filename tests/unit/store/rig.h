#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "store/store.h"
#include "unit/engine/support.h"

namespace takens {

class ScratchDirectory {
 public:
  ScratchDirectory() {
    std::string pattern = std::filesystem::temp_directory_path() / "takens-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path database() const { return path_ / "state.db"; }

 private:
  std::filesystem::path path_;
};

inline std::string ReadBytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void WriteBytes(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

// An engine with its store, from a start to a clean stop.
class Rig {
 public:
  explicit Rig(const ScratchDirectory& directory, const EngineOptions& options = {.lockstep = true},
               const SettingsForName& settings = RidgeSettings, EngineClock& clock = EngineClock::System(),
               const MemoryState& memory = {},
               std::chrono::milliseconds interval = std::chrono::milliseconds(5))
      : store({directory.path(), interval},
              [this](const std::string& line) { sink.OnLoss("warnings", line); }),
        engine(options, settings, sink, &store, clock) {
    engine.Tend(memory);
    store.Restore(engine, [] { return true; });
    engine.Reconfigure(settings);
    engine.Drain(kPatience);
  }
  ~Rig() {
    engine.Stop();
    store.Close();
  }

  std::vector<std::string> warnings() { return sink.Of("warnings").losses; }
  StreamStatus StatusOf(std::string_view stream) {
    return engine.Report(stream).value_or(StreamReport{}).status;
  }
  Forecast ForecastOf(std::string_view stream) { return engine.Report(stream).value().forecast.value(); }

  CollectingSink sink;
  Store store;
  Engine engine;
};

// What a kill would leave, as long as too little is written for SQLite to fold its log into the file.
inline void CopyAsIfKilled(const ScratchDirectory& from, const ScratchDirectory& to) {
  for (const char* name : {"state.db", "state.db-wal"})
    WriteBytes(to.path() / name, ReadBytes(from.path() / name));
}

}  // namespace takens
