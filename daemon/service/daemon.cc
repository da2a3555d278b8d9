#include "service/daemon.h"

#include <spdlog/spdlog.h>

#include "numerics/level.h"
#include "service/logging.h"
#include "service/signals.h"
#include "service/thread_plan.h"
#include "store/backup_reader.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "transport/wall_clock.h"

namespace takens {
namespace {

using namespace std::chrono_literals;

EngineOptions MakeEngineOptions(const StartupSettings& startup, const MemoryState& memory) {
  const ThreadPlan plan = PlanThreads(AllowedCores(), Cgroup().Cores(), memory.limit_bytes);
  return {.threads = startup.threads.value_or(plan.threads),
          .training_cores = startup.training_cores.value_or(plan.training_cores),
          .lockstep = startup.lockstep,
          .max_streams = static_cast<size_t>(startup.max_streams),
          .forget_after_ns = startup.forget_after_ns.value_or(0)};
}

std::optional<StoreOptions> MakeStoreOptions(const StartupSettings& startup, const MemoryState& memory,
                                             std::function<void(std::string_view)> restore_sensors) {
  if (startup.no_state || startup.kafka.enabled()) return std::nullopt;
  return StoreOptions{startup.state_dir, startup.save_interval, memory.limit_bytes,
                      std::move(restore_sensors)};
}

ApiAccess MakeApiAccess(const Config& config) {
  const std::optional<HostPort>& address = config.daemon.startup.http;
  return {.token = config.secrets.http_token,
          .hosts = config.daemon.http_hosts,
          .any_address = address && !IsLoopback(address->host)};
}

}  // namespace

Daemon::Daemon(Config config)
    : Service(std::move(config)),
      start_time_ns_(WallTimeNs()),
      memory_(config_.daemon.startup.max_memory_bytes),
      kafka_ledger_(config_.daemon.startup.kafka.checkpoint_interval),
      saved_(MakeEngineOptions(config_.daemon.startup, memory_.Read()), MakeSettingsForName(config_), output_,
             MakeStoreOptions(config_.daemon.startup, memory_.Read(),
                              [this](std::string_view backup) {
                                sources_.RestoreSensors(config_.daemon.startup, backup, &branches_);
                              }),
             config_.daemon.startup.kafka.enabled() ? &kafka_ledger_ : nullptr),
      sources_(zeromq_, {.submit = std::bind_front(&Engine::Submit, &engine()),
                         .has = std::bind_front(&Engine::Has, &engine()),
                         .forecasts = true}),
      api_(*this) {
  api_.SetAccess(MakeApiAccess(config_));
  api_.SetMetrics(config_.daemon.metrics);
  if (const std::optional<HostPort>& address = config_.daemon.startup.http) {
    http_.emplace(*address, std::bind_front(&Api::Answer, &api_), Api::LaneOf);
  }
}

Daemon::~Daemon() {
  if (kafka_) engine().Stop();  // Its output goes to the worker, which ends first.
}

// Takes in what has already arrived. The waits here, the engine's half second and the publisher's linger
// leave time to save within two seconds.
void Daemon::FinishReading() {
  sources_.LeaveBrokers();
  receiver_->Finish(750ms);
  receiver_->Wait(130ms);
  engine().Halt();
  receiver_->Wait(750ms);  // Past its deadline, so all that it will ever take is recorded.
  sources_.Save();         // The stop's deadline may leave no time for destructors.
}

bool Daemon::Start(const std::function<bool()>& interrupted) {
  engine().Tend(memory_.Read());
  // The branches' settings depend on it.
  if (!config_.daemon.startup.kafka.enabled()) sources_.OpenRegister(config_.daemon.startup, &branches_);
  if (!saved_.Restore(interrupted)) return false;
  if (config_.daemon.startup.kafka.enabled() && !ConnectToKafka(interrupted)) return false;
  output_.Configure(config_);
  deadline_.Hold();
  receiver_.emplace(sources_.Configure(config_), MakeHooks());
  progress_at_ = std::chrono::steady_clock::now();
  if (http_) http_->Start();

  AnnounceReady(fmt::format("takensd {} ({})", TAKENS_VERSION, numerics::InstructionLevel()),
                sources_.ingest_endpoint(), http_ ? http_->address().ToString() : "");
  if (kafka_) kafka_->Join();
  return true;
}

bool Daemon::ConnectToKafka(const std::function<bool()>& interrupted) {
  const KafkaSettings& settings = config_.daemon.startup.kafka;
  try {
    kafka_.emplace(KafkaContext{settings, MakeThrottledLog()}, kafka_ledger_, engine(),
                   Cancellation(interrupted), std::bind_front(&Daemon::Fail, this));
  } catch (const Cancelled&) {
    return false;
  }
  output_.WriteTo(kafka_->results());
  PartitionInlet* inlet = kafka_->inlet().get();
  inlet->sensors().ShareWith(branches_);
  sources_.ReplaceIngest(kafka_->inlet(), "kafka:" + settings.input_topic,
                         {.submit = std::bind_front(&PartitionInlet::Submit, inlet),
                          .validate = std::bind_front(&PartitionInlet::Validate, inlet),
                          .forecasts = true},
                         inlet->sensors());
  return true;
}

void Daemon::Fail(const std::string& cause) {
  std::call_once(failed_, [&] { failure_ = cause; });
  Signals::AskToStop();
}

void Daemon::Stop() {
  deadline_.Start();
  if (kafka_) kafka_->Leave();
  FinishReading();
  const std::string unsaved = saved_.Close([this] { deadline_.Release(); });
  const std::string& failure = failure_.empty() ? unsaved : failure_;
  deadline_.Release(failure);
  if (!failure.empty()) throw std::runtime_error(failure);
}

HttpResponse Daemon::Backup() {
  if (!backup_.expired()) return HttpError(503, "another backup is under way");
  const std::shared_ptr<BackupReader> reader = saved_.BeginBackup();
  if (!reader) {
    return HttpError(409, kafka_ ? "a Kafka worker's state is in its state topic: back that up"
                                 : "the daemon runs with --no-state, so it has nothing saved");
  }
  reader->AddSensors(sources_.BackUpSensors());
  backup_ = reader;
  return {.content_type = "application/octet-stream", .parts = [reader] {
            try {
              return reader->Next();
            } catch (const std::exception& error) {
              spdlog::error("a backup failed: {}", Printable(error.what()));
              return std::string();
            }
          }};
}

void Daemon::Reconfigure(const Config& config) {
  receiver_->SetRoutes(sources_.Configure(config));
  engine().Reconfigure(MakeSettingsForName(config));
  api_.SetAccess(MakeApiAccess(config));
  api_.SetMetrics(config.daemon.metrics);
}

bool Daemon::MadeProgress() {
  const bool reading = receiver_ticked_.exchange(false) || receiver_waiting_;
  if (!engine().MadeProgress() || !reading) return false;
  progress_at_ = std::chrono::steady_clock::now();
  return true;
}

bool Daemon::Healthy() { return std::chrono::steady_clock::now() - progress_at_.load() < 30s; }

void Daemon::DescribeDaemon(v1::DaemonStatus& status) {
  status.set_version(TAKENS_VERSION);
  status.set_instruction_level(numerics::InstructionLevel());
  status.set_start_time_ns(start_time_ns_);
  output_.Describe(status);
  sources_.Describe(status);
  if (kafka_) kafka_->Describe(status);

  const auto count = [&status](const char* name, uint64_t value) {
    (*status.mutable_counters())[name] = value;
  };
  count("refused_clients", refused_clients_);
  const EngineCounters counters = engine().counters();
  counters.ForEach(count);
  Damage damage;
  // Each of a worker's records is one stream's.
  if (kafka_) damage.streams = status.counters().at("damaged_records");
  if (const std::optional<StoreStatus> store = saved_.store_status()) {
    store->ForEach(count);
    if (!store->error.empty()) status.add_problems("state is not being saved: " + Printable(store->error));
    damage = store->damage;
  }
  resource_problems_.Describe(counters, damage, status);
}

SettingsForName Daemon::MakeSettingsForName(const Config& config) {
  return [this, rules = std::make_shared<const StreamRules>(config.streams)](std::string_view stream) {
    StreamRules::Resolution resolution = rules->For(stream, std::bind_front(&Branches::TrunksOf, &branches_));
    if (const auto more = resolution.conflict.empty() ? std::nullopt : conflict_log_.Admit()) {
      spdlog::error("{}; that section is left out for this stream{}", resolution.conflict, *more);
    }
    return std::move(resolution.settings);
  };
}

Receiver::Hooks Daemon::MakeHooks() {
  const auto flush = [this] {
    receiver_waiting_.store(true, std::memory_order_relaxed);
    engine().Flush();
    receiver_waiting_.store(false, std::memory_order_relaxed);
  };
  // Time passes only while input is being read, so that a backlog does not make streams look stale.
  const auto tick = [this] {
    if (!kafka_) engine().Tick(WallTimeNs());  // Kafka's inlet tells the time itself.
    engine().Tend(memory_.Read());
    if (!kafka_) {  // Its inlet sees to this too.
      for (const std::string& stream : engine().TakeDeleted()) sources_.Forget(stream);
    }
    output_.Tick();
    sources_.Save();
    receiver_ticked_ = true;
  };
  return {.after_burst = flush, .on_tick = tick};
}

}  // namespace takens
