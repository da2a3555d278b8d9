#pragma once

#include <optional>
#include <utility>

#include "forecast/blend.h"
#include "forecast/calibration.h"
#include "forecast/options.h"
#include "forecast/path_store.h"
#include "forecast/track_record.h"

namespace takens {

// What a forecast is kept to teach.
enum class Purpose : uint8_t {
  kAll,
  kWeights,  // An origin that was chosen because of what just happened would bias the bands.
  kBands,    // The weights are not in use.
};

// All that is learned from outcomes. Forecasts made for this purpose wait here until their targets arrive.
class Experience {
 public:
  Experience(std::span<const ModelKind> kinds, const ForecastOptions& options);

  const Blend& blend() const { return blend_; }
  const Calibration& calibration() const { return calibration_; }
  const TrackRecord& record() const { return record_; }
  const PathStore& paths() const { return paths_; }
  // Where errors began a lasting rise, once they have. Taking it starts the watch afresh.
  std::optional<uint64_t> TakeChange() { return std::exchange(change_, std::nullopt); }

  // Enough outcomes have arrived that a few more or fewer change little.
  bool seasoned() const { return origins_ >= kOriginsToSeason; }
  // A slow model that has long had no weight is not worth asking, until it has been refitted.
  bool Rests(size_t model) const { return use_[model] < kLeastUse; }
  void Wake(size_t model) { use_[model] = kFreshUse; }

  void Await(uint64_t origin, const Panel& panel, Purpose purpose);
  // Learns from every outcome that has arrived. `present` is a bit mask of the models at hand.
  void Score(const Past& past, uint32_t present, double spacing);
  // Forgets the forecasts that are waiting, whose slots have been renumbered.
  void Abandon() { waiting_.clear(); }
  // A model has been replaced by one that its record says nothing about.
  void Forget(size_t model);
  void Reweigh(uint32_t present) { blend_.Reweigh(present); }
  void Fade(double factor);
  // After a shock, the forecasts made before it can only show that every model missed it.
  void Doubt();
  // The signal is a new one, about which the record says nothing.
  void Restart();

  void Transfer(Archive& archive);

 private:
  static constexpr uint32_t kOriginsToSeason = 192;
  static constexpr double kFreshUse = 0.3;
  static constexpr double kLeastUse = 0.075;
  static constexpr double kUseMemory = 48;  // In origins.

  struct Waiting {
    uint64_t origin = 0;
    Purpose purpose = Purpose::kAll;
    size_t scored = 0;
    Panel panel;
    Calibration::Factors factors;

    void Transfer(Archive& archive) { archive(origin, purpose, scored, panel, factors); }
  };

  void WatchForChange(const Waiting& waiting, const Outcomes& outcomes);
  void KeepPath(const Waiting& waiting, const Past& past);

  std::span<const ModelKind> kinds_;
  size_t horizon_;
  Blend blend_;
  Calibration calibration_;
  TrackRecord record_;
  PathStore paths_;
  std::vector<Waiting> waiting_;
  std::vector<Waiting> spare_;  // Finished ones, kept for their memory.
  uint64_t origins_ = 0;
  PerModel use_;  // Running means of the slow models' weights.
  double excess_ = 0;
  uint64_t excess_since_ = 0;
  std::optional<uint64_t> change_;
};

}  // namespace takens
