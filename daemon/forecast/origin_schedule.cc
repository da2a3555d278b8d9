#include "forecast/origin_schedule.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "numerics/random.h"

namespace takens {
namespace {

// All tuned, for the least cost at which accuracy holds.
constexpr size_t kStepsPerSpacing = 32;  // The spacing grows by one with each so many steps of history,
constexpr size_t kUsualSpacing = 8;      // up to this,
constexpr size_t kWideSpacing = 16;      // or this, with a long history and a short horizon.
constexpr size_t kLongHistory = 4096;
constexpr size_t kShortHorizon = 128;
constexpr size_t kLeadsPerSpacing = 16;
constexpr int kMostDoublings = 16;
constexpr uint64_t kOriginsPerThorough = 16;
constexpr uint64_t kShortBatch = 16;
constexpr uint64_t kBatchThinning =
    2;  // In a longer one, origins are this many times as far apart as from its end.
constexpr uint64_t kIntenseSteps = 12;
constexpr size_t kExtraOriginLeads = 8;

}  // namespace

std::optional<OriginSchedule::Origin> OriginSchedule::Advance(size_t history_size, size_t horizon,
                                                              uint64_t ahead) {
  const bool regular = ++steps_ >= next_step_;
  if (!regular && steps_ >= intense_until_) return std::nullopt;
  // Only the last slot of a batch is forecast for anyone, so origins thin out geometrically before it.
  if (ahead > kShortBatch && steps_ - last_step_ < kBatchThinning * ahead) return std::nullopt;

  last_step_ = steps_;
  const size_t spacing = history_size > kLongHistory && horizon <= kShortHorizon
                             ? kWideSpacing
                             : std::min(1 + history_size / kStepsPerSpacing, kUsualSpacing);
  if (!regular) return Origin{std::min(kExtraOriginLeads, horizon), spacing};
  // Uneven spacing keeps the origins out of step with any cycle. A forecast twice as long is made half as
  // often, so the cost of a step grows only as the logarithm of the horizon.
  next_step_ = steps_ + spacing / 2 + 1 + numerics::Random(steps_).Below(std::max<size_t>(spacing - 1, 1));
  const size_t leads = kLeadsPerSpacing * spacing << std::min(std::countr_zero(++origins_), kMostDoublings);
  return Origin{std::min(leads, horizon), spacing, regular, origins_ % kOriginsPerThorough == 1};
}

bool OriginSchedule::Intensify() { return steps_ >= std::exchange(intense_until_, steps_ + kIntenseSteps); }

}  // namespace takens
