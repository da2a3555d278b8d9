#pragma once

#include <deque>

#include "models/direct/direct_model.h"
#include "models/direct/stretched_series.h"
#include "models/perceptron.h"

namespace takens {

// An MLP from the long window to every lead at once, trained on absolute error. It also predicts its own
// error. Each window is centred on its latest value and scaled by its own variation, so that what is
// learned at one level and amplitude serves at others.
class DirectMlp final : public DirectModel {
 public:
  static Fit Train(const FitRequest& request);
  void Transfer(Archive& archive) override;

 private:
  // What the outputs mean: value = base[lead] + unit * output[lead].
  struct Frame {
    std::vector<double> base;
    std::vector<double> scratch;
    double unit = 1;
  };

  bool ForecastBlock(const Table& table, ForecastSpan out) const override;
  void WriteInputs(const LongWindow& window, const LongWindow::View& view, float* out, Frame& frame) const;
  void Learn(const FitRequest& request, const std::deque<StretchedSeries>& copies, bool warm);
  size_t profile_stride() const;
  size_t inputs() const;
  size_t outputs() const { return reach_ + (reach_ - 1) / numerics::kTargetsPerSpread + 1; }

  LongWindow window_;
  double least_unit_ = 1;
  Perceptron network_;
};

}  // namespace takens
