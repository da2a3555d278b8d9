#include "models/iterated/iterated_mlp.h"

#include "archive/archive.h"
#include "models/analogues.h"
#include "numerics/random.h"

namespace takens {
namespace {

// All tuned, unless said otherwise.
constexpr double kJitter = 0.01;     // Added to the inputs, in standard deviations,
constexpr float kStepPerJitter = 6;  // but at most the typical step over this.
constexpr int kLeastMlpWindow = 8, kMostMlpInputs = 64;
constexpr int kDefaultWidth = 128;  // Of both hidden layers.
constexpr int kDefaultBatch = 32;
constexpr size_t kColdDraws = 700'000;  // Examples drawn in a cold start. A warm one takes half.
constexpr size_t kMostEpochs = 250;
constexpr double kAnnealedRate = 2e-3;
constexpr double kPlainRate = 1e-3;  // Adam's default (Kingma and Ba).
// The smaller network of `auto`.
constexpr size_t kLeastAutoValues = 1024;
constexpr int kAutoInputs = 24, kAutoWidth = 64, kAutoBatch = 64;
constexpr double kDelaysPerRadian = 3, kMostAutoDelay = 16;

bool Plain(const LearningOptions& options) { return options.epochs || options.learning_rate; }

double TypicalStep(const Series& series, std::span<const size_t> origins) {
  double squares = 0;
  for (const size_t origin : origins)
    squares += std::pow(series.values()[origin] - series.values()[origin - 1], 2);
  return std::sqrt(squares / origins.size()) / series.standard().scale;
}

// Analogues need no training, so they can try every window that a network might use.
Embedding ChooseNetworkEmbedding(const FitRequest& request) {
  const LearningOptions& options = request.options;
  if (options.dimension && options.delay) return {*options.dimension, *options.delay};
  const int window = std::max<int>(ChooseAnalogues(request).length, kLeastMlpWindow);
  if (options.dimension) return {*options.dimension, std::max(window / *options.dimension / 2, 1)};
  const int delay = options.delay.value_or((window + kMostMlpInputs - 1) / kMostMlpInputs);
  return {std::clamp(window / delay, 2, kMostMlpInputs), delay};
}

}  // namespace

Fit IteratedMlp::Train(const FitRequest& request) {
  const Series& series = request.series;
  const auto* earlier = request.Earlier<IteratedMlp>();
  auto model = std::make_unique<IteratedMlp>();
  model->embedding_ = earlier && !request.review ? earlier->embedding_ : ChooseNetworkEmbedding(request);
  const std::vector<size_t> origins = series.Origins(model->embedding_.window(), 1);
  if (origins.size() < 2) return nullptr;

  std::vector<int> widths =
      request.options.hidden.empty() ? std::vector{kDefaultWidth, kDefaultWidth} : request.options.hidden;
  widths.insert(widths.begin(), model->embedding_.dimension);
  widths.push_back(1);
  const bool same_inputs =
      earlier && earlier->embedding_ == model->embedding_ && earlier->standard_.Suits(series.standard());
  const bool warm = model->network_.Start(widths, same_inputs ? &earlier->network_ : nullptr, request.seed);
  model->standard_ = warm ? earlier->standard_ : series.standard();
  if (!Plain(request.options))
    model->change_unit_ = warm ? earlier->change_unit_ : TypicalStep(series, origins) + kJitter;
  model->Learn(request, origins, warm);
  model->spreads_ = SpreadCurve(*model, series, model->embedding_.window(), request.reach());
  return model;
}

Fit IteratedMlp::TrainIfNonlinear(const FitRequest& request) {
  if (request.series.observed() < kLeastAutoValues) return nullptr;
  const auto* earlier = request.Earlier<IteratedMlp>();
  const Determinism& test = request.determinism();
  if (!earlier && !test.nonlinear) return nullptr;
  const int delay = earlier ? earlier->embedding_.delay
                            : std::clamp<double>(test.time / kDelaysPerRadian, 1, kMostAutoDelay);
  const LearningOptions options{
      .dimension = kAutoInputs, .delay = delay, .hidden = {kAutoWidth, kAutoWidth}, .batch_size = kAutoBatch};
  return Train({request.series, request.horizon, options, request.cycles, request.earlier, request.review,
                request.seed, request.proceed});
}

void IteratedMlp::Learn(const FitRequest& request, std::span<const size_t> origins, bool warm) {
  const LearningOptions& options = request.options;
  const bool plain = Plain(options);
  const size_t batch = std::min<size_t>(options.batch_size.value_or(kDefaultBatch), origins.size());
  const size_t batches = (origins.size() + batch - 1) / batch;
  const int own_epochs = std::clamp<size_t>(kColdDraws / origins.size(), 2, kMostEpochs) / (warm ? 2 : 1);
  const numerics::Schedule schedule{
      .batch_size = static_cast<int>(batch),
      .steps = static_cast<int64_t>(batches) * options.epochs.value_or(own_epochs),
      .report_every = static_cast<int64_t>(batches),
      .learning_rate = options.learning_rate.value_or(plain ? kPlainRate : kAnnealedRate),
      .anneal = !plain};

  const std::span<const double> values = request.series.values();
  const double jitter = std::min<double>(kJitter, change_unit_ / kStepPerJitter);
  numerics::Random random(request.seed + 1);
  std::vector<size_t> order(origins.begin(), origins.end());
  size_t next = order.size();
  training_loss_ = numerics::TrainNetwork(
      network_.widths, network_.parameters, schedule, [&](std::span<float> inputs, std::span<float> targets) {
        if (!request.proceed()) return 0;
        if (next == order.size()) {
          for (size_t i = order.size() - 1; i > 0; --i) std::swap(order[i], order[random.Below(i + 1)]);
          next = 0;
        }
        const size_t count = std::min(batch, order.size() - next);
        for (size_t i = 0; i < count; ++i, ++next) {
          const auto input = inputs.subspan(i * embedding_.dimension, embedding_.dimension);
          embedding_.Write(&values[order[next]], input.data(), standard_);
          targets[i] = standard_.From(values[order[next]]);
          if (plain) continue;
          for (float& value : input) value += jitter * random.Bell();
          targets[i] = (targets[i] - input.back()) / change_unit_;
        }
        return static_cast<int>(count);
      });
}

size_t IteratedMlp::Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const {
  const size_t window = embedding_.window();
  if (table.unbroken < window) return 0;
  thread_local std::vector<double> run;
  thread_local std::vector<float> input;
  run.assign(table.target.end() - window, table.target.end());
  input.resize(embedding_.dimension);
  for (double& value : out.values) {
    float next = 0;
    embedding_.Write(std::to_address(run.end()), input.data(), standard_);
    network_.Run(input, {&next, 1});
    run.push_back(value = standard_.To(change_unit_ > 0 ? input.back() + change_unit_ * next : next));
  }
  spreads_.Write(out.spreads);
  return out.size();
}

void IteratedMlp::Transfer(Archive& archive) {
  archive(1, embedding_)(2, standard_)(3, network_)(4, change_unit_)(5, spreads_);
  archive.Require(network_.widths.front() == embedding_.dimension && network_.widths.back() == 1,
                  "a network does not match its embedding");
}

}  // namespace takens
