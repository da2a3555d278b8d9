#pragma once

#include <array>
#include <deque>
#include <vector>

#include "analysis/backtest.h"
#include "stream/stream.h"

namespace takens {

// Asks a stream for a forecast at each chosen origin, holds it until its outcomes have come, and scores it.
class Scorer final : public StreamObserver {
 public:
  // `rollbacks` is from FindRollbacks. Origins that they will take back are passed over.
  Scorer(const Stream& stream, const BacktestOptions& options, std::deque<uint64_t> rollbacks)
      : stream_(stream), options_(options), rollbacks_(std::move(rollbacks)) {}

  // The highest origin that the stream will not fall back from.
  uint64_t lasting_origin() const { return rollbacks_.empty() ? UINT64_MAX : rollbacks_.front(); }

  void Start(uint64_t from, uint64_t every);
  // Scores the forecasts that are still held, and fills in the report's scores.
  void Finish(BacktestReport& report);
  // The readings that passed the limit on this side.
  const std::vector<AlarmScore::Moment>& passes(AlarmSide side) const {
    return passes_[static_cast<size_t>(side)];
  }

  uint64_t next_origin() const override { return next_origin_; }
  void OnOrigin() override;
  void OnReading(uint64_t origin, double value, bool suspect) override;
  void OnCrossing(AlarmSide side, uint64_t origin, std::optional<int64_t> time_ns) override;
  void OnRegrid() override;
  void OnRollback() override;

 private:
  struct Held {
    Forecast forecast;
    std::vector<std::vector<double>> naive;
    std::vector<double> actuals;
    std::vector<bool> suspect;
  };

  void FindNextOrigin();
  void ReleaseOldest();
  void KeepExample(const Forecast& forecast);

  const Stream& stream_;
  const BacktestOptions& options_;
  std::deque<uint64_t> rollbacks_;
  uint64_t next_origin_ = UINT64_MAX;
  uint64_t from_ = UINT64_MAX;
  uint64_t every_ = 1;
  uint64_t forecasts_ = 0;
  uint64_t latest_origin_ = 0;
  double latest_reading_ = 0;
  std::deque<Forecast> examples_;
  std::deque<Held> held_;
  std::vector<ErrorScore> sums_;  // By lead.
  std::vector<std::vector<double>> naive_sums_;
  std::array<std::vector<AlarmScore::Moment>, 2> passes_;
};

}  // namespace takens
