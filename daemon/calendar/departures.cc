#include "calendar/departures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "archive/archive.h"
#include "calendar/day_record.h"
#include "series/table.h"

namespace takens {
namespace {

// All tuned.
constexpr double kUsualSizes = 4;  // A departure or an error counts up to so many mean ones.
constexpr double kMemoryDays = 28;
constexpr double kSizeMemoryDays = 7;
constexpr double kLeastMemory = 64;  // In slots.
constexpr double kShortMeanSlots = 4;
constexpr double kLongMeanDays = 2;
constexpr double kPenalty = 0.02;       // On a coefficient, beside the first input's sum of squares,
constexpr double kPenaltyReadings = 4;  // and as much again as so many readings add to that.
constexpr double kLeastResidual = 0.5;  // In mean errors. It bounds a reading's weight.
constexpr double kReadingsBeforeBound = 8;

// A running mean of sizes, which one wild size moves only a little.
void NoteSize(double size, double count, double& mean) {
  const bool bounded = count > kReadingsBeforeBound && mean > 0;
  mean += ((bounded ? std::min(size, kUsualSizes * mean) : size) - mean) / count;
}

bool AreBounded(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double number) { return std::abs(number) <= kLargestValue; });
}

}  // namespace

double Departures::Regression::Predict(const Inputs& inputs) const {
  return coefficients[0] * inputs[0] + coefficients[1] * inputs[1] + coefficients[2] * inputs[2];
}

void Departures::Regression::Learn(const Inputs& inputs, double outcome, double memory) {
  const double residual = std::abs(outcome - Predict(inputs));
  count = std::min(count + 1, memory);
  NoteSize(residual, std::min(count, memory * kSizeMemoryDays / kMemoryDays), error);
  const double weight = (error + kTiny) / (residual + kLeastResidual * error + kTiny);
  const double keep = 1 - 1 / memory;
  for (size_t i = 0; i < kInputs; ++i) {
    for (size_t j = 0; j < kInputs; ++j)
      products[i * kInputs + j] = keep * products[i * kInputs + j] + weight * inputs[i] * inputs[j];
    moments[i] = keep * moments[i] + weight * inputs[i] * outcome;
  }
}

// One sweep of Gauss and Seidel, from the last solution. A departure is never expected to grow or change
// sides.
void Departures::Regression::Solve() {
  const double penalty = (kPenalty + kPenaltyReadings / (count + 1)) * products[0] + kTiny;
  for (size_t i = 0; i < kInputs; ++i) {
    double rest = moments[i];
    for (size_t j = 0; j < kInputs; ++j) rest -= j == i ? 0 : products[i * kInputs + j] * coefficients[j];
    coefficients[i] = std::clamp(rest / (products[i * kInputs + i] + penalty), 0.0, 1.0);
  }
}

Departures::Departures(size_t horizon)
    : regressions_(std::bit_width(horizon - 1) + 1), ring_(kInputs * RingSlots(), NAN) {}

void Departures::Note(uint64_t slot, double departure, double scale, double slots_per_day) {
  for (uint64_t back = 1; back < slot - latest_slot_ && back <= RingSlots(); ++back)
    ring_[PlaceOf(slot - back)] = NAN;
  latest_slot_ = slot;

  const double memory = std::max(kMemoryDays * slots_per_day, kLeastMemory);
  const double scaled = std::clamp<double>(departure / scale, -kLargestBinMean, kLargestBinMean);
  count_ = std::min(count_ + 1, memory * kSizeMemoryDays / kMemoryDays);
  NoteSize(std::abs(scaled), count_, usual_);
  const double bounded = std::clamp(scaled, -kUsualSizes * usual_, kUsualSizes * usual_);
  const double excess = (scaled - bounded) * scale;
  excess_slots_ = excess * excess_ > 0 ? excess_slots_ + 1 : 1;
  excess_ = excess;

  for (size_t k = 0; k < regressions_.size(); ++k) {
    const float* earlier = &ring_[PlaceOf(slot - (uint64_t{1} << k))];
    if (!std::isnan(earlier[0])) regressions_[k].Learn({earlier[0], earlier[1], earlier[2]}, bounded, memory);
  }
  regressions_[slot % regressions_.size()].Solve();

  inputs_[0] = bounded;
  inputs_[1] += (bounded - inputs_[1]) / kShortMeanSlots;
  inputs_[2] += (bounded - inputs_[2]) / std::max(kLongMeanDays * slots_per_day, 2 * kShortMeanSlots);
  for (size_t i = 0; i < kInputs; ++i) ring_[PlaceOf(slot) + i] = static_cast<float>(inputs_[i]);
}

void Departures::Renumber(uint64_t latest_slot) {
  latest_slot_ = latest_slot;
  std::ranges::fill(ring_, NAN);
}

// Between two lags, it interpolates their results.
void Departures::Write(uint64_t first, std::span<double> shifts, std::span<double> errors) const {
  const auto error_of = [&](const Regression& each) {
    return each.count > kReadingsBeforeBound ? each.error : usual_;
  };
  const uint64_t first_lag = first - latest_slot_;
  double shift_before = 0;
  double error_before = 0;
  size_t lead = 0;
  for (size_t k = 0; k < regressions_.size(); ++k) {
    const double shift = regressions_[k].Predict(inputs_);
    const double error = error_of(regressions_[k]);
    const uint64_t lag = uint64_t{1} << k;
    const double per_slot = 2 / static_cast<double>(lag);
    for (; lead < shifts.size() && first_lag + lead <= lag; ++lead) {
      const double back = static_cast<int>(lag - first_lag - lead) * per_slot;
      shifts[lead] = shift + back * (shift_before - shift);
      errors[lead] = error + back * (error_before - error);
    }
    shift_before = shift;
    error_before = error;
  }
  // Only an origin in a gap reaches past the longest lag.
  for (; lead < shifts.size(); ++lead) {
    shifts[lead] = shift_before * static_cast<double>(RingSlots()) / static_cast<double>(first_lag + lead);
    errors[lead] = std::max(error_before, usual_);
  }
}

double Departures::ExcessLeft(uint64_t slot) const {
  const double lifetimes = static_cast<double>(slot - latest_slot_) / std::max(excess_slots_, 1.0);
  return 1 / (1 + lifetimes * lifetimes);
}

void Departures::Regression::Transfer(Archive& archive) {
  archive(1, products)(2, moments)(3, coefficients)(4, error)(5, count);
  archive.Require(AreBounded(products) && AreBounded(moments) && AreBounded(std::array{error, count}) &&
                      std::min({error, count, products[0], products[kInputs + 1], products.back()}) >= 0 &&
                      std::ranges::all_of(coefficients, [](double each) { return each >= 0 && each <= 1; }),
                  "a regression of the calendar is out of range");
}

void Departures::Transfer(Archive& archive) {
  const size_t lags = regressions_.size();
  archive(1, regressions_)(2, std::span(ring_))(3, inputs_)(4, latest_slot_)(5, usual_)(6, count_)(
      7, excess_)(8, excess_slots_);
  archive.Require(regressions_.size() == lags && AreBounded(inputs_) &&
                      AreBounded(std::array{usual_, count_, excess_, excess_slots_}) && usual_ >= 0 &&
                      count_ >= 0 && std::ranges::none_of(ring_, [](float each) { return std::isinf(each); }),
                  "the calendar's departures are out of range");
}

}  // namespace takens
