#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine/counters.h"
#include "engine/report.h"
#include "events/event.h"
#include "http/exchange.h"

namespace takens {

namespace v1 {
class DaemonStatus;
}

// What the API reports on. It is called on the server's threads, and Backup on only one of them.
class ApiBackend {
 public:
  virtual ~ApiBackend() = default;

  virtual bool Healthy() = 0;
  virtual void DescribeDaemon(v1::DaemonStatus& status) = 0;
  virtual std::optional<StreamReport> Report(std::string_view stream) = 0;
  virtual std::vector<StreamReport> ReportAll() = 0;
  virtual void Walk(const StreamVisitor& visitor) = 0;
  virtual EngineCounters Counters() = 0;
  virtual std::optional<StreamReport> ReportWithHistory(std::string_view stream, size_t steps) = 0;
  virtual std::vector<Event> RecentEvents(std::string_view stream) = 0;
  virtual HttpResponse Backup() = 0;
};

}  // namespace takens
