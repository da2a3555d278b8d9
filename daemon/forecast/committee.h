#pragma once

#include "forecast/experience.h"
#include "forecast/options.h"
#include "forecast/roster.h"
#include "models/notes.h"

namespace takens {

// Serves forecasts from a roster, and judges its models at a bounded set of internal origins, chosen by
// step count alone. The caller owns the history and shows it each slot once.
class Committee {
 public:
  Committee(const ForecastOptions& options, const Past& past);

  // The past has grown by one slot that is not missing. `ahead` is as in Forecaster::ExpectSlots.
  void Step(const Past& past, uint64_t ahead = 0);
  // The past has changed otherwise.
  void Reread(const Past& past);
  void NoteRevision(const Past& past, double value, Slot slot);
  void NoteGap();
  // Something drastic has happened: every step is an origin for a while, so that weights follow quickly.
  void Alert();
  // Puts new models to work, with the experience that they earned in rehearsal, if any.
  void Seat(const Roster& roster, const Past& past, std::optional<Experience> earned = std::nullopt);

  double expected() const { return expected_; }
  void Predict(const Past& past, Prediction& out) const;
  size_t ErrorPaths(const Past& past, std::vector<double>& paths) const;
  Accuracy accuracy() const;

  const Roster& roster() const { return roster_; }
  Experience& experience() { return experience_; }
  double MeanWeight(size_t model) const;

  void Transfer(Archive& archive);

 private:
  void Examine(const Past& past, bool regular);
  const Panel& Consult(Past past, size_t leads, bool everyone) const;
  // The blend for the whole horizon, without the models' rows.
  const Panel& Latest(const Past& past) const;
  uint32_t Ask(size_t model, const Past& past, Outlook out) const;
  uint32_t Present() const;
  bool Serves(size_t model) const;
  void Expect(const Past& past);

  std::span<const ModelKind> kinds_;
  size_t horizon_;
  std::optional<size_t> favourite_;  // The model that the user asked for.
  Roster roster_;
  std::array<std::vector<double>, kMostModels> memories_;
  Experience experience_;

  double lowest_ = 0;
  double highest_ = 0;
  double expected_ = 0;
  double recent_surprise_ = 0;  // Means of the sentinel's absolute error, over a few steps and over many.
  double usual_surprise_ = 0;
  uint64_t steps_ = 0;
  uint64_t origins_ = 0;
  uint64_t last_origin_step_ = 0;
  uint64_t next_origin_step_ = 0;
  uint64_t alert_until_step_ = 0;

  // These only save time.
  mutable Notes notes_;
  mutable Panel latest_;  // It has no leads once anything has changed.
};

}  // namespace takens
