#include "models/catalogue.h"

#include "models/autoregression.h"
#include "models/direct_mlp.h"
#include "models/direct_ridge.h"
#include "models/dynamics.h"
#include "models/iterated_mlp.h"
#include "models/iterated_ridge.h"
#include "models/naive.h"
#include "models/neighbours.h"
#include "models/reservoir_ridge.h"

namespace takens {

std::span<const ModelKind> Catalogue(Method method) {
  static constexpr ModelKind kLast = KindOf<LastValue>("last", Role::kNaive);
  static constexpr ModelKind kMedian = KindOf<RunningMedian>("median", Role::kNaive);
  static constexpr ModelKind kSeason = KindOf<LastSeason>("season", Role::kNaive);
  static constexpr ModelKind kRidge[] = {kLast, kMedian, kSeason,
                                         KindOf<IteratedRidge>("ridge", Role::kCheap)};
  static constexpr ModelKind kMlp[] = {kLast, kMedian, kSeason, KindOf<IteratedMlp>("mlp", Role::kCostly)};
  static constexpr ModelKind kAuto[] = {
      kLast,
      kMedian,
      kSeason,
      KindOf<Autoregression>("autoregression", Role::kCheap),
      KindOf<DirectRidge>("direct-ridge", Role::kCheap),
      KindOf<Neighbours>("neighbours", Role::kCheap),
      KindOf<DirectMlp>("direct-mlp", Role::kCostly),
      {kMlp[kNaiveModels].name, Role::kIterated, &IteratedMlp::TrainIfNonlinear, kMlp[kNaiveModels].blank},
      KindOf<ReservoirRidge>("reservoir", Role::kSpecialist),
      KindOf<Dynamics>("dynamics", Role::kSpecialist),
  };
  static_assert(std::size(kAuto) <= kMostModels);
  if (method == Method::kRidge) return kRidge;
  if (method == Method::kMlp) return kMlp;
  return kAuto;
}

}  // namespace takens
