#include "forecast/ensemble.h"

#include <cassert>
#include <cmath>
#include <tuple>

#include "forecast/calendar_member.h"
#include "forecast/combination.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// A trend may carry on, at this many times the pace that crossed the whole range within the history. Tuned.
constexpr double kFastestTrend = 4;
constexpr int kUnstableDivisor = 2;  // An unstable run is trusted for the first of so many parts. Tuned.
// Derived: the first lets rounding off a constant pass, and the second keeps a band's edges finite.
constexpr double kLeastRelativeRange = 1e-9;
constexpr double kLargestSpread = 1e6 * kLargestValue;
constexpr double kSpreadOfRange = 0.25;  // Derived: the mean deviation of a uniform law, over its range.
// The specialists' summed weight. Less may be only a place in a blend, which a noisy cycle can give. Tuned.
constexpr double kDeterministicWeight = 0.6;

}  // namespace

Ensemble::Ensemble(const ForecastOptions& options, const Table& table)
    : horizon_(options.horizon),
      fallback_(FindModel(options.kinds(), &ModelTraits::fallback)),
      members_(options.kinds().begin(), options.kinds().end()),
      verification_(options) {
  if (const size_t m = FindModel(options.kinds(), &ModelTraits::requested); m < members_.size())
    requested_ = m;
  if (options.calendar_bins > 0 && ModelsWith(options.kinds(), &ModelTraits::needs_calendar).any())
    calendar_ = std::make_unique<CalendarMember>(options.calendar_bins, horizon_);
  Reread(table);
}

Ensemble::Ensemble(Ensemble&&) noexcept = default;
Ensemble& Ensemble::operator=(Ensemble&&) noexcept = default;
Ensemble::~Ensemble() = default;

const Calendar* Ensemble::calendar() const { return calendar_ ? &calendar_->calendar() : nullptr; }

bool Ensemble::OnAppend(const Table& table, uint64_t ahead) {
  assert(table.unbroken > 0);
  const double value = table.target.back();
  const bool observed = table.slots.back() == Slot::kObserved;
  if (table.target.size() == 1) lowest_ = highest_ = expected_ = value;
  lowest_ = std::min(lowest_, value);
  highest_ = std::max(highest_, value);
  for (Member& member : members_) {
    if (!member.memory.empty() && member.present())
      member.model->Track(observed ? value : NAN, member.memory);
  }
  if (calendar_) calendar_->OnAppend(table);
  const auto origin = origins_.Advance(table.target.size(), horizon_, verification_.mature() ? ahead : 0);
  // Errors that are usual for the hour are no surprise.
  const double scale = calendar_ ? calendar_->calendar().latest_scale() : 1;
  if (observed)
    volatility_.Note(std::min(std::abs(value - expected_) / scale, kLargestValue), origins_.steps());
  Expect(table);
  return origin && (origin->regular || !requested_) && Verify(table, *origin);
}

bool Ensemble::Verify(const Table& table, const OriginSchedule::Origin& origin) {
  const bool changed = verification_.Score(table, Present(), Age(table), origin.spacing);
  for (size_t m = 0; m < members_.size(); ++m) {
    if (members_[m].model) members_[m].participation.NoteWeight(members_[m].kind->traits, MeanWeight(m));
  }
  thread_local EnsembleForecast forecast;
  thread_local CalendarForecast calendar_forecast;
  const Table informed = WithCalendarForecast(table, origin.leads, calendar_forecast);
  Forecast(informed, origin.leads, /*everyone=*/true, forecast);
  if (informed.calendar_forecast != nullptr) calendar_->AmendAndAwait(informed, forecast);
  // Behind a requested model that answers, the weights are only a fallback.
  const bool idle = requested_ && forecast.answered[*requested_] == forecast.leads && !origin.thorough;
  using enum Verification::Purpose;
  verification_.AddPending(table.end, forecast, !origin.regular ? kWeights : idle ? kBands : kAll);
  return changed;
}

void Ensemble::OnGap() {
  latest_.leads = 0;
  for (Member& member : members_) std::ranges::fill(member.memory, 0);
}

void Ensemble::OnRevision(const Table& table, double value) {
  cache_.Clear();
  lowest_ = std::min(lowest_, value);
  highest_ = std::max(highest_, value);
  Expect(table);
}

void Ensemble::OnResize(const Table& table) {
  verification_.DropPending();
  ResetParticipation(table);
  RereadCalendar(table);
}

void Ensemble::RereadCalendar(const Table& table) {
  if (calendar_) calendar_->Reread(table);
  latest_.leads = 0;
}

void Ensemble::Expect(const Table& table) {
  latest_.leads = 0;
  if (const double next = one_step_.Next(table); std::abs(next) <= kLargestValue) {
    expected_ = next;
  } else if (table.unbroken > 0) {
    expected_ = table.target.back();
  }
}

uint64_t Ensemble::Age(const Table& table) const {
  return std::min(table.end - std::min(regime_start_, table.end), std::max(origins_.steps(), values_reread_));
}

