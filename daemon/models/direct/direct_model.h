#pragma once

#include "models/fit_request.h"

namespace takens {

// A model that predicts a block of leads at once, so that its errors do not compound within the block.
// A longer horizon is reached by appending the block to the target and predicting again.
class DirectModel : public Model {
 public:
  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const final;

 protected:
  // Predicts at most reach_ leads. Returns false if the table lacks what it needs. The table has a cache,
  // and may have no slots.
  virtual bool ForecastBlock(const Table& table, ForecastSpan out) const = 0;
  void TransferShape(Archive& archive);

  Standard standard_;
  size_t reach_ = 1;
};

}  // namespace takens
