#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "stream/forecast.h"

namespace takens {

// The times at which forecasts go into InfluxDB, which replaces a point only if its time is the very same. A
// stream's clock follows its sensor's, so under jitter no two forecasts give a moment quite the same time.
// Here a moment keeps the time that it was first given, while that stays within half a step. Any thread may
// use it.
class PointTimes {
 public:
  // One for each step of the forecast, or none for a stream without times.
  std::vector<int64_t> Assign(std::string_view stream, const Forecast& forecast);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::vector<int64_t>> latest_;  // By stream.
  size_t bytes_ = 0;
};

}  // namespace takens
