#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "config/config.h"
#include "http/api.h"
#include "http/server.h"
#include "service/log_throttle.h"
#include "service/output.h"
#include "service/saved_engine.h"
#include "service/sources.h"
#include "transport/receiver.h"
#include "zeromq/context.h"

namespace takens {

// The engine, the store and the transports, wired together. One thread drives it.
class Daemon final : private ApiBackend {
 public:
  // This and Start throw std::runtime_error with one line that names the cause.
  explicit Daemon(Config config);
  // Takes in what has already arrived, and saves it all.
  ~Daemon() override;

  // Restores the saved streams, and only then lets input in. Returns false, soon, once `interrupted` is true.
  bool Start(const std::function<bool()>& interrupted);
  // If it throws std::runtime_error, the old settings go on.
  void Reload(Config config);
  // Whether input has been read, and work in hand has advanced, since the previous call.
  bool MadeProgress();

 private:
  bool Healthy() override;
  void DescribeDaemon(v1::DaemonStatus& status) override;
  std::optional<StreamReport> Report(std::string_view stream) override { return engine().Report(stream); }
  std::vector<StreamReport> ReportAll() override { return engine().ReportAll(); }
  void Walk(const Survey& survey) override { engine().Walk(survey); }
  EngineCounters Counters() override { return engine().counters(); }
  std::optional<StreamReport> ReportWithHistory(std::string_view stream, size_t steps) override {
    return engine().Report(stream, steps);
  }
  std::vector<Event> RecentEvents(std::string_view stream) override { return output_.events().Of(stream); }

  Engine& engine() { return saved_.engine(); }
  ZeromqOptions MakeZeromqOptions(const Config& config);
  SettingsForName MakeSettingsForName(const Config& config);
  Receiver::Hooks MakeHooks();

  Config config_;
  const int64_t start_time_ns_;
  LogThrottle key_log_;
  LogThrottle conflict_log_;
  std::atomic<uint64_t> refused_clients_ = 0;
  std::atomic<bool> receiver_ticked_ = true;
  std::atomic<bool> receiver_waiting_ = false;  // For the engine, which then answers for both.
  std::atomic<std::chrono::steady_clock::time_point> progress_at_;

  // Each uses only those above it, and they stop in reverse.
  ZeromqContext context_;
  Output output_;
  SavedEngine saved_;
  Sources sources_;
  Api api_;
  std::optional<HttpServer> http_;
  std::optional<Receiver> receiver_;
};

}  // namespace takens
