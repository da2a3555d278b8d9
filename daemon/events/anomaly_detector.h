#pragma once

#include <cstdint>

#include "events/error_tail.h"

namespace takens {

// Judges each one-step error against the stream's own noise.
//
// An error is anomalous if it passes the tail's rare size. That is a model of the tail, and some noise fits
// no model, so the anomalies also have a budget. Once they have come too often to be rare, an error must
// pass the largest in the window as well, which noise of any shape does under once in 16,384 samples.
class AnomalyDetector {
 public:
  // `error` is a magnitude. Errors below `resolution` are rounding.
  void Note(double error, double resolution);
  // For a reading known by other means to be wrong.
  void Raise();
  // For one that cannot be judged.
  void Pass();
  // The errors' size has changed for good.
  void Rescale() { scale_count_ = 0; }
  // It is about to, by an unknown amount.
  void Quicken();

  // From the first anomalous reading until several ordinary ones have followed the last.
  bool active() const { return calm_needed_ > 0; }
  // The latest reading itself was anomalous.
  bool just_raised() const;

  void Transfer(Archive& archive);

 private:
  ErrorTail tail_;
  double scale_ = 0;  // The running mean error.
  uint32_t scale_count_ = 0;
  double spent_ = 0;  // Of the budget.
  uint32_t calm_needed_ = 0;
  uint32_t excess_ = 0;  // Anomalous readings less ordinary ones, lately.
};

}  // namespace takens
