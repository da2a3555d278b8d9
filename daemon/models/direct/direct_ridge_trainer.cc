#include "models/direct/direct_ridge_trainer.h"

#include <map>

namespace takens {

// All tuned, unless said otherwise. Penalties are relative to the mean square of a target.
constexpr size_t kLeastRidgeRows = 24, kMostRidgeRows = 4096;
constexpr size_t kPilotRows = 768, kChoiceRows = 256, kSpreadRows = 192;
constexpr size_t kSpreadRowsSkipped = 3;  // Spreads leave out the oldest one row in so many.
constexpr double kPilotPenalty = 3;
constexpr double kRecency = 2.2;            // The logarithm of the newest row's weight over the oldest's.
constexpr double kLeastRowError = 0.15;     // Of the typical error, added to a row's to bound its weight.
constexpr double kUnitPenaltyBlock = 16.0;  // Block b has the penalty (b / this)
constexpr double kPenaltyExponent = 1.5;    // to this power.
constexpr double kProfilePenalty = 0.5;
constexpr uint32_t kSpanGrowth = 4;  // The spans tried are the powers of this.
constexpr double kCoarsePenalties[] = {100.0, 1.0, 1e-2};
constexpr double kPenaltyFactors[] = {10.0, 0.1, 1e-3, 1e-6};  // Tried on the best of those.
constexpr size_t kMostAveraged = 6;                            // Settings,
constexpr double kNearBest = 1.03;                             // each within this factor of the least error.
constexpr double kInfinitePenalty = 1e30;  // Derived: it leaves a weight below rounding error.
constexpr double kLeastPower = 1e-30, kLeastPilotError = 1e-15;  // Derived: the size of rounding error.

DirectRidgeTrainer::DirectRidgeTrainer(DirectRidge& model, const FitRequest& request)
    : model_(model),
      request_(request),
      leads_(model.reach_),
      examples_(model.window_, request.series, leads_, kMostRidgeRows),
      row_(model.shared() + (model.window_.profiles() + 1) * leads_),
      predicted_(leads_),
      typical_error_(kLeastPilotError) {}

bool DirectRidgeTrainer::Run(bool choose) {
  const std::span<const size_t> origins = examples_.origins();
  if (origins.size() < kLeastRidgeRows) return false;
  const size_t split = origins.size() * (Series::kHeldBackPart - 1) / Series::kHeldBackPart;
  FitPilot(choose ? origins.first(split) : origins);

  numerics::MultiRidge ridge = Blank();
  AddRows(ridge, origins.first(split));
  if (choose) Choose(ridge, origins.subspan(split));
  AddRows(ridge, origins.subspan(split));
  if (model_.settings_.empty()) return false;

  const Setting widest = std::ranges::max(model_.settings_, {}, &Setting::blocks);
  const size_t own = model_.window_.profiles() * leads_;
  std::vector<double> mean(Used(widest) * leads_ + own);
  for (const Setting& setting : model_.settings_) {
    const std::vector<double> weights = Solve(ridge, setting);
    if (weights.empty()) return false;
    for (size_t i = 0; i < weights.size(); ++i) {
      const size_t skipped = i + own < weights.size() ? 0 : mean.size() - weights.size();
      mean[i + skipped] += weights[i] / model_.settings_.size();
    }
  }
  model_.weights_.assign(mean.begin(), mean.end());
  model_.spreads_ =
      Errors(mean, Used(widest), Rows(origins.subspan(origins.size() / kSpreadRowsSkipped), kSpreadRows));
  model_.window_.KeepBlocks(widest.blocks);
  return true;
}

size_t DirectRidgeTrainer::Used(const Setting& setting) const {
  return model_.shared() - model_.window_.blocks() + setting.blocks;
}

numerics::MultiRidge DirectRidgeTrainer::Blank() const {
  return {static_cast<int>(model_.shared()), static_cast<int>(model_.window_.profiles()),
          static_cast<int>(leads_)};
}

// A filled slot has no target, so the row takes the pilot's prediction there and learns nothing new.
void DirectRidgeTrainer::WriteRow(size_t origin, std::span<double> row) {
  const LongWindow::View view = examples_.At(origin);
  model_.WriteFeatures(view, row.data());
  if (!pilot_.empty()) model_.Apply(pilot_, model_.shared(), row.data(), predicted_.data());
  const double unit = 1 / model_.standard_.scale;
  const std::span<double> targets = row.last(leads_);
  for (size_t lead = 0; lead < leads_; ++lead) {
    const bool known = pilot_.empty() || !std::isnan(request_.series.Target(origin + lead));
    targets[lead] = known ? (view.values[lead] - view.values[-1]) * unit : predicted_[lead];
  }
}

DirectRidgeTrainer::Matrix DirectRidgeTrainer::Rows(std::span<const size_t> origins, size_t most) {
  Matrix rows(std::min(most, origins.size()), row_);
  for (size_t i = 0; i < rows.size(); ++i) WriteRow(origins[i * origins.size() / rows.size()], rows[i]);
  return rows;
}

void DirectRidgeTrainer::FitPilot(std::span<const size_t> origins) {
  const Matrix rows = Rows(origins, kPilotRows);
  numerics::MultiRidge ridge = Blank();
  ridge.Add(rows.size(), [&](size_t i, std::span<double> row) { std::ranges::copy(rows[i], row.begin()); });
  for (const auto& row : rows) {
    for (const double target : std::span(row).last(leads_))
      power_ += target * target / (leads_ * rows.size());
  }
  power_ += kLeastPower;
  pilot_ = Solve(ridge, {static_cast<uint32_t>(model_.window_.blocks()), kPilotPenalty});
  if (pilot_.empty()) return;
  for (const double error : Errors(pilot_, model_.shared(), rows)) typical_error_ += error / leads_;
}

void DirectRidgeTrainer::AddRows(numerics::MultiRidge& ridge, std::span<const size_t> origins) {
  ridge.Add(request_.proceed() ? origins.size() : 0, [&](size_t i, std::span<double> row) {
    WriteRow(origins[i], row);
    double error = 0;
    for (size_t lead = 0; lead < leads_; ++lead)
      error += std::abs(row.last(leads_)[lead] - predicted_[lead]) / leads_;
    const double recency =
        std::exp(kRecency * (static_cast<double>(origins[i]) / request_.series.size() - 1));
    const double root = std::sqrt(recency * typical_error_ / (error + kLeastRowError * typical_error_));
    for (double& value : row) value *= root;
  });
}

// Older blocks are penalised more, as a prior that recent values matter most.
std::vector<double> DirectRidgeTrainer::Solve(const numerics::MultiRidge& ridge,
                                              const Setting& setting) const {
  std::vector<double> penalties(model_.shared() + model_.window_.profiles(), setting.alpha * power_);
  const size_t first_block = 2 + model_.window_.anomalies();
  for (size_t block = 0; block < model_.window_.blocks(); ++block) {
    penalties[first_block + block] *= std::pow((block + 1) / kUnitPenaltyBlock, kPenaltyExponent);
  }
  for (size_t i = model_.shared(); i < penalties.size(); ++i) penalties[i] *= kProfilePenalty;
  if (setting.level_free) penalties[1] = kInfinitePenalty;
  return ridge.Solve(penalties, Used(setting));
}

std::vector<double> DirectRidgeTrainer::Errors(const std::vector<double>& weights, size_t used,
                                               const Matrix& rows) {
  std::vector<double> errors(leads_);
  for (const auto& row : rows) {
    model_.Apply(weights, used, row.data(), predicted_.data());
    for (size_t lead = 0; lead < leads_; ++lead) {
      errors[lead] += std::abs(row[row.size() - leads_ + lead] - predicted_[lead]) / rows.size();
    }
  }
  return errors;
}

void DirectRidgeTrainer::Choose(const numerics::MultiRidge& ridge, std::span<const size_t> origins) {
  const Matrix rows =
      Rows(origins.subspan(std::min(origins.size() / Series::kHeldBackPart, leads_)), kChoiceRows);
  std::multimap<double, Setting> ranking;
  const auto consider = [&](Setting setting) {
    const std::vector<double> weights = Solve(ridge, setting);
    if (weights.empty()) return;
    double error = 0;
    for (const double at_lead : Errors(weights, Used(setting), rows)) error += at_lead;
    if (std::isfinite(error)) ranking.emplace(error, setting);
  };
  for (uint32_t span = kSpanGrowth, blocks = 0; blocks < model_.window_.blocks() && request_.proceed();
       span *= kSpanGrowth) {
    blocks = model_.window_.BlocksWithin(span);
    for (const double alpha : kCoarsePenalties) consider({blocks, alpha, false});
  }
  if (ranking.empty()) return;
  Setting best = ranking.begin()->second;
  consider({best.blocks, best.alpha, true});
  best = ranking.begin()->second;
  for (const double factor : kPenaltyFactors) consider({best.blocks, best.alpha * factor, best.level_free});
  for (const auto& [error, setting] : ranking) {
    if (model_.settings_.size() == kMostAveraged || error > kNearBest * ranking.begin()->first) break;
    model_.settings_.push_back(setting);
  }
}

}  // namespace takens
