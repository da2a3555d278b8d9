#include "service/serve.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "service/bridge.h"
#include "service/daemon.h"
#include "service/heap.h"
#include "service/logging.h"
#include "service/signals.h"
#include "text/printable.h"

namespace takens {
namespace {

// Each sensor that connects takes a descriptor, and the usual soft limit is 1024.
void RaiseDescriptorLimit() {
  rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

std::unique_ptr<Service> MakeService(Role role, Config config) {
  if (role == Role::kBridge) return std::make_unique<Bridge>(std::move(config));
  return std::make_unique<Daemon>(std::move(config));
}

void TryReload(Service& service, const std::function<Config()>& load) {
  sd_notify(0, "RELOADING=1");
  try {
    service.Reload(load());
    spdlog::info("reloaded the settings");
    sd_notify(0, "READY=1\nSTATUS=Forecasting");
  } catch (const std::exception& error) {
    const std::string report = "the reload failed, and the old settings go on: " + Printable(error.what());
    spdlog::error("{}", report);
    sd_notify(0, ("READY=1\nSTATUS=Forecasting, but " + report).c_str());
  }
}

}  // namespace

void Serve(Role role, const std::function<Config()>& load) {
  const Signals signals;
  Heap heap;
  Config config = load();
  StartLogging(role == Role::kBridge ? "takens-bridge" : "takensd");
  SetLogLevel(config.daemon.log_level);
  RaiseDescriptorLimit();

  uint64_t watchdog_us = 0;
  const bool watched = sd_watchdog_enabled(0, &watchdog_us) > 0;
  constexpr uint64_t kLongestCheckUs = 2'000'000;
  const std::chrono::microseconds check_interval(watched ? std::min(watchdog_us / 4, kLongestCheckUs)
                                                         : kLongestCheckUs);

  const std::unique_ptr<Service> service = MakeService(role, std::move(config));
  if (!service->Start(Signals::StopPending)) return;
  sd_notify(0, "READY=1\nSTATUS=Forecasting");
  for (auto request = Signals::Request::kNone; request != Signals::Request::kStop;
       request = signals.Wait(check_interval)) {
    heap.Tidy();
    if (request == Signals::Request::kReload) TryReload(*service, load);
    if (service->MadeProgress() && watched) sd_notify(0, "WATCHDOG=1");
  }
  sd_notify(0, "STOPPING=1\nSTATUS=Saving");
  spdlog::info("stopping");
  service->Stop();
}

}  // namespace takens
