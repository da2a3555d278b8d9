#include "models/neighbours.h"

#include "archive/archive.h"

namespace takens {

Fit Neighbours::Train(const Lesson& lesson) {
  auto model = std::make_unique<Neighbours>();
  model->standard_ = lesson.series.standard();
  model->reach_ = lesson.reach();
  const auto* earlier = lesson.Earlier<Neighbours>();
  model->analogues_ = earlier && !lesson.review ? earlier->analogues_ : ChooseAnalogues(lesson);
  return model;
}

void Neighbours::Transfer(Archive& archive) {
  TransferShape(archive);
  archive(analogues_);
}

}  // namespace takens