void Ensemble::Reread(const Table& table) {
  cache_.Clear();
  values_reread_ = std::max<uint64_t>(values_reread_,
                                      table.slots.size() - std::ranges::count(table.slots, Slot::kMissing));
  const auto latest = std::find_if_not(table.target.rbegin(), table.target.rend(),
                                       [](double value) { return std::isnan(value); });
  if (latest != table.target.rend()) {
    expected_ = *latest;
    std::tie(lowest_, highest_) = numerics::Extremes(table.target);
  }
  for (Member& member : members_)
    member.memory = member.model ? member.model->WarmUp(table) : std::vector<double>();
  Expect(table);
}

void Ensemble::Adapt() {
  if (origins_.Intensify()) verification_.NoteBreak();
}

void Ensemble::WakePrior() {
  for (Member& member : members_) {
    if (member.kind->traits.prior) member.participation = {};
  }
}

void Ensemble::RestartScores(const Table& table) {
  verification_.Restart();
  ResetParticipation(table);
}

void Ensemble::ResetParticipation(const Table& table) {
  for (Member& member : members_) member.participation = {};
  Reread(table);  // A resting model's memory stood still.
}

ModelSet Ensemble::JoinRefit(ModelSet due) {
  ModelSet searches;
  for (size_t m = 0; m < members_.size(); ++m) {
    Member& member = members_[m];
    const ModelTraits& traits = member.kind->traits;
    searches[m] = due[m] && traits.searches;
    if (due[m] && (traits.costly || traits.slow) && m != requested_)
      due[m] = member.participation.JoinsRefit(traits, member.model != nullptr, MeanWeight(m));
  }
  // A search loses to the other specialists until the day that it succeeds, so it goes on while they earn.
  return ShownDeterministic() ? due | searches : due;
}

bool Ensemble::ShownDeterministic() const {
  double weight = 0;
  bool earning = false;
  for (size_t m = 0; m < members_.size(); ++m) {
    const Member& member = members_[m];
    if (!member.kind->traits.specialist || !member.model) continue;
    weight += MeanWeight(m);
    earning = earning || (!member.kind->traits.searches && member.participation.earning());
  }
  return earning && weight >= kDeterministicWeight;
}

FittedModels Ensemble::fits() const {
  FittedModels fits{.one_step = one_step_, .regime_start = regime_start_};
  for (const Member& member : members_) fits.models.push_back(member.model);
  return fits;
}

void Ensemble::Install(const FittedModels& fits, ModelSet chosen, const Table& table,
                       std::optional<Verification> scores) {
  for (size_t m = 0; m < members_.size(); ++m) {
    if (!chosen[m]) continue;
    Member& member = members_[m];
    const Model* next = fits.models[m].get();
    assert(next != nullptr || !member.kind->traits.needs_no_fit);
    if (member.model && next != member.model.get() && !(next && next->Continues(*member.model)))
      verification_.ResetScores(m);
    if (next != member.model.get()) member.participation.NoteFit();
    member.model = fits.models[m];
    member.outdated = false;
  }
  // The fallback is among the models of each cheap refit.
  if (chosen[fallback_]) std::tie(one_step_, regime_start_) = std::tie(fits.one_step, fits.regime_start);
  if (scores) {
    verification_ = std::move(*scores);
    for (size_t m = 0; m < members_.size(); ++m) {
      const ModelTraits& traits = members_[m].kind->traits;
      if (chosen[m] || traits.needs_no_fit) members_[m].participation.NoteHindcast(traits, MeanWeight(m));
    }
  }
  Reread(table);
  verification_.Reweigh(Present(), Age(table));
}

Verification Ensemble::TakeScores() && {
  verification_.DropPending();
  return std::move(verification_);
}

ModelSet Ensemble::Present() const {
  const bool has_calendar = calendar_ && calendar_->calendar().ready();
  ModelSet present;
  for (size_t m = 0; m < members_.size(); ++m)
    present[m] = members_[m].present() && (has_calendar || !members_[m].kind->traits.needs_calendar);
  return present;
}

Table Ensemble::WithCalendarForecast(Table table, size_t leads, CalendarForecast& room) const {
  if (calendar_ && calendar_->calendar().WriteForecast(table, leads, room)) table.calendar_forecast = &room;
  return table;
}

double Ensemble::MeanWeight(size_t model) const {
  if (requested_ && members_[*requested_].model) return model == requested_ ? 1 : 0;
  return verification_.blend().MeanWeight(model);
}

// A run that goes implausibly far is unstable, and was already wrong well before it got there.
uint32_t Ensemble::Ask(const Member& member, const Table& table, ForecastSpan out) const {
  if (!member.present()) return 0;
  const size_t answered = member.model->Forecast(table, member.memory, out);
  assert(answered <= out.size());
  if (member.kind->traits.needs_calendar) return answered;  // It remembers values that the history has lost.
  const double range = highest_ - lowest_ + kLeastRelativeRange * std::abs(highest_);
  const double pace = kFastestTrend * range / table.target.size();
  const size_t plausible =
      std::min(numerics::CountWithin(out.values.first(answered), lowest_ - range, highest_ + range, pace),
               numerics::CountWithin(out.spreads.first(answered), 0, kLargestSpread));
  return plausible < answered ? plausible / kUnstableDivisor : answered;
}

