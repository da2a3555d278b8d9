#pragma once

#include <memory>

#include "forecast/fitted_models.h"
#include "forecast/member.h"
#include "forecast/origin_schedule.h"
#include "forecast/verification.h"
#include "forecast/volatility.h"
#include "models/forecast_cache.h"

namespace takens {

class Calendar;
class CalendarMember;

// Serves forecasts from fitted models, and scores them as outcomes arrive. It is shown the table after each
// change, and keeps no part of it.
class Ensemble {
 public:
  Ensemble(const ForecastOptions& options, const Table& table);
  Ensemble(Ensemble&&) noexcept;
  Ensemble& operator=(Ensemble&&) noexcept;
  ~Ensemble();

  // As in HistoryListener. `ahead` more slots will follow before a forecast is wanted. OnAppend returns
  // whether the blend's errors have just shown a change.
  bool OnAppend(const Table& table, uint64_t ahead = 0);
  void OnGap();
  void OnRevision(const Table& table, double value);
  void OnResize(const Table& table);
  void RereadCalendar(const Table& table);

  // Something unusual has happened, so the weights must follow quickly.
  void Adapt();
  // The dynamics have changed, so the prior gets a new trial at once.
  void WakePrior();
  // The dynamics have changed, and the models have been fitted to the new ones alone.
  void RestartScores(const Table& table);
  // Every model gets a new trial.
  void ResetParticipation(const Table& table);
  // Those of the `due` models that take part in a refit. Call it once for each.
  ModelSet JoinRefit(ModelSet due);
  // Whether the specialists lead the forecast, and one that has no search is earning a part in that.
  bool ShownDeterministic() const;

  FittedModels fits() const;
  // Puts the `chosen` models to work, with the scores that they earned in a hindcast, if any.
  void Install(const FittedModels& fits, ModelSet chosen, const Table& table,
               std::optional<Verification> scores = std::nullopt);
  Verification TakeScores() &&;

  // The forecast of the next slot alone.
  double expected() const { return expected_; }
  void Predict(const Table& table, Prediction& out) const;
  // As in Forecaster.
  void WriteErrorPaths(const Table& table, std::vector<double>& paths) const;
  Accuracy accuracy() const;
  std::span<const Member> members() const { return members_; }
  // Null if it has none.
  const Calendar* calendar() const;

  void Transfer(Archive& archive);

 private:
  bool Verify(const Table& table, const OriginSchedule::Origin& origin);
  void Expect(const Table& table);
  void Reread(const Table& table);
  ModelSet Present() const;
  // The result refers to `room`, if the calendar has a forecast.
  Table WithCalendarForecast(Table table, size_t leads, CalendarForecast& room) const;
  // The steps that the present dynamics have lasted. An outage does not make a stream older.
  uint64_t Age(const Table& table) const;
  double MeanWeight(size_t model) const;

  // Unless `everyone` is asked, models without weight are only when one with weight falls short.
  void Forecast(Table table, size_t leads, bool everyone, EnsembleForecast& out) const;
  uint32_t Ask(const Member& member, const Table& table, ForecastSpan out) const;
  // The blend for the whole horizon, without the models' rows.
  const EnsembleForecast& Latest(const Table& table) const;

  size_t horizon_;
  size_t fallback_;
  std::optional<size_t> requested_;
  std::vector<Member> members_;
  Autoregression one_step_;
  uint64_t regime_start_ = 0;
  uint64_t values_reread_ = 0;  // The most that the history has held at a refit or a backfill.
  Verification verification_;
  OriginSchedule origins_;
  Volatility volatility_;
  std::unique_ptr<CalendarMember> calendar_;  // Null unless the stream can have a calendar.
  double lowest_ = 0;                         // Of the history at the last refit, and of the values since.
  double highest_ = 0;
  double expected_ = 0;
  // These only save time.
  mutable ForecastCache cache_;
  mutable EnsembleForecast latest_;  // It has no leads once anything has changed.
};

}  // namespace takens
