#include "forecast/roster.h"

#include "archive/archive.h"

namespace takens {

void Roster::Transfer(Archive& archive, std::span<const ModelKind> kinds) {
  archive(sentinel, first_slot);
  for (size_t m = 0; m < kinds.size(); ++m) {
    bool fitted = models[m] != nullptr;
    archive(fitted);
    archive.Require(fitted || m >= kNaiveModels, "a naive model is missing");
    if (archive.loading()) models[m] = fitted ? kinds[m].blank() : nullptr;
    if (fitted) archive(const_cast<Model&>(*models[m]));
  }
}

}  // namespace takens
