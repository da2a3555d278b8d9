#include "forecast/committee.h"

#include <bit>
#include <cmath>

#include "numerics/random.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

constexpr uint64_t kFewSlots = 16;

}  // namespace

Committee::Committee(const ForecastOptions& options, const Past& past)
    : kinds_(Catalogue(options.learning.method)), horizon_(options.horizon), experience_(kinds_, options) {
  if (options.learning.method != Method::kAuto) favourite_ = kNaiveModels;
  for (size_t m = 0; m < kNaiveModels; ++m) roster_.models[m] = kinds_[m].blank();
  Reread(past);
}

void Committee::Step(const Past& past, uint64_t ahead) {
  const double value = past.values.back();
  const bool observed = past.slots.back() == Slot::kObserved;
  if (past.values.size() == 1) lowest_ = highest_ = expected_ = value;
  const bool outside = std::max(lowest_ - value, value - highest_) > (highest_ - lowest_) / 8;
  lowest_ = std::min(lowest_, value);
  highest_ = std::max(highest_, value);
  for (size_t m = kNaiveModels; m < kinds_.size(); ++m) {
    if (!memories_[m].empty() && !experience_.Rests(m))
      roster_.models[m]->Track(observed ? value : NAN, memories_[m]);
  }
  ++steps_;
  if (observed) {
    const double surprise = std::abs(value - expected_);
    recent_surprise_ += (surprise - recent_surprise_) * (1 / 12.0);
    const double bounded = usual_surprise_ > 0 ? std::min(surprise, 30 * usual_surprise_) : surprise;
    if (outside && bounded > 10 * usual_surprise_ && steps_ > 64) Alert();
    usual_surprise_ += (bounded - usual_surprise_) / std::min<double>(steps_, 512.0);
  }
  Expect(past);
  const bool regular = steps_ >= next_origin_step_;
  if (!regular && (steps_ >= alert_until_step_ || favourite_)) return;
  // Only the last slot of a batch is forecast for anyone, so origins thin out geometrically before it.
  if (experience_.seasoned() && ahead > kFewSlots && steps_ - last_origin_step_ < 2 * ahead) return;
  Examine(past, regular);
}

void Committee::Examine(const Past& past, bool regular) {
  last_origin_step_ = steps_;
  // Uneven spacing keeps the origins out of step with any cycle. Longer forecasts are made more rarely, in
  // the pattern of a ruler's marks, so the cost of a step grows only as the logarithm of the horizon.
  const bool settled = past.values.size() > 4096 && horizon_ <= 128;
  const size_t spacing = settled ? 16 : std::min<size_t>(1 + past.values.size() / 32, 8);
  size_t leads = 8;
  if (regular) {
    next_origin_step_ =
        steps_ + spacing / 2 + 1 + numerics::Random(steps_).Below(spacing - (spacing > 1 ? 1 : 0));
    leads = 16 * spacing << std::min(std::countr_zero(++origins_), 16);
  }
  experience_.Score(past, Present(), spacing);
  const Panel& panel = Consult(past, std::min(leads, horizon_), true);
  // Behind a favourite that answers, the weights are only a fallback.
  const bool idle = favourite_ && panel.vouched[*favourite_] == panel.leads && origins_ % 16 != 1;
  experience_.Await(past.end, panel, !regular ? Purpose::kWeights : idle ? Purpose::kBands : Purpose::kAll);
}

void Committee::Expect(const Past& past) {
  latest_.leads = 0;
  const double next = roster_.sentinel.Next(past);
  if (std::abs(next) <= kLargestValue) {
    expected_ = next;
  } else if (past.unbroken > 0) {
    expected_ = past.values.back();
  }
}

void Committee::Reread(const Past& past) {
  notes_.Clear();
  const auto latest = std::find_if_not(past.values.rbegin(), past.values.rend(),
                                       [](double value) { return std::isnan(value); });
  if (latest != past.values.rend()) {
    expected_ = *latest;
    std::tie(lowest_, highest_) = numerics::Extremes(past.values);
  }
  for (size_t m = 0; m < kinds_.size(); ++m) {
    memories_[m] = roster_.models[m] ? roster_.models[m]->Recall(past) : std::vector<double>();
  }
  Expect(past);
}

void Committee::NoteRevision(const Past& past, double value, Slot slot) {
  notes_.Clear();
  if (slot != Slot::kMissing) {
    lowest_ = std::min(lowest_, value);
    highest_ = std::max(highest_, value);
  }
  Expect(past);
}

void Committee::Alert() {
  if (steps_ >= alert_until_step_) experience_.Doubt();
  alert_until_step_ = steps_ + 12;
}

void Committee::NoteGap() {
  latest_.leads = 0;
  for (std::vector<double>& memory : memories_) std::ranges::fill(memory, 0);
}

void Committee::Seat(const Roster& roster, const Past& past, std::optional<Experience> earned) {
  for (size_t m = kNaiveModels; m < kinds_.size(); ++m) {
    const Model* before = roster_.models[m].get();
    const Model* after = roster.models[m].get();
    if (before && after != before && !(after && after->Continues(*before))) experience_.Forget(m);
    if (after != before) experience_.Wake(m);
  }
  if (earned) experience_ = std::move(*earned);
  roster_ = roster;
  Reread(past);
  experience_.Reweigh(Present());
}

uint32_t Committee::Present() const {
  uint32_t mask = 0;
  for (size_t m = 0; m < kinds_.size(); ++m) mask |= roster_.models[m] && !experience_.Rests(m) ? 1U << m : 0;
  return mask;
}

void Committee::Transfer(Archive& archive) {
  roster_.Transfer(archive, kinds_);
  archive(memories_, experience_, lowest_, highest_, expected_, recent_surprise_, usual_surprise_, steps_,
          origins_, last_origin_step_, next_origin_step_, alert_until_step_);
  for (size_t m = 0; m < kinds_.size(); ++m) {
    archive.Require(memories_[m].size() == (roster_.models[m] ? roster_.models[m]->memory_size() : 0),
                    "a model's memory does not match it");
  }
  for (const double value : {lowest_, highest_, expected_, recent_surprise_ / 2, usual_surprise_ / 2}) {
    archive.Require(std::abs(value) <= kLargestValue, "a running statistic is invalid");
  }
  archive.Require(lowest_ <= highest_ && recent_surprise_ >= 0 && usual_surprise_ >= 0, "a range is invalid");
}

}  // namespace takens
