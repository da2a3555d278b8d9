#include "analysis/scorer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "series/circle.h"

namespace takens {
namespace {

constexpr uint64_t kLateSlots = 16;  // How long a forecast waits for a late outcome.
constexpr uint64_t kMostHeldLeads = 16'000'000;

void Accumulate(ErrorScore& total, const ErrorScore& part) {
  total.outcomes += part.outcomes;
  total.error += part.error;
  total.naive_error += part.naive_error;
  for (size_t i = 0; i < part.coverage.size(); ++i) total.coverage[i] += part.coverage[i];
}

void TurnSumsToMeans(ErrorScore& score) {
  const auto outcomes = static_cast<double>(std::max<uint64_t>(score.outcomes, 1));
  score.error /= outcomes;
  score.naive_error /= outcomes;
  for (double& share : score.coverage) share /= outcomes;
}

}  // namespace

void Scorer::Start(uint64_t from, uint64_t every) {
  from_ = from;
  every_ = every;
  FindNextOrigin();
}

void Scorer::FindNextOrigin() {
  const uint64_t origin = stream_.origin();
  next_origin_ =
      origin < from_ ? from_ : origin + std::min(every_ - (origin - from_) % every_, UINT64_MAX - origin);
}

void Scorer::OnOrigin() {
  const uint64_t origin = next_origin_;
  next_origin_ += std::min(every_, UINT64_MAX - origin);
  if (!stream_.can_predict() || origin > lasting_origin()) return;
  while (!held_.empty() &&
         held_.front().forecast.origin + held_.front().actuals.size() + kLateSlots < origin) {
    ReleaseOldest();
  }

  Held& held = held_.emplace_back();
  stream_.Predict(held.forecast);
  const size_t horizon = held.forecast.prediction.values.size();
  // The stream's own naive models, so that skill means the same as in its status. A counter's give
  // increments.
  held.naive = stream_.ForecastNaively();
  for (std::vector<double>& naive : held.naive) {
    if (stream_.settings().counter)
      std::inclusive_scan(naive.begin(), naive.end(), naive.begin(), std::plus(), latest_reading_);
  }
  held.actuals.assign(horizon, NAN);
  held.suspect.assign(horizon, false);
  if (horizon * horizon / every_ > kMostHeldLeads) {
    throw InvalidSettings(fmt::format(
        "at a horizon of {} steps, too many forecasts would await their outcomes: raise --every to {}",
        horizon, horizon * horizon / kMostHeldLeads + 1));
  }
}

void Scorer::OnReading(uint64_t origin, double value, bool suspect) {
  for (Held& held : held_) {
    const uint64_t lead = origin - held.forecast.origin - 1;
    if (lead >= held.actuals.size()) continue;
    held.actuals[lead] = value;
    held.suspect[lead] = suspect;
  }
  if (suspect || origin < latest_origin_) return;
  latest_origin_ = origin;
  latest_reading_ = value;
}

void Scorer::OnCrossing(AlarmSide side, uint64_t origin, std::optional<int64_t> time_ns) {
  std::vector<AlarmScore::Moment>& passes = passes_[static_cast<size_t>(side)];
  if (passes.empty() || passes.back().origin != origin) passes.push_back({origin, time_ns});
}

void Scorer::OnRegrid() {
  while (!held_.empty()) ReleaseOldest();
  examples_.clear();
}

void Scorer::OnRollback() {
  OnRegrid();
  if (!rollbacks_.empty()) rollbacks_.pop_front();
  const uint64_t origin = stream_.origin();
  FindNextOrigin();
  latest_origin_ = std::min(latest_origin_, origin);
  for (std::vector<AlarmScore::Moment>& passes : passes_) {
    for (AlarmScore::Moment& pass : passes) pass.origin = std::min(pass.origin, origin);
  }
}

void Scorer::ReleaseOldest() {
  const Held& held = held_.front();
  const Prediction& prediction = held.forecast.prediction;
  if (sums_.size() < held.actuals.size()) {
    sums_.resize(held.actuals.size(), {.coverage = std::vector<double>(prediction.bands.size())});
    naive_sums_.resize(held.actuals.size(), std::vector<double>(held.naive.size()));
  }
  for (size_t lead = 0; lead < held.actuals.size(); ++lead) {
    const auto near = [&, wrap = stream_.settings().wrap](double forecast) {
      return wrap ? Unwrapped(held.actuals[lead], forecast, *wrap) : held.actuals[lead];
    };
    const double actual = near(prediction.values[lead]);
    if (std::isnan(actual) || held.suspect[lead]) continue;
    ErrorScore& sum = sums_[lead];
    ++sum.outcomes;
    sum.error += std::abs(actual - prediction.values[lead]);
    for (size_t m = 0; m < held.naive.size(); ++m)
      naive_sums_[lead][m] += std::abs(near(held.naive[m][lead]) - held.naive[m][lead]);
    for (size_t i = 0; i < prediction.bands.size(); ++i) {
      const Band& band = prediction.bands[i];
      sum.coverage[i] += band.lower[lead] <= actual && actual <= band.upper[lead] ? 1 : 0;
    }
  }
  ++forecasts_;
  if (options_.on_forecast) options_.on_forecast(held.forecast, held.actuals);
  if (options_.example_steps > 0) KeepExample(held.forecast);
  held_.pop_front();
}

void Scorer::KeepExample(const Forecast& forecast) {
  if (!examples_.empty() &&
      forecast.origin <= examples_.back().origin + examples_.back().prediction.values.size())
    return;
  examples_.push_back(forecast);
  while (examples_.front().origin + options_.example_steps < forecast.origin) examples_.pop_front();
}

void Scorer::Finish(BacktestReport& report) {
  while (!held_.empty()) ReleaseOldest();
  report.forecasts = forecasts_;
  report.examples = std::move(examples_);
  for (size_t lead = 0; lead < sums_.size(); ++lead)
    sums_[lead].naive_error = std::ranges::min(naive_sums_[lead]);
  report.by_lead = std::move(sums_);
  report.overall.coverage.resize(stream_.settings().levels.size());
  for (ErrorScore& score : report.by_lead) {
    Accumulate(report.overall, score);
    TurnSumsToMeans(score);
  }
  TurnSumsToMeans(report.overall);
}

}  // namespace takens
