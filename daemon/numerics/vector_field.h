#pragma once

// Private to this library: one step of a StateSpace model, and its derivatives.

#include <Eigen/Core>
#include <array>
#include <cmath>

#include "numerics/state_space.h"

namespace takens::kernel {

template <int Order>
class VectorField {
 public:
  // Columns are padded with zeros to whole registers.
  using Vector = Eigen::Array<double, (Order + 3) / 4 * 4, 1>;
  using Matrix = std::array<Vector, Order>;  // By column.
  static constexpr int kMonomials = (Order + 1) * (Order + 2) / 2;

  static Matrix Diagonal(double value) {
    Matrix diagonal;
    for (int j = 0; j < Order; ++j) diagonal[j].setZero()[j] = value;
    return diagonal;
  }

  [[gnu::always_inline]] static Vector Apply(const Matrix& a, const Vector& x) {
    Vector sum = a[0] * x[0];
#pragma GCC unroll 8
    for (int k = 1; k < Order; ++k) sum += a[k] * x[k];
    return sum;
  }

  explicit VectorField(const numerics::StateSpace& model)
      : units_(model.units),
        stage_count_(model.substeps == 0 ? 1 : 4 * model.substeps),
        width_(model.substeps == 0 ? 1 : 1.0 / model.substeps),
        inputs_(model.weights.data() + Order * model.features()) {
    const auto column = [&](int feature) {
      Vector weights = Vector::Zero();
      for (int i = 0; i < Order; ++i) weights[i] = model.weights[i * model.features() + feature];
      return weights;
    };
    int feature = 0;
    constant_ = column(feature++);
    for (int j = 0; j < Order; ++j) linear_[j] = column(feature++);
    for (int j = 0; j < Order; ++j) {
      for (int k = 0; k <= j; ++k) bilinear_[j][k] = bilinear_[k][j] = column(feature++) * (j == k ? 2 : 1);
    }
    for (int n = 0; n < units_; ++n) outputs_[n] = column(feature++);
  }

  // Advances the state by one step.
  void Move(Vector& state) {
    if (stage_count_ == 1) state += Evaluate(state, stages_[0]);
    for (int first = 0; first + 4 <= stage_count_; first += 4) {
      Vector slope = Vector::Zero();
      Vector sum = Vector::Zero();
      for (int i = 0; i < 4; ++i) {
        slope = Evaluate(state + kAhead[i] * width_ * slope, stages_[first + i]);
        sum += kShare[i] * slope;
      }
      state += width_ * sum;
    }
  }

  // The Jacobian of the latest step.
  Matrix Differentiate() {
    // In reverse, each stage learns how its slope moves the final state.
    Matrix total = Diagonal(1);
    Matrix after = total;
    Matrix through = total;
    for (int index = stage_count_ - 1; index >= 0; --index) {
      const int i = index % 4;
      const bool last = i == 3 || stage_count_ == 1;
      if (last) after = total;
      const double share = stage_count_ == 1 ? 1 : kShare[i] * width_;
      const double onward = last ? 0 : kAhead[i + 1] * width_;
      Stage& stage = stages_[index];
#pragma GCC unroll 8
      for (int j = 0; j < Order; ++j) stage.effect[j] = share * after[j] + onward * through[j];
#pragma GCC unroll 8
      for (int j = 0; j < Order; ++j) total[j] += through[j] = Apply(stage.effect, stage.jacobian[j]);
    }
    return total;
  }

  // Adds the derivative of the latest step by the weights: a row for each coordinate, `stride` apart.
  void AddWeightDerivative(double* rows, size_t stride) const {
    const int features = kMonomials + units_;
    for (int index = 0; index < stage_count_; ++index) {
      const Stage& stage = stages_[index];
      double basis[kMonomials + numerics::StateSpace::kMostUnits];
      int feature = 0;
      basis[feature++] = 1;
      for (int j = 0; j < Order; ++j) basis[feature++] = stage.point[j];
      for (int j = 0; j < Order; ++j) {
        for (int k = 0; k <= j; ++k) basis[feature++] = stage.point[j] * stage.point[k];
      }
      std::copy_n(stage.activations, units_, basis + kMonomials);
      double pull[Order][numerics::StateSpace::kMostUnits];
      for (int n = 0; n < units_; ++n) {
        const Vector effect = Apply(stage.effect, outputs_[n]) * stage.slopes[n];
        for (int i = 0; i < Order; ++i) pull[i][n] = effect[i];
      }
      for (int i = 0; i < Order; ++i) {
        double* row = rows + i * stride;
        for (int j = 0; j < Order; ++j, row += features) {
          const double effect = stage.effect[j][i];
#pragma omp simd
          for (int m = 0; m < kMonomials; ++m) row[m] += effect * basis[m];
          for (int n = kMonomials; n < features; n += 4) Four::Map(row + n) += effect * Four::Map(basis + n);
        }
        for (int j = 0; j <= Order && units_ > 0; ++j, row += units_) {
          for (int n = 0; n < units_; n += 4) Four::Map(row + n) += basis[j] * Four::Map(pull[i] + n);
        }
      }
    }
  }

 private:
  using Four = Eigen::Array4d;
  // The classical Runge-Kutta tableau.
  static constexpr double kAhead[] = {0, 0.5, 0.5, 1};
  static constexpr double kShare[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};

  struct Stage {
    Vector point;
    Matrix jacobian;
    Matrix effect;
    double activations[numerics::StateSpace::kMostUnits];
    double slopes[numerics::StateSpace::kMostUnits];
  };

  [[gnu::always_inline]] Vector Evaluate(const Vector& point, Stage& stage) const {
    // For a quadratic, f = c + (A + J) z / 2.
    Vector value = constant_;
    Matrix jacobian;
#pragma GCC unroll 8
    for (int j = 0; j < Order; ++j) {
      jacobian[j] = linear_[j] + Apply(bilinear_[j], point);
      value += (linear_[j] + jacobian[j]) * (0.5 * point[j]);
    }
    for (int n = 0; n < units_; n += 4) {
      Four input = Four::Map(inputs_ + n);
      for (int j = 0; j < Order; ++j) input += Four::Map(inputs_ + (j + 1) * units_ + n) * point[j];
      const Four inverse = 1 / (1 + input.square()).sqrt();
      Four::Map(stage.activations + n) = input * inverse;
      Four::Map(stage.slopes + n) = inverse.cube();
    }
    for (int n = 0; n < units_; ++n) {
      value += outputs_[n] * stage.activations[n];
      const Vector pull = outputs_[n] * stage.slopes[n];
#pragma GCC unroll 8
      for (int j = 0; j < Order; ++j) jacobian[j] += pull * inputs_[(j + 1) * units_ + n];
    }
    stage.point = point;
    stage.jacobian = jacobian;
    return value;
  }

  int units_;
  int stage_count_;
  double width_;
  const double* inputs_;
  Vector constant_;
  Matrix linear_;
  std::array<Matrix, Order> bilinear_;
  std::array<Vector, numerics::StateSpace::kMostUnits> outputs_;
  std::array<Stage, 4 * numerics::StateSpace::kMostSubsteps> stages_;
};

}  // namespace takens::kernel
