#include "models/state_space_polish.h"

#include <algorithm>

#include "archive/archive.h"
#include "models/free_run.h"
#include "models/state_space_start.h"

namespace takens {
namespace {

constexpr int kThoroughSteps = 50;

class Polisher {
 public:
  Polisher(std::span<const double> values, double time, numerics::Random& random, Budget& budget)
      : values_(values),
        leads_(FreeRunScore::Leads(time, values.size())),
        random_(random),
        seed_(random.Next()),
        budget_(budget) {}

  void Judge(Champion& entrant) const {
    const auto recent = values_.last(std::min<size_t>(values_.size(), 4000));
    entrant.free_run_loss = entrant.fit.FreeRunLoss(recent, leads_, budget_);
  }

  void Improve(Champion& entrant, int steps) const {
    // With little noise to average away, more values than these teach a small model nothing.
    const size_t enough =
        entrant.fit.score() < -10 ? 1500 + 10 * entrant.fit.model().weights.size() : SIZE_MAX;
    const std::vector<double> values =
        Dithered(values_.last(std::min(values_.size(), enough)), entrant.dither, seed_);
    entrant.fit.Improve(values,
                        {.steps = steps,
                         .tolerance = (entrant.fit.exact() ? 1.0 : 3.0) / values.size(),
                         .bold = steps >= kThoroughSteps},
                        budget_);
    if (steps > 2) entrant.fit.Sharpen(values, budget_);
    Judge(entrant);
  }

  void Wean(Champion& entrant) const {
    while (entrant.dither > 0 && budget_.left > 0) {
      Champion weaned = entrant;
      // Where the data's own noise dominates, dither has no more to give.
      const bool moot = entrant.fit.model().measurement_noise > 2 * entrant.dither * entrant.dither;
      weaned.dither = moot || entrant.dither < 1e-8 ? 0 : entrant.dither / (entrant.fit.exact() ? 30 : 5.0);
      Improve(weaned, !moot && weaned.fit.model().weights.size() <= 60 ? kThoroughSteps : 8);
      if (weaned.free_run_loss > entrant.free_run_loss + (moot ? 0.4 : 0)) return;
      entrant = std::move(weaned);
    }
  }

  bool Grow(Champion& entrant) const {
    const numerics::StateSpace& model = entrant.fit.model();
    if (entrant.fit.exact() || model.units >= 32 || budget_.left <= 0) return false;
    Champion larger = entrant;
    larger.fit = StateSpaceFit(WithUnits(model, model.units + 8, random_));
    if (larger.fit.model().weights.size() * 8 > values_.size()) return false;
    Improve(larger, 15);
    if (larger.fit.score() > entrant.fit.score() || larger.free_run_loss > entrant.free_run_loss + 0.05)
      return false;
    entrant = std::move(larger);
    return true;
  }

 private:
  std::span<const double> values_;
  size_t leads_;
  numerics::Random& random_;
  uint64_t seed_;
  Budget& budget_;
};

}  // namespace

std::vector<double> Dithered(std::span<const double> values, double dither, uint64_t seed) {
  numerics::Random random(seed);
  std::vector<double> dithered(values.begin(), values.end());
  for (double& value : dithered) value += dither * random.Bell();
  return dithered;
}

Champion Polish(Champion champion, Champion entrant, std::span<const double> values, double time,
                numerics::Random& random, Budget& budget) {
  const Polisher polisher(values, time, random, budget);
  const auto consider = [&](const Champion& rival, double handicap) {
    if (champion.empty() || rival.free_run_loss < champion.free_run_loss + handicap) champion = rival;
  };
  const double zeal = champion.zeal;
  double earlier_loss = INFINITY;
  if (!champion.empty()) {
    polisher.Judge(champion);
    earlier_loss = champion.free_run_loss;
    Champion updated = champion;
    polisher.Improve(updated, 2);
    consider(updated, 0.25);
  }

  // The challenger is also judged as it is, since the older values may follow other equations.
  polisher.Judge(entrant);
  consider(entrant, -0.3);
  if (champion.dither >= entrant.dither || entrant.fit.exact() != champion.fit.exact() ||
      entrant.free_run_loss < champion.free_run_loss + 1.0 ||
      entrant.fit.model().weights.size() < champion.fit.model().weights.size()) {
    polisher.Improve(entrant, 5);
    if (entrant.fit.exact() || entrant.free_run_loss < champion.free_run_loss + 0.5) polisher.Wean(entrant);
    consider(entrant,
             entrant.fit.model().weights.size() < champion.fit.model().weights.size() ? 0.03 : -0.03);
  }

  polisher.Wean(champion);
  while (polisher.Grow(champion) && champion.fit.converged()) polisher.Wean(champion);
  if (budget.left > 0) {
    Champion updated = champion;
    polisher.Improve(updated, 30);
    consider(updated, 0.25);
  }
  champion.zeal =
      champion.free_run_loss < earlier_loss - 0.05 ? std::min(2 * zeal, 1.0) : std::max(0.7 * zeal, 0.1);
  return champion;
}

void Champion::Transfer(Archive& archive) {
  archive(1, fit)(2, dither)(3, free_run_loss)(4, zeal);
  archive.Require(zeal >= 0 && zeal <= 1, "a dynamics model is invalid");
}

}  // namespace takens
