#include "numerics/network.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/matrix_product.h"
#include "numerics/random.h"

namespace takens::numerics {
namespace {

using Floats = Eigen::ArrayXf;

void Transpose(const float* from, float* to, Eigen::Index rows, Eigen::Index columns) {
  // In squares, which Eigen transposes in registers.
  constexpr int kSide = 8;
  const Eigen::Map<const Eigen::MatrixXf> source(from, columns, rows);
  Eigen::Map<Eigen::MatrixXf> target(to, rows, columns);
  const Eigen::Index whole_rows = rows / kSide * kSide;
  const Eigen::Index whole_columns = columns / kSide * kSide;
  for (Eigen::Index column = 0; column < whole_columns; column += kSide) {
    for (Eigen::Index row = 0; row < whole_rows; row += kSide) {
      Eigen::Matrix<float, kSide, kSide> square = source.block<kSide, kSide>(column, row);
      square.transposeInPlace();
      target.block<kSide, kSide>(row, column) = square;
    }
  }
  target.bottomRows(rows - whole_rows) = source.rightCols(rows - whole_rows).transpose();
  target.rightCols(columns - whole_columns) = source.bottomRows(columns - whole_columns).transpose();
}

// Activations are unit-major (units x examples), so that the weights never need transposing.
class Backpropagation {
 public:
  Backpropagation(std::span<const int> widths, const Schedule& schedule)
      : widths_(widths), schedule_(schedule) {
    const int room = (*std::ranges::max_element(widths) + 1) * schedule.batch_size;
    for (const int width : widths) activations_.emplace_back((width + 1) * schedule.batch_size);
    for (Floats* scratch : {&targets_, &delta_, &by_example_, &earlier_delta_}) scratch->resize(room);
  }

  // Returns false when the source has no more.
  bool Run(const float* parameters, const BatchSource& source, float* gradient) {
    count_ = source(std::span(by_example_.data(), widths_[0] * schedule_.batch_size),
                    std::span(delta_.data(), schedule_.targets * schedule_.batch_size));
    if (count_ == 0) return false;
    Transpose(by_example_.data(), activations_[0].data(), count_, widths_[0]);
    Transpose(delta_.data(), targets_.data(), count_, schedule_.targets);

    size_t offset = 0;
    for (size_t layer = 0; layer + 1 < widths_.size(); ++layer) {
      const size_t inputs = widths_[layer];
      const size_t outputs = widths_[layer + 1];
      activations_[layer].segment(inputs * count_, count_).setOnes();
      auto next = activations_[layer + 1].head(outputs * count_);
      kernel::Multiply<float>({parameters + offset, 1, outputs}, activations_[layer].data(), next.data(),
                              outputs, inputs + 1, count_);
      if (layer + 2 < widths_.size()) next = next.max(0.0F);
      offset += (inputs + 1) * outputs;
    }

    DifferentiateLoss();
    for (size_t layer = widths_.size() - 1; layer-- > 0;) {
      const size_t inputs = widths_[layer];
      const size_t outputs = widths_[layer + 1];
      offset -= (inputs + 1) * outputs;
      const float* input = activations_[layer].data();
      if (outputs == 1) {
        const auto delta = Eigen::VectorXf::Map(delta_.data(), count_);
        for (size_t i = 0; i <= inputs; ++i)
          gradient[offset + i] = delta.dot(Eigen::VectorXf::Map(input + i * count_, count_));
      } else {
        Transpose(delta_.data(), by_example_.data(), outputs, count_);
        kernel::Multiply<float>({input, count_, 1}, by_example_.data(), gradient + offset, inputs + 1, count_,
                                outputs);
      }
      if (layer == 0) break;
      float* earlier = earlier_delta_.data();
      kernel::Multiply<float>({parameters + offset, outputs, 1}, delta_.data(), earlier, inputs, outputs,
                              count_);
#pragma omp simd
      for (size_t i = 0; i < inputs * count_; ++i) {
        const float passed = earlier[i];
        earlier[i] = input[i] > 0 ? passed : 0;
      }
      delta_.swap(earlier_delta_);
    }
    return true;
  }

  double loss() const { return loss_; }

 private:
  void DifferentiateLoss() {
    const size_t size = schedule_.targets * count_;
    const float share = 1.0F / static_cast<float>(size);
    const float* output = activations_.back().data();
    float* error = targets_.data();
    float* delta = delta_.data();
    const bool squared = schedule_.loss == Loss::kSquared;
#pragma omp simd
    for (size_t i = 0; i < size; ++i) {
      const float difference = output[i] - error[i];
      error[i] = std::isnan(difference) ? 0 : difference;
      const float sign = (error[i] > 0 ? 1.0F : 0.0F) - (error[i] < 0 ? 1.0F : 0.0F);
      delta[i] = share * (squared ? 2 * error[i] : sign);
    }
    loss_ = share * (squared ? targets_.head(size).square().sum() : targets_.head(size).abs().sum());
    if (squared) return;

    // The spread's gradient is bounded, and kept small so that it borrows little from the forecast.
    for (int first = 0; first < schedule_.targets; first += kTargetsPerSpread) {
      const int members = std::min(kTargetsPerSpread, schedule_.targets - first);
      const size_t at = size + first / kTargetsPerSpread * count_;
      auto ratio = delta_.segment(at, count_).setZero();
      for (int m = first; m < first + members; ++m) ratio += targets_.segment(m * count_, count_).abs();
      ratio = (ratio / members + 1e-4F) * (-activations_.back().segment(at, count_)).min(20.0F).exp();
      ratio = (1 - ratio.min(20.0F)) * (0.2F * share);
    }
  }

