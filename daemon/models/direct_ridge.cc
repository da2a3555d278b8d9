#include "models/direct_ridge.h"

#include <map>

#include "archive/archive.h"
#include "numerics/multi_ridge.h"
#include "numerics/vectors.h"

namespace takens {

class DirectRidge::Trainer {
 public:
  Trainer(DirectRidge& model, const FitRequest& request)
      : model_(model),
        request_(request),
        leads_(model.reach_),
        examples_(model.window_, request.series, leads_, 4096),
        row_(model.shared() + (model.window_.profiles() + 1) * leads_),
        predicted_(leads_) {}

  bool Run(bool choose) {
    const std::span<const size_t> origins = examples_.origins();
    if (origins.size() < 24) return false;
    const size_t split = origins.size() * 3 / 4;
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
    model_.spreads_ = Errors(mean, Used(widest), Rows(origins.subspan(origins.size() / 3), 192));
    model_.window_.KeepBlocks(widest.blocks);
    return true;
  }

 private:
  using Table = std::vector<std::vector<double>>;

  size_t Used(const Setting& setting) const {
    return model_.shared() - model_.window_.blocks() + setting.blocks;
  }

  numerics::MultiRidge Blank() const {
    return {static_cast<int>(model_.shared()), static_cast<int>(model_.window_.profiles()),
            static_cast<int>(leads_)};
  }

