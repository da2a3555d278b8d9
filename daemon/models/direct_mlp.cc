#include "models/direct_mlp.h"

#include <bit>
#include <deque>

#include "archive/archive.h"
#include "models/stretched_series.h"
#include "numerics/random.h"

namespace takens {
namespace {

constexpr size_t kSlopes = 8;

// The mean change over a mix of lags up to this one, since any single lag could be a whole cycle.
double TypicalChange(const Series& series, size_t lag) {
  double sum = 0;
  const std::vector<size_t> origins = series.Origins(lag, 1, 0, 1024);
  for (const size_t origin : origins)
    sum += std::abs(series.values()[origin] - series.values()[origin - lag / (1 + origin % 3)]);
  return std::max(sum / (origins.size() + 1), 1e-3 * series.standard().scale);
}

}  // namespace

Fit DirectMlp::Train(const FitRequest& request) {
  const Series& series = request.series;
  if (series.constant() || series.observed() < 512) return nullptr;
  auto model = std::make_unique<DirectMlp>();
  model->reach_ = request.reach();
  model->window_ = LongWindow(8, std::bit_floor(std::clamp<size_t>(2 * model->reach_, 64, 512)), request);
  if (model->window_.blocks() <= kSlopes) return nullptr;
  std::deque<StretchedSeries> copies;
  numerics::Random random(request.seed);
  for (const double way : {0, -1, 1}) {
    copies.emplace_back(request, model->window_, 1 + way * 0.12 * random.Uniform(0.2, 1));
    if (copies.back().examples().origins().size() < 128) return nullptr;
  }

  const auto* earlier = request.Earlier<DirectMlp>();
  const bool same_inputs =
      earlier && earlier->reach_ == model->reach_ && earlier->standard_.Suits(series.standard());
  const bool warm =
      model->network_.Start({static_cast<int>(model->inputs()), 64, 64, static_cast<int>(model->outputs())},
                            same_inputs ? &earlier->network_ : nullptr, request.seed);
  if (warm) model->network_.Loosen(0.7, request.seed);
  model->standard_ = warm ? earlier->standard_ : series.standard();
  model->least_unit_ =
      warm ? earlier->least_unit_ : 0.5 * TypicalChange(series, std::max<size_t>(model->reach_, 8));
  model->Learn(request, copies, warm);
  return model;
}

size_t DirectMlp::inputs() const {
  const size_t coming = window_.profiles() / 2 * (reach_ / profile_stride());
  return 3 + kSlopes + window_.blocks() + window_.anomalies() + coming;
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
  frame.unit =
      std::sqrt(1.0 * std::max(squares / blocks.size() - mean * mean, 0.0) + least_unit_ * least_unit_);
  const double gain = 1 / frame.unit;

  *out++ = standard_.From(latest);
  *out++ = std::log(frame.unit / least_unit_) - 0.5;
  *out++ = 0;  // How far the example was stretched.
  // Smooth signals hide their velocity in the last digits of the blocks, so it is given again, enlarged.
  for (size_t i = 0; i < kSlopes; ++i) {
    const double slope = 8.0 * gain * (blocks[i] - blocks[i + 1]);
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
  std::ranges::fill(frame.base, latest + 0.3 * mean);
}

void DirectMlp::Learn(const FitRequest& request, const std::deque<StretchedSeries>& copies, bool warm) {
  constexpr int kBatch = 64;
  const size_t seen = std::min<size_t>(16 * request.series.observed(), 90000) * (warm ? 1 : 2);
  const numerics::Schedule schedule{.loss = numerics::Loss::kAbsoluteWithSpread,
                                    .targets = static_cast<int>(reach_),
                                    .batch_size = kBatch,
                                    .steps = static_cast<int64_t>(seen / kBatch),
                                    .learning_rate = 3e-3,
                                    .anneal = true,
                                    .weight_decay = 0.1};
  numerics::Random random(request.seed + 1);
  Frame frame;
  const size_t width = inputs();
  numerics::TrainNetwork(
      network_.widths, network_.parameters, schedule, [&](std::span<float> batch, std::span<float> targets) {
        if (!request.proceed()) return 0;
        for (size_t i = 0; i < kBatch; ++i) {
          const StretchedSeries& copy = copies[i % copies.size()];
          const std::vector<size_t>& origins = copy.examples().origins();
          // Newer examples are drawn more often.
          const size_t origin = origins[std::pow(random.Uniform(), 0.6) * origins.size()];
          WriteInputs(copy.window(), copy.examples().At(origin), &batch[i * width], frame);
          // Jitter on the level and the amplitude stops the network from memorising stretches by them.
          for (size_t j = 0; j < 2; ++j) batch[i * width + j] += 0.1 * random.Bell();
          batch[i * width + 2] = 10.0 * (copy.factor() - 1);
          const double gain = 1 / frame.unit;
          for (size_t lead = 0; lead < reach_; ++lead) {
            targets[i * reach_ + lead] = (copy.series().Target(origin + lead) - frame.base[lead]) * gain;
          }
        }
        return kBatch;
      });
}

bool DirectMlp::ForecastBlock(const Table& table, Outlook out) const {
  LongWindow::View view;
  if (!window_.ViewLatest(table, reach_, view)) return false;
  thread_local Frame frame;
  thread_local std::vector<float> input, output;
  input.resize(inputs());
  output.resize(outputs());
  WriteInputs(window_, view, input.data(), frame);
  network_.Run(input, output);
  for (float& spread : std::span(output).subspan(reach_)) spread = std::exp(std::min(spread, 3.0F));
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
