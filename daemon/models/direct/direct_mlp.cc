#include "models/direct/direct_mlp.h"

#include <bit>

#include "archive/archive.h"
#include "numerics/random.h"

namespace takens {
namespace {

// All tuned.
constexpr size_t kLeastDirectValues = 512, kLeastDirectExamples = 128;
constexpr int kMlpBlocksPerWidth = 8;
constexpr size_t kLeastMlpSpan = 64, kMostMlpSpan = 512;
constexpr int kDirectWidth = 64;     // Of both hidden layers.
constexpr size_t kScalarInputs = 3;  // Derived: the level, the amplitude and the stretch.
constexpr size_t kSlopes = 8;        // Differences of the newest blocks.
constexpr double kSlopeGain = 8.0;
constexpr size_t kProfileInputs = 24;    // The most leads of a profile that are inputs.
constexpr double kTypicalLogUnit = 0.5;  // Centres the amplitude input.
constexpr double kBaseReversion = 0.3;   // From the latest value towards the window's mean.
constexpr float kMostLogSpread = 3.0F;
constexpr double kLeastUnit = 0.5;       // Of the typical change,
constexpr size_t kLeastChangeLag = 8;    // which is over at least this lag,
constexpr size_t kChangeLags = 3;        // mixed with its fractions down to one in this many,
constexpr size_t kChangeOrigins = 1024;  // at this many origins,
constexpr double kLeastChange = 1e-3;    // and is at least this many standard deviations.
constexpr double kMostStretch = 0.12;    // A copy's pace differs by at most this,
constexpr double kLeastStretch = 0.2;    // and by at least this share of it.
constexpr double kStretchGain = 10.0;    // Brings the stretch input near 1.
constexpr double kWarmShare = 0.7;       // Of each weight, kept at a refit.
constexpr int kBatch = 64;
constexpr size_t kWarmEpochs = 16, kMostWarmDraws = 90000;  // A cold start doubles both.
constexpr double kDirectLearningRate = 3e-3, kWeightDecay = 0.1;
constexpr double kRecencyExponent = 0.6;  // Below 1, newer examples are drawn more often.
constexpr double kLevelJitter = 0.1;

// The mean change over a mix of lags up to this one, since any single lag could be a whole cycle.
double TypicalChange(const Series& series, size_t lag) {
  double sum = 0;
  const std::vector<size_t> origins = series.Origins(lag, 1, 0, kChangeOrigins);
  for (const size_t origin : origins)
    sum += std::abs(series.values()[origin] - series.values()[origin - lag / (1 + origin % kChangeLags)]);
  return std::max(sum / (origins.size() + 1), kLeastChange * series.standard().scale);
}

}  // namespace

Fit DirectMlp::Train(const FitRequest& request) {
  const Series& series = request.series;
  if (series.constant() || series.observed() < kLeastDirectValues) return nullptr;
  auto model = std::make_unique<DirectMlp>();
  model->reach_ = request.reach();
  model->window_ =
      LongWindow(kMlpBlocksPerWidth,
                 std::bit_floor(std::clamp(2 * model->reach_, kLeastMlpSpan, kMostMlpSpan)), request);
  if (model->window_.blocks() <= kSlopes) return nullptr;
  std::deque<StretchedSeries> copies;
  numerics::Random random(request.seed);
  for (const double way : {0, -1, 1}) {
    copies.emplace_back(request, model->window_, 1 + way * kMostStretch * random.Uniform(kLeastStretch, 1));
    if (copies.back().examples().origins().size() < kLeastDirectExamples) return nullptr;
  }

  const auto* earlier = request.Earlier<DirectMlp>();
  const bool same_inputs =
      earlier && earlier->reach_ == model->reach_ && earlier->standard_.Suits(series.standard());
  const bool warm = model->network_.Start(
      {static_cast<int>(model->inputs()), kDirectWidth, kDirectWidth, static_cast<int>(model->outputs())},
      same_inputs ? &earlier->network_ : nullptr, request.seed);
  if (warm) model->network_.ShrinkAndPerturb(kWarmShare, request.seed);
  model->standard_ = warm ? earlier->standard_ : series.standard();
  model->least_unit_ = warm ? earlier->least_unit_
                            : kLeastUnit * TypicalChange(series, std::max(model->reach_, kLeastChangeLag));
  model->Learn(request, copies, warm);
  return model;
}

size_t DirectMlp::profile_stride() const { return (reach_ + kProfileInputs - 1) / kProfileInputs; }

size_t DirectMlp::inputs() const {
  const size_t coming = window_.profiles() / 2 * (reach_ / profile_stride());
  return kScalarInputs + kSlopes + window_.blocks() + window_.anomalies() + coming;
}

void DirectMlp::WriteInputs(const LongWindow& window, const LongWindow::View& view, float* out,
                            Frame& frame) const {
  const double latest = view.values[-1];
  frame.base.resize(reach_);
  frame.scratch.resize(window_.blocks() + window_.anomalies());
  const std::span<double> blocks = std::span(frame.scratch).first(window_.blocks());
  window_.WriteBlocks(view, blocks.data());
  window_.WriteAnomalies(view, std::to_address(blocks.end()));

  double mean = 0;
  double squares = 0;
  for (double& block : blocks) {
    block -= latest;
    mean += block;
    squares += block * block;
  }
  mean /= blocks.size();
  frame.unit = std::sqrt(std::max(squares / blocks.size() - mean * mean, 0.0) + least_unit_ * least_unit_);
  const double gain = 1 / frame.unit;

  *out++ = standard_.From(latest);
  *out++ = std::log(frame.unit / least_unit_) - kTypicalLogUnit;
  *out++ = 0;  // How far the example was stretched.
  // Smooth signals hide their velocity in the last digits of the blocks, so it is given again, enlarged.
  for (size_t i = 0; i < kSlopes; ++i) {
    const double slope = kSlopeGain * gain * (blocks[i] - blocks[i + 1]);
    *out++ = slope / std::sqrt(1 + slope * slope / 2);
  }
  for (const double block : blocks) *out++ = (block - mean) * gain;
  for (const double anomaly : std::span(frame.scratch).subspan(blocks.size())) *out++ = anomaly * gain;
  const size_t stride = profile_stride();
  for (size_t profile = 1; profile < window_.profiles(); profile += 2) {
    window.WriteProfile(view, profile, frame.base);
    for (size_t lead = stride - 1; lead < reach_; lead += stride)
      *out++ = (frame.base[lead] - latest - mean) * gain;
  }
  std::ranges::fill(frame.base, latest + kBaseReversion * mean);
}

void DirectMlp::Learn(const FitRequest& request, const std::deque<StretchedSeries>& copies, bool warm) {
  const size_t seen = std::min(kWarmEpochs * request.series.observed(), kMostWarmDraws) * (warm ? 1 : 2);
  const numerics::Schedule schedule{.loss = numerics::Loss::kAbsoluteWithSpread,
                                    .targets = static_cast<int>(reach_),
                                    .batch_size = kBatch,
                                    .steps = static_cast<int64_t>(seen / kBatch),
                                    .learning_rate = kDirectLearningRate,
                                    .anneal = true,
                                    .weight_decay = kWeightDecay};
  numerics::Random random(request.seed + 1);
  Frame frame;
  const size_t width = inputs();
  numerics::TrainNetwork(
      network_.widths, network_.parameters, schedule, [&](std::span<float> batch, std::span<float> targets) {
        if (!request.proceed()) return 0;
        for (size_t i = 0; i < kBatch; ++i) {
          const StretchedSeries& copy = copies[i % copies.size()];
          const std::vector<size_t>& origins = copy.examples().origins();
          const size_t origin = origins[std::pow(random.Uniform(), kRecencyExponent) * origins.size()];
          WriteInputs(copy.window(), copy.examples().At(origin), &batch[i * width], frame);
          // Jitter on the level and the amplitude stops the network from memorising stretches by them.
          for (size_t j = 0; j < 2; ++j) batch[i * width + j] += kLevelJitter * random.Bell();
          batch[i * width + 2] = kStretchGain * (copy.factor() - 1);
          const double gain = 1 / frame.unit;
          for (size_t lead = 0; lead < reach_; ++lead) {
            targets[i * reach_ + lead] = (copy.series().Target(origin + lead) - frame.base[lead]) * gain;
          }
        }
        return kBatch;
      });
}

bool DirectMlp::ForecastBlock(const Table& table, ForecastSpan out) const {
  LongWindow::View view;
  if (!window_.ViewLatest(table, reach_, view)) return false;
  thread_local Frame frame;
  thread_local std::vector<float> input, output;
  input.resize(inputs());
  output.resize(outputs());
  WriteInputs(window_, view, input.data(), frame);
  network_.Run(input, output);
  for (float& spread : std::span(output).subspan(reach_)) spread = std::exp(std::min(spread, kMostLogSpread));
  for (size_t lead = 0; lead < out.size(); ++lead) {
    out.values[lead] = frame.base[lead] + frame.unit * output[lead];
    out.spreads[lead] = frame.unit * output[reach_ + lead / numerics::kTargetsPerSpread];
  }
  return true;
}

void DirectMlp::Transfer(Archive& archive) {
  TransferShape(archive);
  archive(3, window_)(4, least_unit_)(5, network_);
  archive.Require(window_.blocks() > kSlopes && network_.widths.front() == static_cast<int>(inputs()) &&
                      network_.widths.back() == static_cast<int>(outputs()),
                  "a network does not match its window");
}

}  // namespace takens
