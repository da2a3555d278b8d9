#include "service/service.h"

#include <spdlog/spdlog.h>

#include "service/logging.h"
#include "service/memory_gauge.h"
#include "text/printable.h"

namespace takens {

Service::Service(Config config)
    : config_(std::move(config)),
      zeromq_({.max_message_bytes = static_cast<size_t>(config_.daemon.startup.max_message_mib) << 20,
               .secret_key = config_.secrets.curve_secret_key,
               .allowed_clients = config_.secrets.curve_clients,
               .on_unknown_key = std::bind_front(&Service::NoteRefusal, this),
               .memory_bytes = MemoryGauge(config_.daemon.startup.max_memory_bytes).Read().limit_bytes}),
      output_(zeromq_, config_) {}

void Service::Reload(Config config) {
  const std::string ignored = KeepStartupSettings(config_, config);
  Reconfigure(config);
  if (config.secrets.curve_clients) zeromq_.AllowClients(*config.secrets.curve_clients);
  output_.Tick();
  output_.Configure(config);
  SetLogLevel(config.daemon.log_level);
  config_ = std::move(config);
  if (!ignored.empty()) spdlog::warn("only a restart can change {}", ignored);
}

void Service::NoteRefusal(const std::string& address, const std::string& key) {
  ++refused_clients_;
  if (const auto more = refusal_log_.Admit()) {
    spdlog::warn("refused a client at {}: its key {} is not in --curve-clients{}", Quoted(address), key,
                 *more);
  }
}

void Service::AnnounceReady(const std::string& program, const std::string& ingest,
                            const std::string& http) const {
  const auto or_off = [](const std::string& text) { return text.empty() ? "off" : Printable(text); };
  const StartupSettings& startup = config_.daemon.startup;
  const std::string state =
      startup.kafka.enabled()
          ? fmt::format("kafka {}, group {}", Printable(startup.kafka.brokers), startup.kafka.group)
          : "state " + or_off(startup.no_state ? "" : startup.state_dir.string());
  if (config_.daemon.open) spdlog::warn("--open: whoever can reach an unprotected address may use it");
  spdlog::info("ready: {}, ingest {}, publish {}, http {}, {} subscriptions, {}", program, or_off(ingest),
               or_off(output_.endpoint()), or_off(http), config_.subscriptions.size(), state);
}

}  // namespace takens
