#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/glob_set.h"
#include "engine/report.h"
#include "http/exchange.h"
#include "wire/point_times.h"

namespace takens {

// The answer to /api/v1/forecasts: the latest forecasts as flat rows, for Grafana and for databases.
class RowTable {
 public:
  static constexpr size_t kMaxRows = 500'000;

  // `query` is what follows the "?". Throws std::invalid_argument, which says what is wrong with it.
  explicit RowTable(std::string_view query);

  bool Wants(std::string_view stream) const { return match_.empty() || match_.Matches(stream); }
  // Returns false once there are too many rows.
  bool Add(const StreamReport& report);
  HttpResponse Finish(PointTimes& point_times) const;

 private:
  enum class RowFormat : uint8_t { kJson, kCsv, kInflux };

  std::string Csv() const;

  RowFormat format_ = RowFormat::kJson;
  GlobSet match_;
  std::vector<std::pair<std::string, Forecast>> forecasts_;
  size_t rows_ = 0;
};

}  // namespace takens
