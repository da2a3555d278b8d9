#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace takens {

class Archive;

// Forecasts how far a signal will be from its profile, from how far it has lately been.
//
// A departure of the usual size is regressed on three earlier ones: the latest, a short mean and a long one.
// There is a regression for each lag that is a power of two, by reweighted least squares on the absolute
// error. What exceeds the usual size has no precedent to learn from, and is expected to last about as long as
// it has so far.
class Departures {
 public:
  explicit Departures(size_t horizon);

  // `scale` is how much the slot's hour varies. Slots must rise.
  void Note(uint64_t slot, double departure, double scale, double slots_per_day);
  // The slots have new numbers.
  void Renumber(uint64_t latest_slot);

  // For the slots from `first`, in units of their scales: the usual part, and the absolute error to expect.
  void Write(uint64_t first, std::span<double> shifts, std::span<double> errors) const;
  // How many it has noted, up to a week of them.
  double count() const { return count_; }
  double excess() const { return excess_; }
  // The share of the excess that is left at this slot.
  double ExcessLeft(uint64_t slot) const;

  void Transfer(Archive& archive);

 private:
  static constexpr size_t kInputs = 3;
  using Inputs = std::array<double, kInputs>;

  struct Regression {
    std::array<double, kInputs * kInputs> products = {};
    Inputs moments = {};
    Inputs coefficients = {};
    double error = 0;
    double count = 0;

    double Predict(const Inputs& inputs) const;
    void Learn(const Inputs& inputs, double outcome, double memory);
    void Solve();
    void Transfer(Archive& archive);
  };

  size_t RingSlots() const { return size_t{1} << (regressions_.size() - 1); }
  size_t PlaceOf(uint64_t slot) const { return kInputs * (slot & (RingSlots() - 1)); }

  std::vector<Regression> regressions_;  // For the lags 1, 2, 4 and so on.
  std::vector<float> ring_;              // The inputs at the latest slots. NaN where there was no reading.
  Inputs inputs_ = {};
  uint64_t latest_slot_ = 0;
  double usual_ = 0;  // The mean size of a departure.
  double count_ = 0;
  double excess_ = 0;
  double excess_slots_ = 0;
};

}  // namespace takens
