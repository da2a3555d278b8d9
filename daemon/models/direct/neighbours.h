#pragma once

#include "archive/archive.h"
#include "models/analogues.h"
#include "models/direct/direct_model.h"

namespace takens {

// Nearest neighbours in the delay buffer itself: it stores no examples, and always sees the newest ones.
class Neighbours final : public DirectModel {
 public:
  static Fit Train(const FitRequest& request) {
    auto model = std::make_unique<Neighbours>();
    model->standard_ = request.series.standard();
    model->reach_ = request.reach();
    const auto* earlier = request.Earlier<Neighbours>();
    model->analogues_ = earlier && !request.review ? earlier->analogues_ : ChooseAnalogues(request);
    return model;
  }

  void Transfer(Archive& archive) override {
    TransferShape(archive);
    archive(3, analogues_);
  }

 private:
  bool ForecastBlock(const Table& table, ForecastSpan out) const override {
    return analogues_.Predict(table, standard_.scale, reach_, out);
  }

  Analogues analogues_;
};

}  // namespace takens
