#include "models/iterated_mlp.h"

#include "archive/archive.h"
#include "models/analogues.h"
#include "numerics/random.h"

namespace takens {
namespace {

constexpr double kJitter = 0.01;

bool Plain(const LearningOptions& options) { return options.epochs || options.learning_rate; }

double TypicalStep(const Series& series, std::span<const size_t> origins) {
  double squares = 0;
  for (const size_t origin : origins)
    squares += std::pow(series.values()[origin] - series.values()[origin - 1], 2);
  return std::sqrt(squares / origins.size()) / series.standard().scale;
}

// Analogues need no training, so they can try every window that a network might use.
Embedding ChooseNetworkEmbedding(const Lesson& lesson) {
  const LearningOptions& options = lesson.options;
  if (options.dimension && options.delay) return {*options.dimension, *options.delay};
  const int window = std::max<int>(ChooseAnalogues(lesson).length, 8);
  if (options.dimension) return {*options.dimension, std::max(window / *options.dimension / 2, 1)};
  const int delay = options.delay.value_or((window + 63) / 64);
  return {std::clamp(window / delay, 2, 64), delay};
}

}  // namespace

Fit IteratedMlp::Train(const Lesson& lesson) {
  const Series& series = lesson.series;
  const auto* earlier = lesson.Earlier<IteratedMlp>();
  auto model = std::make_unique<IteratedMlp>();
  model->embedding_ = earlier && !lesson.review ? earlier->embedding_ : ChooseNetworkEmbedding(lesson);
  const std::vector<size_t> origins = series.Origins(model->embedding_.window(), 1);
  if (origins.size() < 2) return nullptr;

  std::vector<int> widths = lesson.options.hidden.empty() ? std::vector{128, 128} : lesson.options.hidden;
  widths.insert(widths.begin(), model->embedding_.dimension);
  widths.push_back(1);
  const bool same_inputs =
      earlier && earlier->embedding_ == model->embedding_ && earlier->standard_.Suits(series.standard());
  const bool warm = model->network_.Start(widths, same_inputs ? &earlier->network_ : nullptr, lesson.seed);
  model->standard_ = warm ? earlier->standard_ : series.standard();
  if (!Plain(lesson.options))
    model->change_unit_ = warm ? earlier->change_unit_ : TypicalStep(series, origins) + kJitter;
  model->Learn(lesson, origins, warm);
  model->spreads_ = SpreadCurve(*model, series, model->embedding_.window(), lesson.reach());
  return model;
}

Fit IteratedMlp::TrainIfNonlinear(const Lesson& lesson) {
  if (lesson.series.observed() < 1024) return nullptr;
  const auto* earlier = lesson.Earlier<IteratedMlp>();
  const Determinism& test = lesson.determinism();
  if (!earlier && !test.nonlinear) return nullptr;
  const int delay = earlier ? earlier->embedding_.delay : std::clamp<double>(test.time / 3, 1, 16);
  const LearningOptions options{.dimension = 24, .delay = delay, .hidden = {64, 64}, .batch_size = 64};
  return Train({lesson.series, lesson.horizon, options, lesson.cycles, lesson.earlier, lesson.review,
                lesson.seed, lesson.proceed});
}

void IteratedMlp::Learn(const Lesson& lesson, std::span<const size_t> origins, bool warm) {
  const LearningOptions& options = lesson.options;
  const bool plain = Plain(options);
  const size_t batch = std::min<size_t>(options.batch_size.value_or(32), origins.size());
  const size_t batches = (origins.size() + batch - 1) / batch;
  const int own_epochs = std::clamp<size_t>(700'000 / origins.size(), 2, 250) / (warm ? 2 : 1);
  const numerics::Schedule schedule{
      .batch_size = static_cast<int>(batch),
      .steps = static_cast<int64_t>(batches) * options.epochs.value_or(own_epochs),
      .report_every = static_cast<int64_t>(batches),
      .learning_rate = options.learning_rate.value_or(plain ? 1e-3 : 2e-3),
      .anneal = !plain};

  const std::span<const double> values = lesson.series.values();
  const double jitter = std::min<double>(kJitter, change_unit_ / 6);
  numerics::Random random(lesson.seed + 1);
  std::vector<size_t> order(origins.begin(), origins.end());
  size_t next = order.size();
  training_loss_ = numerics::TrainNetwork(
      network_.widths, network_.parameters, schedule, [&](std::span<float> inputs, std::span<float> targets) {
        if (!lesson.proceed()) return 0;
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

size_t IteratedMlp::Forecast(const Past& past, std::span<const double> /*memory*/, Outlook out) const {
  const size_t window = embedding_.window();
  if (past.unbroken < window) return 0;
  thread_local std::vector<double> run;
  thread_local std::vector<float> input;
  run.assign(past.values.end() - window, past.values.end());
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
  archive(embedding_, standard_, network_, change_unit_, spreads_);
  archive.Require(network_.widths.front() == embedding_.dimension && network_.widths.back() == 1,
                  "a network does not match its embedding");
}

}  // namespace takens
