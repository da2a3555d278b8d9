#include "models/catalogue.h"

#include "models/calendar_model.h"
#include "models/direct/direct_mlp.h"
#include "models/direct/direct_ridge.h"
#include "models/direct/neighbours.h"
#include "models/iterated/autoregression.h"
#include "models/iterated/iterated_mlp.h"
#include "models/iterated/iterated_ridge.h"
#include "models/iterated/local_kriging.h"
#include "models/iterated/polynomial_ridge.h"
#include "models/iterated/reservoir_ridge.h"
#include "models/model_kind.h"
#include "models/naive/last_season.h"
#include "models/naive/last_value.h"
#include "models/naive/running_median.h"
#include "models/prior/prior.h"
#include "models/state_space/dynamics.h"

namespace takens {

// Ids up to 17 have been given out.
ModelKinds BuiltInCatalogue(Method method) {
  static constexpr ModelKind kLast =
      KindOf<LastValue>(1, 1, "last", {.needs_no_fit = true, .naive = true, .fallback = true});
  static constexpr ModelKind kMedian =
      KindOf<RunningMedian>(2, 1, "median", {.needs_no_fit = true, .naive = true});
  static constexpr ModelKind kSeason =
      KindOf<LastSeason>(3, 1, "season", {.needs_no_fit = true, .naive = true});
  static constexpr ModelKind kRidge[] = {kLast, kMedian, kSeason,
                                         KindOf<IteratedRidge>(12, 1, "ridge", {.requested = true})};
  static constexpr ModelKind kMlp[] = {
      kLast, kMedian, kSeason,
      KindOf<IteratedMlp>(4, 1, "mlp", {.requested = true, .nonlinear = true, .costly = true})};
  constexpr ModelTraits kSpecialist{.nonlinear = true, .costly = true, .slow = true, .specialist = true};
  constexpr ModelTraits kSearcher{
      .nonlinear = true, .costly = true, .slow = true, .specialist = true, .searches = true};
  constexpr ModelTraits kInterpolator{
      .nonlinear = true, .costly = true, .slow = true, .specialist = true, .interpolates = true};
  static constexpr ModelKind kAuto[] = {
      kLast,
      kMedian,
      kSeason,
      KindOf<Prior>(13, 1, "prior", {.needs_no_fit = true, .prior = true, .slow = true}),
      KindOf<Autoregression>(11, Autoregression::kRevision, "autoregression", {}),
      KindOf<DirectRidge>(5, 1, "direct-ridge", {}),
      KindOf<Neighbours>(6, 1, "neighbours", {.nonlinear = true, .scans = true}),
      KindOf<DirectMlp>(7, 1, "direct-mlp", {.nonlinear = true, .costly = true}),
      KindOf<IteratedMlp>(8, 1, "mlp", {.nonlinear = true, .costly = true, .slow = true},
                          &IteratedMlp::TrainIfNonlinear),
      KindOf<ReservoirRidge>(9, 1, "reservoir", kSpecialist),
      KindOf<PolynomialRidge>(16, 1, "polynomial", kSpecialist, &PolynomialRidge::TrainIfNearlyExact),
      KindOf<LocalKriging>(17, 1, "kriging", kInterpolator),
      KindOf<Dynamics>(10, 1, "dynamics", kSearcher),
      KindOf<CalendarModel>(14, 1, "calendar", {.needs_no_fit = true, .needs_calendar = true}),
  };
  static_assert(std::size(kAuto) <= kMostModels);
  if (method == Method::kRidge) return kRidge;
  if (method == Method::kMlp) return kMlp;
  return kAuto;
}

}  // namespace takens
