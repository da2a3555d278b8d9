#include "text/count_pace.h"

#include <algorithm>
#include <cmath>

namespace takens {
namespace {

constexpr double kMinuteSeconds = 60;
constexpr double kHourSeconds = 3600;
// Whole hours that are also multiples of this are 25, 50, 75 and so on, which nobody chooses.
constexpr double kHalfMinuteMilliseconds = 30'000;
// People set intervals in milliseconds to multiples of these, and intervals in seconds hardly ever.
constexpr double kRoundMilliseconds = 500;
constexpr double kFastMilliseconds = 50;
// A loop that sleeps for its interval overruns it by the time that its work takes.
constexpr double kLoopJitter = 0.02;
// A device takes about a second to start, so a count that begins below this is no uptime in milliseconds.
constexpr double kLeastUptime = 1000;

bool IsNearMultiple(double step, double grain, double jitter) {
  return step >= grain - jitter && std::abs(std::remainder(step, grain)) <= jitter;
}

}  // namespace

CountPace JudgeCountPace(double first, double step) {
  const bool hours =
      IsNearMultiple(step, kHourSeconds, 0) && !IsNearMultiple(step, kHalfMinuteMilliseconds, 0);
  if (step <= 1 || hours) return CountPace::kSeconds;
  const bool minutes = IsNearMultiple(step, kMinuteSeconds, 1);
  const bool unix_time = first >= kLeastUnixSeconds;
  // Irregular Unix times would come near some multiple by chance, so there it must be all but exact.
  const double jitter = unix_time || minutes ? 1 : std::min(step * kLoopJitter, kFastMilliseconds);
  const bool fast = !unix_time && !minutes && IsNearMultiple(step, kFastMilliseconds, 2);
  if (fast || IsNearMultiple(step, kRoundMilliseconds, jitter)) return CountPace::kFinerThanSeconds;
  const bool customary = step <= 10 || step == 15 || step == 30;
  return unix_time || minutes || (customary && first < kLeastUptime) ? CountPace::kSeconds
                                                                     : CountPace::kUnclear;
}

}  // namespace takens
