#pragma once

#include "models/direct/direct_model.h"
#include "models/direct/long_window.h"

namespace takens {

// A ridge regression for each lead, from the long window to the change from the latest value. Rows are
// weighted by the inverse of a pilot fit's error, which turns squared error into nearly absolute error.
// The weights are the mean over the few settings that did best on the held-back tail.
class DirectRidge final : public DirectModel {
 public:
  static Fit Train(const FitRequest& request);
  void Transfer(Archive& archive) override;

 private:
  friend class DirectRidgeTrainer;

  struct Setting {
    uint32_t blocks = 0;
    double alpha = 0;         // Relative to the mean square of a target.
    bool level_free = false;  // Ignores the level, as suits a series that wanders.

    void Transfer(Archive& archive);
  };

  bool ForecastBlock(const Table& table, ForecastSpan out) const override;
  // The constant, the level, the anomalies and the blocks; then each profile's coming change, by lead.
  void WriteFeatures(const LongWindow::View& view, double* out) const;
  // Standardised changes for each of reach_ leads, from the first `used` shared features.
  template <class T>
  void Apply(const std::vector<T>& weights, size_t used, const T* features, T* out) const;
  size_t shared() const { return 2 + window_.anomalies() + window_.blocks(); }

  LongWindow window_;
  std::vector<Setting> settings_;
  std::vector<float> weights_;  // Reading them is most of a forecast's cost.
  std::vector<double> spreads_;
};

}  // namespace takens
