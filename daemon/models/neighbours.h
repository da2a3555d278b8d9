#pragma once

#include "models/analogues.h"
#include "models/direct_model.h"

namespace takens {

// Nearest neighbours in the delay buffer itself: it stores no examples, and always sees the newest ones.
class Neighbours final : public DirectModel {
 public:
  static Fit Train(const FitRequest& request);
  void Transfer(Archive& archive) override;

 private:
  bool ForecastBlock(const Table& table, Outlook out) const override {
    return analogues_.Predict(table, standard_.scale, reach_, out);
  }

  Analogues analogues_;
};

}  // namespace takens
