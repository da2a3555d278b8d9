#include "models/iterated/iterated_ridge.h"

#include "archive/archive.h"
#include "models/iterated/linear_run.h"
#include "numerics/least_squares.h"

namespace takens {
namespace {

// All tuned. Penalties are on standardised values.
constexpr int kMostRidgeInputs = 128;
constexpr double kCandidatePenalties[] = {1e-10, 1e-4, 1e-2, 1, 1e2};
constexpr double kDefaultPenalty = 1e-3;                         // When nothing is held back to choose by.
constexpr size_t kCandidateRows = 4096, kCandidateOrigins = 96;  // To fit and to score each candidate.
constexpr double kLargerEmbeddingError = 0.99;  // A larger embedding must cut the error to this share.
constexpr size_t kRidgeRowsPerPoll = 512;       // Between calls of FitRequest::proceed.

numerics::RidgeRegression RegressNextValue(const Series& series, std::span<const size_t> origins,
                                           Embedding embedding, const Standard& standard,
                                           const FitRequest& request) {
  numerics::RidgeRegression regression(embedding.dimension);
  regression.Add(origins.size(), [&](size_t i, std::span<double> row) {
    embedding.Write(&series.values()[origins[i]], row.data(), standard);
    row.back() = standard.From(series.values()[origins[i]]);
    return i % kRidgeRowsPerPoll != kRidgeRowsPerPoll - 1 || request.proceed();
  });
  return regression;
}

}  // namespace

Fit IteratedRidge::Train(const FitRequest& request) {
  const Series& series = request.series;
  auto model = std::make_unique<IteratedRidge>();
  model->standard_ = series.standard();
  if (const auto* earlier = request.Earlier<IteratedRidge>(); earlier && !request.review) {
    model->embedding_ = earlier->embedding_;
    model->alpha_ = earlier->alpha_;
  } else {
    model->Choose(request);
  }
  if (request.options.alpha) model->alpha_ = *request.options.alpha / std::pow(series.standard().scale, 2);

  const Embedding embedding = model->embedding_;
  const std::vector<size_t> origins = series.Origins(embedding.window(), 1);
  if (origins.size() < 2) return nullptr;
  model->SetSolution(
      RegressNextValue(series, origins, embedding, model->standard_, request).Solve(model->alpha_));
  model->spreads_ = SpreadCurve(*model, series, embedding.window(), request.reach());
  return model;
}

void IteratedRidge::Choose(const FitRequest& request) {
  const std::vector<Embedding> embeddings = CandidateEmbeddings(request, kMostRidgeInputs);
  embedding_ = embeddings[0];
  alpha_ = kDefaultPenalty;
  std::vector<double> alphas(std::begin(kCandidatePenalties), std::end(kCandidatePenalties));
  if (request.options.alpha) alphas = {*request.options.alpha / std::pow(standard_.scale, 2)};
  if (embeddings.size() * alphas.size() == 1) return;

  const Series head = request.series.Head(request.series.held_back_from());
  const size_t widest = std::ranges::max(embeddings, {}, &Embedding::window).window();
  const std::vector<size_t> held_back = request.HeldBack(widest, kCandidateOrigins);
  IteratedRidge candidate = *this;
  double least = INFINITY;
  for (const Embedding embedding : embeddings) {
    const std::vector<size_t> origins = head.Origins(embedding.window(), 1, 0, kCandidateRows);
    if (origins.size() < 2 || held_back.empty() || !request.proceed()) continue;
    const auto regression = RegressNextValue(head, origins, embedding, standard_, request);
    candidate.embedding_ = embedding;
    for (const double alpha : alphas) {
      candidate.SetSolution(regression.Solve(alpha));
      const double error = MeanError(candidate, request.series, held_back, request.reach());
      if (error >= (embedding == embedding_ ? 1 : kLargerEmbeddingError) * least) continue;
      least = error;
      embedding_ = embedding;
      alpha_ = alpha;
    }
  }
}

void IteratedRidge::SetSolution(std::vector<double> solution) {
  intercept_ = solution.back();
  solution.pop_back();
  weights_ = std::move(solution);
}

size_t IteratedRidge::Forecast(const Table& table, std::span<const double> /*memory*/,
                               ForecastSpan out) const {
  if (table.unbroken < embedding_.window()) return 0;
  LinearRun{weights_, static_cast<size_t>(embedding_.delay), standard_.mean, standard_.scale * intercept_}
      .Write(table, out.values);
  spreads_.Write(out.spreads);
  return out.size();
}

void IteratedRidge::Transfer(Archive& archive) {
  archive(1, embedding_)(2, standard_)(3, alpha_)(4, weights_)(5, intercept_)(6, spreads_);
  archive.Require(std::ssize(weights_) == embedding_.dimension, "ridge weights do not match the embedding");
}

}  // namespace takens