  // A filled slot has no target, so the row takes the pilot's prediction there and learns nothing new.
  void WriteRow(size_t origin, std::span<double> row) {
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

  Table Rows(std::span<const size_t> origins, size_t most) {
    Table rows(std::min(most, origins.size()), row_);
    for (size_t i = 0; i < rows.size(); ++i) WriteRow(origins[i * origins.size() / rows.size()], rows[i]);
    return rows;
  }

  void FitPilot(std::span<const size_t> origins) {
    const Table rows = Rows(origins, 768);
    numerics::MultiRidge ridge = Blank();
    ridge.Add(rows.size(), [&](size_t i, std::span<double> row) { std::ranges::copy(rows[i], row.begin()); });
    for (const auto& row : rows) {
      for (const double target : std::span(row).last(leads_))
        power_ += target * target / (leads_ * rows.size());
    }
    power_ += 1e-30;
    pilot_ = Solve(ridge, {static_cast<uint32_t>(model_.window_.blocks()), 3});
    if (pilot_.empty()) return;
    for (const double error : Errors(pilot_, model_.shared(), rows)) typical_error_ += error / leads_;
  }

  void AddRows(numerics::MultiRidge& ridge, std::span<const size_t> origins) {
    ridge.Add(request_.proceed() ? origins.size() : 0, [&](size_t i, std::span<double> row) {
      WriteRow(origins[i], row);
      double error = 0;
      for (size_t lead = 0; lead < leads_; ++lead)
        error += std::abs(row.last(leads_)[lead] - predicted_[lead]) / leads_;
      const double recency = std::exp(2.2 * (1.0 * origins[i] / request_.series.size() - 1));
      const double root = std::sqrt(recency * typical_error_ / (error + 0.15 * typical_error_));
      for (double& value : row) value *= root;
    });
  }

  // Older blocks are penalised more, as a prior that the recent past matters most.
  std::vector<double> Solve(const numerics::MultiRidge& ridge, const Setting& setting) const {
    std::vector<double> penalties(model_.shared() + model_.window_.profiles(), setting.alpha * power_);
    const size_t first_block = 2 + model_.window_.anomalies();
    for (size_t block = 0; block < model_.window_.blocks(); ++block) {
      penalties[first_block + block] *= std::pow((block + 1) / 16.0, 1.5);
    }
    for (size_t i = model_.shared(); i < penalties.size(); ++i) penalties[i] *= 0.5;
    if (setting.level_free) penalties[1] = 1e30;
    return ridge.Solve(penalties, Used(setting));
  }

  std::vector<double> Errors(const std::vector<double>& weights, size_t used, const Table& rows) {
    std::vector<double> errors(leads_);
    for (const auto& row : rows) {
      model_.Apply(weights, used, row.data(), predicted_.data());
      for (size_t lead = 0; lead < leads_; ++lead) {
        errors[lead] += std::abs(row[row.size() - leads_ + lead] - predicted_[lead]) / rows.size();
      }
    }
    return errors;
  }

  void Choose(const numerics::MultiRidge& ridge, std::span<const size_t> origins) {
    const Table rows = Rows(origins.subspan(std::min(origins.size() / 4, leads_)), 256);
    std::multimap<double, Setting> ranking;
    const auto consider = [&](Setting setting) {
      const std::vector<double> weights = Solve(ridge, setting);
      if (weights.empty()) return;
      double error = 0;
      for (const double at_lead : Errors(weights, Used(setting), rows)) error += at_lead;
      if (std::isfinite(error)) ranking.emplace(error, setting);
    };
    for (uint32_t span = 4, blocks = 0; blocks < model_.window_.blocks() && request_.proceed(); span *= 4) {
      blocks = model_.window_.BlocksWithin(span);
      for (const double alpha : {100.0, 1.0, 1e-2}) consider({blocks, alpha, false});
    }
    if (ranking.empty()) return;
    Setting best = ranking.begin()->second;
    consider({best.blocks, best.alpha, true});
    best = ranking.begin()->second;
    for (const double factor : {10.0, 0.1, 1e-3, 1e-6})
      consider({best.blocks, best.alpha * factor, best.level_free});
    for (const auto& [error, setting] : ranking) {
      if (model_.settings_.size() == 6U || error > 1.03 * ranking.begin()->first) break;
      model_.settings_.push_back(setting);
    }
  }

  DirectRidge& model_;
  const FitRequest& request_;
  size_t leads_;
  LongWindow::Examples examples_;
  std::vector<double> row_, predicted_, pilot_;
  double power_ = 0;
  double typical_error_ = 1e-15;
};

Fit DirectRidge::Train(const FitRequest& request) {
  auto model = std::make_unique<DirectRidge>();
  model->standard_ = request.series.standard();
  model->reach_ = request.reach();
  const auto* earlier = request.review ? nullptr : request.Earlier<DirectRidge>();
  model->window_ = earlier ? earlier->window_ : LongWindow(16, 1024, request);
  if (earlier) model->settings_ = earlier->settings_;
  if (!Trainer(*model, request).Run(earlier == nullptr)) return nullptr;
  return model;
}

void DirectRidge::WriteFeatures(const LongWindow::View& view, double* out) const {
  const double latest = view.values[-1];
  const double unit = 1 / standard_.scale;
  *out++ = 1;
  *out++ = standard_.From(latest);
  window_.WriteAnomalies(view, out);
  for (size_t i = 0; i < window_.anomalies(); ++i) *out++ *= unit;
  window_.WriteBlocks(view, out);
  for (size_t i = 0; i < window_.blocks(); ++i, ++out) *out = (*out - latest) * unit;
  for (size_t profile = 0; profile < window_.profiles(); ++profile) {
    window_.WriteProfile(view, profile, {out, reach_});
    const double start = view.profiles[profile][-1];
    for (size_t lead = 0; lead < reach_; ++lead, ++out) *out = (*out - start) * unit;
  }
}

template <class T>
void DirectRidge::Apply(const std::vector<T>& weights, size_t used, const T* features, T* out) const {
  numerics::Project(std::span(features, used), weights.data(), std::span(out, reach_));
  const T* own = features + shared();
  const T* own_weights = weights.data() + used * reach_;
  for (size_t profile = 0; profile < window_.profiles(); ++profile, own += reach_, own_weights += reach_) {
    for (size_t lead = 0; lead < reach_; ++lead) out[lead] += own[lead] * own_weights[lead];
  }
}

bool DirectRidge::ForecastBlock(const Table& table, Outlook out) const {
  LongWindow::View view;
  if (!window_.ViewLatest(table, reach_, view)) return false;
  thread_local std::vector<double> features;
  thread_local std::vector<float> rounded;
  features.resize(shared() + window_.profiles() * reach_);
  rounded.resize(features.size() + reach_);
  WriteFeatures(view, features.data());
  float* changes = std::copy(features.begin(), features.end(), rounded.data());
  Apply(weights_, shared(), rounded.data(), changes);
  for (size_t lead = 0; lead < out.size(); ++lead) {
    out.values[lead] = table.target.back() + standard_.scale * changes[lead];
    out.spreads[lead] = standard_.scale * spreads_[lead];
  }
  return true;
}

void DirectRidge::Setting::Transfer(Archive& archive) { archive(1, blocks)(2, alpha)(3, level_free); }

void DirectRidge::Transfer(Archive& archive) {
  TransferShape(archive);
  archive(3, window_)(4, settings_)(5, weights_)(6, spreads_);
  for (const Setting& setting : settings_)
    archive.Require(setting.blocks <= window_.blocks(), "a setting is invalid");
  archive.Require(weights_.size() == (shared() + window_.profiles()) * reach_ && spreads_.size() == reach_,
                  "ridge weights do not match the window");
}

}  // namespace takens
