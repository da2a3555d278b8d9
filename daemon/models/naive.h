#pragma once

#include "models/fit_request.h"

namespace takens {

// The latest value, carried across gaps. Its spread grows as a random walk's.
class LastValue final : public Model {
 public:
  static Fit Train(const FitRequest& /*request*/) { return nullptr; }
  size_t Forecast(const Table& table, std::span<const double> memory, Outlook out) const override;
  void Transfer(Archive& /*archive*/) override {}
};

// The median of the recent values.
class RunningMedian final : public Model {
 public:
  static Fit Train(const FitRequest& /*request*/) { return nullptr; }
  size_t Forecast(const Table& table, std::span<const double> memory, Outlook out) const override;
  void Transfer(Archive& /*archive*/) override {}
};

// The same phase of the latest cycle that holds it. Silent until a cycle has been found.
class LastSeason final : public Model {
 public:
  static Fit Train(const FitRequest& request);
  size_t Forecast(const Table& table, std::span<const double> memory, Outlook out) const override;
  void Transfer(Archive& archive) override;

 private:
  uint32_t period_ = 0;
  double error_ = 0;
};

}  // namespace takens