  std::span<const int> widths_;
  Schedule schedule_;
  size_t count_ = 0;
  double loss_ = 0;
  std::vector<Floats> activations_;
  Floats targets_, delta_, by_example_, earlier_delta_;
};

}  // namespace

size_t ParameterCount(std::span<const int> widths) {
  size_t count = 0;
  for (size_t layer = 0; layer + 1 < widths.size(); ++layer) {
    count += (static_cast<size_t>(widths[layer]) + 1) * widths[layer + 1];
  }
  return count;
}

std::vector<float> InitialParameters(std::span<const int> widths, uint64_t seed) {
  Random random(seed);
  std::vector<float> parameters;
  parameters.reserve(ParameterCount(widths));
  for (size_t layer = 0; layer + 1 < widths.size(); ++layer) {
    const double bound = 1 / std::sqrt(widths[layer]);
    std::generate_n(std::back_inserter(parameters), (widths[layer] + 1) * widths[layer + 1],
                    [&] { return random.Uniform(-bound, bound); });
  }
  return parameters;
}

void RunNetwork(std::span<const int> widths, std::span<const float> parameters, std::span<const float> input,
                std::span<float> output) {
  thread_local std::vector<float> scratch;
  const size_t widest = *std::ranges::max_element(widths);
  scratch.resize(std::max(scratch.size(), 2 * widest));
  const float* weights = parameters.data();
  const float* from = input.data();
  for (size_t layer = 0; layer + 1 < widths.size(); ++layer) {
    const size_t inputs = widths[layer];
    const size_t outputs = widths[layer + 1];
    const bool last = layer + 2 == widths.size();
    float* to = last ? output.data() : &scratch[layer % 2 * widest];
    if (outputs == 1) {
      *to = Eigen::VectorXf::Map(from, inputs).dot(Eigen::VectorXf::Map(weights, inputs));
    } else {
      kernel::MultiplyRows<float, 1, 8>({from, 0, 1}, weights, to, inputs, outputs);
    }
    auto next = Floats::Map(to, outputs);
    next += Floats::Map(weights + inputs * outputs, outputs);
    if (!last) next = next.max(0.0F);
    weights += (inputs + 1) * outputs;
    from = to;
  }
}

double LossGradient(std::span<const int> widths, std::span<const float> parameters, const Schedule& schedule,
                    const BatchSource& source, std::span<float> gradient) {
  Backpropagation pass(widths, schedule);
  pass.Run(parameters.data(), source, gradient.data());
  return pass.loss();
}

std::vector<float> TrainNetwork(std::span<const int> widths, std::span<float> parameters,
                                const Schedule& schedule, const BatchSource& source) {
  constexpr float kBeta1 = 0.9F;
  constexpr float kBeta2 = 0.999F;
  // Keeps the moments of dead units out of the subnormal range, where arithmetic is slow.
  constexpr float kFloor = 1e-25F;

  Backpropagation pass(widths, schedule);
  const size_t size = parameters.size();
  Floats weights = Floats::Map(parameters.data(), size);
  std::vector<float> losses;
  double loss = 0;
  Floats gradient(size);
  Floats first = Floats::Zero(size);
  Floats second = Floats::Zero(size);
  for (int64_t step = 1; step <= schedule.steps && pass.Run(weights.data(), source, gradient.data());
       ++step) {
    loss += pass.loss();
    if (step % schedule.report_every == 0) losses.push_back(std::exchange(loss, 0) / schedule.report_every);
    const double progress = (step - 0.5) / schedule.steps;
    const double rate =
        schedule.learning_rate * (schedule.anneal ? std::min(20 * progress, 1 - progress) : 1);
    const double unbias = std::sqrt(1 - std::pow(kBeta2, step));
    const auto stride = static_cast<float>(rate * unbias / (1 - std::pow(kBeta1, step)));
    const auto epsilon = static_cast<float>(1e-8 * unbias);
    const auto keep = static_cast<float>(1 - rate * schedule.weight_decay);
    float* w = weights.data();
    float* m = first.data();
    float* v = second.data();
    const float* g = gradient.data();
#pragma omp simd
    for (size_t i = 0; i < size; ++i) {
      m[i] = kBeta1 * m[i] + ((1 - kBeta1) * g[i] + kFloor);
      v[i] = kBeta2 * v[i] + ((1 - kBeta2) * g[i] * g[i] + kFloor);
      w[i] = keep * w[i] - stride * m[i] / (std::sqrt(v[i]) + epsilon);
    }
  }
  Floats::Map(parameters.data(), size) = weights;
  return losses;
}

}  // namespace takens::numerics
