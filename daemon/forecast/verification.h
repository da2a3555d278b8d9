#pragma once

#include "forecast/blend.h"
#include "forecast/calibration.h"
#include "forecast/change_detector.h"
#include "forecast/error_paths.h"
#include "forecast/options.h"
#include "forecast/skill_score.h"

namespace takens {

// All that is learned from outcomes. Forecasts made for this purpose wait here until their targets arrive.
class Verification {
 public:
  // What a forecast is kept to teach.
  enum class Purpose : uint8_t {
    kAll,
    kWeights,  // An origin that was chosen because of what just happened would bias the bands.
    kBands,    // The weights are not in use.
  };

  explicit Verification(const ForecastOptions& options);

  const Blend& blend() const { return blend_; }
  const Calibration& calibration() const { return calibration_; }
  const SkillScore& skill() const { return skill_; }
  const ErrorPaths& paths() const { return paths_; }
  // Enough outcomes have arrived that a few more or fewer change little.
  bool mature() const;

  void AddPending(uint64_t origin, const EnsembleForecast& forecast, Purpose purpose);
  // Learns from every outcome that has arrived. `spacing` is the number of steps between origins.
  // `age` is as in Blend. Returns whether the errors have just shown a change.
  bool Score(const Table& table, ModelSet present, uint64_t age, double spacing);
  void Reweigh(ModelSet present, uint64_t age) {
    blend_.set_age(age);
    blend_.Reweigh(present);
  }

  // The slots have been renumbered.
  void DropPending() { pending_.clear(); }
  // A model has been replaced by one that its scores say nothing about.
  void ResetScores(size_t model);
  // After a break in the signal, the forecasts made before it can only show that every model missed it.
  void NoteBreak();
  // The signal is a new one, about which the scores say nothing.
  void Restart();

  void Transfer(Archive& archive);

 private:
  struct Pending {
    uint64_t origin = 0;
    Purpose purpose = Purpose::kAll;
    size_t scored = 0;  // Leads.
    EnsembleForecast forecast;
    Calibration::Factors factors;

    void Transfer(Archive& archive) { archive(1, origin)(2, purpose)(3, scored)(4, forecast)(5, factors); }
  };

  void WatchForChange(const EnsembleForecast& forecast, const Outcomes& outcomes);
  void KeepPath(const Pending& pending, const Table& table);

  ModelKinds kinds_;
  size_t horizon_;
  Blend blend_;
  Calibration calibration_;
  SkillScore skill_;
  ErrorPaths paths_;
  ChangeDetector detector_;
  std::vector<Pending> pending_;
  std::vector<Pending> spare_;  // Finished ones, kept for their memory.
  uint64_t origins_ = 0;
};

}  // namespace takens
