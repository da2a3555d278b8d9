#include "models/neighbours.h"

#include "archive/archive.h"

namespace takens {

Fit Neighbours::Train(const FitRequest& request) {
  auto model = std::make_unique<Neighbours>();
  model->standard_ = request.series.standard();
  model->reach_ = request.reach();
  const auto* earlier = request.Earlier<Neighbours>();
  model->analogues_ = earlier && !request.review ? earlier->analogues_ : ChooseAnalogues(request);
  return model;
}

void Neighbours::Transfer(Archive& archive) {
  TransferShape(archive);
  archive(3, analogues_);
}

}  // namespace takens
