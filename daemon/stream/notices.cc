#include "stream/notices.h"

#include <fmt/format.h>

#include <cmath>

#include "text/duration.h"

namespace takens {
namespace {

// `outcome` leads up to the step.
Event RateNotice(const TimeGrid& grid, std::string_view outcome) {
  return {.kind = EventKind::kRateChange,
          .detail = fmt::format("samples now come about every {}; {} {}",
                                FormatRoughDuration(Rounded(*grid.interval_ns())), outcome,
                                FormatDuration(*grid.planned_step_ns()))};
}

}  // namespace

Event RateChangeNotice(const TimeGrid& grid, const Regridding& regridding) {
  if (regridding.old_step_ns == regridding.new_step_ns) return RateNotice(grid, "the step stays");
  return RateNotice(grid, fmt::format("the history was resampled from a step of {} to",
                                      FormatDuration(Rounded(regridding.old_step_ns))));
}

Event ClockJumpNotice(double by_ns) {
  return {.kind = EventKind::kClockJump,
          .detail = fmt::format("the sensor's clock jumped {} by {}; the stream goes on from its new time",
                                by_ns > 0 ? "ahead" : "back", FormatRoughDuration(Rounded(std::abs(by_ns))))};
}

Event RollbackNotice(const TimeGrid& grid, Guess::Kind kind, uint64_t restamped) {
  if (kind != Guess::Kind::kLeap) return RateNotice(grid, "the history was rebuilt at a step of");
  return {.kind = EventKind::kClockJump,
          .detail = fmt::format("the sensor's clock is back on its earlier course; the history was restored, "
                                "and {} samples were given new times",
                                restamped)};
}

}  // namespace takens
