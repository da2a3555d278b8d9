#include "numerics/state_space.h"

#include <algorithm>

#include "numerics/gauss_newton_system.h"
#include "numerics/vector_field.h"

namespace takens::numerics {
namespace {

constexpr double kStudentDegrees = 5;
constexpr double kSettlingSteps = 40;
constexpr double kStateBound = 30;

double StudentLoss(double innovation, double variance) {
  const double excess = 1 + innovation * innovation / (kStudentDegrees * variance);
  return 0.5 * (std::log(variance) + (kStudentDegrees + 1) * std::log(excess));
}

template <int Order>
class Filter {
 public:
  using Field = kernel::VectorField<Order>;
  using Vector = typename Field::Vector;
  using Matrix = typename Field::Matrix;

  explicit Filter(const StateSpace& model) : model_(model), field_(model) { Restart(); }

  void Load(std::span<const double> belief) {
    if (belief[0] == 0) return;
    age = belief[0];
    std::copy_n(&belief[1], Order, state.data());
    for (int j = 0; j < Order; ++j) std::copy_n(&belief[1 + (j + 1) * Order], Order, covariance_[j].data());
  }

  void Store(std::span<double> belief) const {
    belief[0] = age;
    std::copy_n(state.data(), Order, &belief[1]);
    for (int j = 0; j < Order; ++j) std::copy_n(covariance_[j].data(), Order, &belief[1 + (j + 1) * Order]);
  }

  double variance() const { return covariance_[0][0] + model_.measurement_noise; }

  // Takes in a measurement and returns the gain.
  Vector Correct(double innovation) {
    // A linearised filter can grow sure of a wrong state. A surprise reopens its mind.
    if (const double surprise = innovation * innovation / (12.0 * variance()); surprise > 1) {
      double largest = 1e-300;
      for (int j = 0; j < Order; ++j) largest = std::max(largest, covariance_[j][j]);
      for (Vector& column : covariance_) column *= std::clamp(1 / largest, 1.0, surprise);
    }
    const Vector first = covariance_[0];
    const Vector gain = first / variance();
    state += gain * innovation;
    for (int j = 0; j < Order; ++j) {
      // Rounding must not leave a variance negative.
      const double rounding = 1e-13 * covariance_[j][j];
      covariance_[j] -= gain * first[j];
      covariance_[j][j] += rounding;
    }
    return gain;
  }

  // Moves on one step. Returns false, having started afresh, if the state escaped.
  bool Advance() {
    field_.Move(state);
    jacobian = field_.Differentiate();
    Matrix half;
    for (int j = 0; j < Order; ++j) half[j] = Field::Apply(jacobian, covariance_[j]);
    double spread = 0;
    for (int j = 0; j < Order; ++j) {
      // Averaging the two ways to form the product keeps it symmetric.
      Vector column = Vector::Zero();
      for (int k = 0; k < Order; ++k) column += half[k] * jacobian[k][j] + jacobian[k] * half[k][j];
      covariance_[j] = 0.5 * column;
      spread += covariance_[j][j] += model_.process_noise;
    }
    ++age;
    if (state.abs().sum() < kStateBound && spread < 1e6 && covariance_[0][0] > 0) return true;
    Restart();
    return false;
  }

  const Field& field() const { return field_; }

  double age = 0;
  Vector state;
  Matrix jacobian;

 private:
  void Restart() {
    age = 0;
    state.setZero();
    covariance_ = Field::Diagonal(0.3);
  }

  const StateSpace& model_;
  Field field_;
  Matrix covariance_;
};

template <int Order>
void RunFilterOfOrder(const StateSpace& model, std::span<const double> values, FilterPass& pass) {
  Filter<Order> filter(model);
  const bool differentiate = !pass.descent.empty();
  const size_t size = differentiate ? model.weights.size() : 0;
  const size_t stride = (size + 8) / 8 * 8;
  GaussNewtonSystem system(size, stride);
  std::vector<double> sensitivity(Order * stride);
  std::vector<double> advanced(Order * stride);

  double loss = 0;
  double squares = 0;
  double settling = kSettlingSteps;
  pass.count = 0;
  for (size_t t = 0; t < values.size(); ++t) {
    typename Filter<Order>::Vector gain = Filter<Order>::Vector::Zero();
    double term = NAN;
    const double variance = filter.variance();
    if (!std::isnan(values[t])) {
      const double innovation = values[t] - filter.state[0];
      const double ratio = innovation * innovation / variance;
      if (settling > 0) {
        --settling;
      } else {
        const double excess = 1 + ratio / kStudentDegrees;
        const double weight = (1 + 1 / kStudentDegrees) / excess;
        loss += term = StudentLoss(innovation, variance);
        squares += weight * ratio;
        ++pass.count;
        if (differentiate) system.Add(sensitivity.data(), innovation, std::sqrt(weight / variance));
      }
      gain = filter.Correct(innovation);
    }
    if (!pass.losses.empty()) pass.losses[t] = term;
    if (!pass.states.empty()) std::copy_n(filter.state.data(), Order, &pass.states[t * Order]);

    // A long gap is no fault of the model, so the filter may settle again after it. An escape is.
    const bool lost = std::isnan(values[t]) && filter.variance() > 0.1;
    if (lost) settling = kSettlingSteps;
    if (!filter.Advance()) {
      std::ranges::fill(sensitivity, 0);
      if (!lost && settling == 0) loss += 20;
    } else if (differentiate) {
      // S' = F (I - K C) S + df/dw
      auto closed_loop = filter.jacobian;
      closed_loop[0] -= Filter<Order>::Field::Apply(filter.jacobian, gain);
      kernel::MultiplyRows<double, Order, 2>({closed_loop[0].data(), 1, static_cast<size_t>(gain.size())},
                                             sensitivity.data(), advanced.data(), Order, stride);
      filter.field().AddWeightDerivative(advanced.data(), stride);
      sensitivity.swap(advanced);
    }
  }
  pass.loss = pass.count > 0 && std::isfinite(loss) ? loss / pass.count : INFINITY;
  pass.noise_factor = pass.count > 0 ? squares / pass.count : 1;
  if (differentiate) system.Write(pass);
}

template <int Order = StateSpace::kLeastOrder, class Call>
auto WithOrder(int order, Call call) {
  if constexpr (Order < StateSpace::kMostOrder) {
    if (order > Order) return WithOrder<Order + 1>(order, call);
  }
  return call(std::integral_constant<int, Order>());
}

}  // namespace

void RunFilter(const StateSpace& model, std::span<const double> values, FilterPass& pass) {
  WithOrder(model.order, [&](auto order) { RunFilterOfOrder<order>(model, values, pass); });
}

void UpdateBelief(const StateSpace& model, double value, std::span<double> belief) {
  WithOrder(model.order, [&](auto order) {
    Filter<order> filter(model);
    filter.Load(belief);
    if (!std::isnan(value)) filter.Correct(value - filter.state[0]);
    filter.Advance();
    filter.Store(belief);
  });
}

size_t RunFree(const StateSpace& model, std::span<const double> belief, double most_deviation,
               std::span<double> values, std::span<double> deviations) {
  return WithOrder(model.order, [&](auto order) {
    Filter<order> filter(model);
    filter.Load(belief);
    size_t lead = 0;
    for (; lead < values.size() && filter.age >= kSettlingSteps; ++lead, filter.Advance()) {
      values[lead] = filter.state[0];
      deviations[lead] = std::sqrt(filter.variance());
      if (!(deviations[lead] <= most_deviation)) break;
    }
    return lead;
  });
}

}  // namespace takens::numerics
