#include "forecast/calendar_trial.h"

#include <algorithm>

#include "text/duration.h"

namespace takens {
namespace {

// All tuned.
constexpr double kErrorThatLoses = 1.5;  // Over the blend's.
constexpr uint32_t kRoundsToSitOut = 2;
constexpr uint32_t kMostRoundsLost = 4;
constexpr uint32_t kLeastOutcomes = 64;  // Of a round.
constexpr size_t kLeadsTried = 8;        // Of each forecast.

}  // namespace

bool CalendarTrial::decided() const { return rounds_ >= kRoundsToSitOut; }
bool CalendarTrial::serves() const { return rounds_lost_ < kRoundsToSitOut; }

void CalendarTrial::AddPending(const CalendarOutlook& outlook, uint64_t origin,
                               const EnsembleForecast& forecast) {
  if (pending_.size() + kLeadsTried > RivalForecasts::kMostPending) return;
  for (size_t i = 1; i <= kLeadsTried; ++i) {
    const size_t lead = (i * forecast.leads - 1) / kLeadsTried;
    if (lead < outlook.informed_leads)
      pending_.push_back({origin + lead, forecast.blended[lead], outlook.values[lead]});
  }
}

void CalendarTrial::Score(const Table& table) {
  JudgeArrived(pending_, table, [&](const RivalForecasts& rivals, double outcome) {
    if (outcomes_++ == 0) round_first_ = table.end;
    blend_error_ += std::abs(outcome - rivals.blend);
    calendar_error_ += std::abs(outcome - rivals.calendar);
  });
  if (outcomes_ < kLeastOutcomes || table.time_base == nullptr ||
      static_cast<double>(table.end - round_first_) * table.time_base->step_ns < kDayNs)
    return;
  const bool lost = calendar_error_ > kErrorThatLoses * blend_error_;
  rounds_lost_ = lost ? std::min(rounds_lost_ + 1, kMostRoundsLost) : std::max(rounds_lost_, 1U) - 1;
  rounds_ += decided() ? 0 : 1;
  blend_error_ = calendar_error_ = outcomes_ = 0;
}

void CalendarTrial::Transfer(Archive& archive) {
  archive(1, pending_)(2, round_first_)(3, outcomes_)(4, blend_error_)(5, calendar_error_)(6, rounds_lost_)(
      7, rounds_);
}

}  // namespace takens
