#include "models/direct/direct_ridge.h"

#include <cassert>

#include "archive/archive.h"
#include "models/direct/direct_ridge_trainer.h"
#include "numerics/vectors.h"

namespace takens {

constexpr int kRidgeBlocksPerWidth = 16;  // Tuned.
constexpr size_t kMostRidgeSpan = 1024;   // Tuned.

Fit DirectRidge::Train(const FitRequest& request) {
  auto model = std::make_unique<DirectRidge>();
  model->standard_ = request.series.standard();
  model->reach_ = request.reach();
  const auto* earlier = request.review ? nullptr : request.Earlier<DirectRidge>();
  model->window_ = earlier ? earlier->window_ : LongWindow(kRidgeBlocksPerWidth, kMostRidgeSpan, request);
  if (earlier) model->settings_ = earlier->settings_;
  if (!DirectRidgeTrainer(*model, request).Run(earlier == nullptr)) return nullptr;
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
  assert(weights.size() == (used + window_.profiles()) * reach_);
  numerics::Project(std::span(features, used), weights.data(), std::span(out, reach_));
  const T* own = features + shared();
  const T* own_weights = weights.data() + used * reach_;
  for (size_t profile = 0; profile < window_.profiles(); ++profile, own += reach_, own_weights += reach_) {
    for (size_t lead = 0; lead < reach_; ++lead) out[lead] += own[lead] * own_weights[lead];
  }
}

template void DirectRidge::Apply(const std::vector<double>&, size_t, const double*, double*) const;

bool DirectRidge::ForecastBlock(const Table& table, ForecastSpan out) const {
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