void Ensemble::Forecast(Table table, size_t leads, bool everyone, EnsembleForecast& out) const {
  table.cache = &cache_;
  table.regime_start = regime_start_;
  table.age = Age(table);
  thread_local std::vector<double> spreads;
  out.leads = leads;
  out.answered.assign(members_.size(), 0);
  out.values.resize(members_.size() * leads);
  spreads.resize(out.values.size());
  // These rows are saved, and must not depend on what the memory held before.
  if (everyone) std::ranges::fill(out.values, 0);
  out.skew.assign(leads, 0);
  const auto row = [&](size_t m) {
    ForecastSpan own = ForecastSpan{out.values, spreads}.Part(m * leads, leads);
    if (members_[m].kind->traits.prior) own.skews = out.skew;
    return own;
  };

  for (const bool weighty : {true, false}) {
    for (size_t m = 0; m < members_.size() && (weighty || everyone); ++m) {
      if (weighty != (MeanWeight(m) > 0)) continue;
      out.answered[m] = Ask(members_[m], table, row(m));
      everyone = everyone || out.answered[m] < leads;
    }
  }
  if (everyone && out.answered[fallback_] < leads) {
    // A gap has outlasted the whole history.
    std::ranges::fill(row(fallback_).values, expected_);
    std::ranges::fill(row(fallback_).spreads, kSpreadOfRange * (highest_ - lowest_));
    out.answered[fallback_] = leads;
  }
  Combine(verification_.blend(), spreads, volatility_.factor(), requested_, out);
}

const EnsembleForecast& Ensemble::Latest(const Table& table) const {
  if (latest_.leads > 0) return latest_;
  thread_local std::vector<double> rows;
  latest_.values.swap(rows);
  thread_local CalendarForecast calendar_forecast;
  const Table informed = WithCalendarForecast(table, horizon_, calendar_forecast);
  Forecast(informed, horizon_, /*everyone=*/false, latest_);
  if (informed.calendar_forecast != nullptr) calendar_->Amend(informed, latest_);
  latest_.values.swap(rows);
  return latest_;
}

void Ensemble::Predict(const Table& table, Prediction& out) const {
  const EnsembleForecast& forecast = Latest(table);
  out.values = forecast.blended;
  verification_.calibration().WriteBands(forecast, out.bands);
  out.skilful_steps = verification_.skill().skilful_steps();
  size_t heaviest = fallback_;
  for (size_t m = 0; m < members_.size(); ++m) {
    if (forecast.answered[m] > 0 && MeanWeight(m) > MeanWeight(heaviest)) heaviest = m;
  }
  out.model = members_[heaviest].kind->name;
}

void Ensemble::WriteErrorPaths(const Table& table, std::vector<double>& paths) const {
  thread_local std::vector<double> scales;
  scales.resize(horizon_);
  const Calibration& calibration = verification_.calibration();
  calibration.WriteScales(Latest(table), calibration.factors(), scales);
  verification_.paths().Write(scales, Latest(table).skew, paths);
}

Accuracy Ensemble::accuracy() const {
  Accuracy accuracy{.coverage = verification_.calibration().coverage()};
  verification_.skill().Report(accuracy);
  double own_weight = 0;
  for (size_t m = 0; m < members_.size(); ++m) {
    const ModelKind& kind = *members_[m].kind;
    if (MeanWeight(m) > 0) accuracy.models.push_back({std::string(kind.name), MeanWeight(m)});
    if (kind.traits.nonlinear) accuracy.nonlinear_weight += MeanWeight(m);
    if (!kind.traits.prior) own_weight += MeanWeight(m);
  }
  // The prior suits linear and nonlinear signals alike, so its weight is a sign of neither.
  if (own_weight > 0) accuracy.nonlinear_weight /= own_weight;
  std::ranges::stable_sort(accuracy.models, std::greater(), &Accuracy::Share::weight);
  return accuracy;
}

void Ensemble::Transfer(Archive& archive) {
  archive(1, [&](Archive& by_id) {
    for (Member& member : members_) by_id(member.kind->id, member);
  });
  uint32_t revision = Autoregression::kRevision;
  archive(10, revision);
  if (revision == Autoregression::kRevision) {
    archive(2, one_step_);
  } else {
    members_[fallback_].outdated = true;  // Its refit brings a new one.
  }
  archive(3, regime_start_)(4, verification_)(5, origins_)(6, volatility_);
  archive(7, lowest_)(8, highest_)(9, expected_)(11, values_reread_);
  if (calendar_ && (!archive.loading() || archive.Has(14))) archive(14, *calendar_);
  archive.Require(-kLargestValue <= lowest_ && lowest_ <= highest_ && highest_ <= kLargestValue &&
                      std::abs(expected_) <= kLargestValue,
                  "a running statistic is invalid");
}

}  // namespace takens
