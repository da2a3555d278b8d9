#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "http/api.h"
#include "http/server.h"
#include "kafka/worker.h"
#include "service/memory_gauge.h"
#include "service/resource_problems.h"
#include "service/saved_engine.h"
#include "service/service.h"
#include "service/sources.h"
#include "service/stop_deadline.h"
#include "service_config/config.h"
#include "transport/receiver.h"

namespace takens {

// The engine, the store and the transports, wired together.
class Daemon final : public Service, private ApiBackend {
 public:
  // Throws std::runtime_error with one line that names the cause.
  explicit Daemon(Config config);
  ~Daemon() override;

  // Restores the saved streams, and only then lets input in.
  bool Start(const std::function<bool()>& interrupted) override;
  bool MadeProgress() override;
  void Stop() override;

 private:
  void Reconfigure(const Config& config) override;
  bool Healthy() override;
  void DescribeDaemon(v1::DaemonStatus& status) override;
  std::optional<StreamReport> Report(std::string_view stream) override { return engine().Report(stream); }
  std::vector<StreamReport> ReportAll() override { return engine().ReportAll(); }
  void Walk(const StreamVisitor& visitor) override { engine().Walk(visitor); }
  EngineCounters Counters() override { return engine().counters(); }
  std::optional<StreamReport> ReportWithHistory(std::string_view stream, size_t steps) override {
    return engine().Report(stream, steps);
  }
  std::vector<Event> RecentEvents(std::string_view stream) override { return output_.events().Of(stream); }
  HttpResponse Backup() override;

  Engine& engine() { return saved_.engine(); }
  bool ConnectToKafka(const std::function<bool()>& interrupted);
  void FinishReading();
  void Fail(const std::string& cause);
  SettingsForName MakeSettingsForName(const Config& config);
  Receiver::Hooks MakeHooks();

  StopDeadline deadline_;  // First, so that it outlasts whatever is slow to end.
  const int64_t start_time_ns_;
  MemoryGauge memory_;
  ResourceProblems resource_problems_;
  std::weak_ptr<BackupReader> backup_;  // The one under way.
  LogThrottle conflict_log_;
  Branches branches_;
  std::once_flag failed_;
  std::string failure_;
  std::atomic<bool> receiver_ticked_ = true;
  std::atomic<bool> receiver_waiting_ = false;  // For the engine, which then answers for both.
  std::atomic<std::chrono::steady_clock::time_point> progress_at_;

  // Each uses only those above it, and they stop in reverse.
  CheckpointLedger kafka_ledger_;
  SavedEngine saved_;
  std::optional<KafkaWorker> kafka_;
  Sources sources_;
  Api api_;
  std::optional<HttpServer> http_;
  std::optional<Receiver> receiver_;
};

}  // namespace takens
