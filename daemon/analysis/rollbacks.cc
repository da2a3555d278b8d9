#include "analysis/rollbacks.h"

#include <algorithm>

namespace takens {
namespace {

struct RollbackLog final : StreamObserver {
  explicit RollbackLog(const Stream& stream) : stream(stream) {}

  uint64_t next_origin() const override { return UINT64_MAX; }
  void OnOrigin() override {}
  void OnReading(uint64_t /*origin*/, double /*value*/, bool /*suspect*/) override {}
  void OnCrossing(AlarmSide /*side*/, uint64_t /*origin*/, std::optional<int64_t> /*time_ns*/) override {}
  void OnRegrid() override {}
  void OnRollback() override {
    for (uint64_t& origin : origins) origin = std::min(origin, stream.origin());
    origins.push_back(stream.origin());
  }

  const Stream& stream;
  std::deque<uint64_t> origins;
};

}  // namespace

std::deque<uint64_t> FindRollbacks(const StreamSettings& settings, const Samples& samples) {
  if (samples.times_ns.empty()) return {};
  Stream stream(settings);
  RollbackLog log(stream);
  stream.Observe(&log);
  std::vector<Event> events;
  stream.Add({samples.values, samples.times_ns}, events);
  stream.Finish(events);
  return std::move(log.origins);
}

}  // namespace takens
