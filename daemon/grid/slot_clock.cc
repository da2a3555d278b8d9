#include "grid/slot_clock.h"

#include "archive/archive.h"
#include "grid/calendar_marks.h"
#include "text/duration.h"

namespace takens {
namespace {

constexpr uint32_t kStampMemory = 512;
constexpr uint32_t kJitterMemory = 64;
constexpr uint32_t kExactRun = 16;
constexpr double kMostDrift = 0.12;  // Beyond this the rate has changed, and the grid is planned anew.

}  // namespace

SlotClock::SlotClock(const GridPlan& plan, const Cadence& cadence, int64_t time_ns)
    : plan_(plan), step_ns_(static_cast<double>(plan.step_ns)) {
  const int64_t into_slot_ns =
      plan.placement == Placement::kLocked ? 0 : (time_ns % plan.step_ns + plan.step_ns) % plan.step_ns;
  latest_ns_ = Shifted(Shifted(time_ns, -static_cast<double>(into_slot_ns)), -step_ns_);
  // A double cannot hold every offset within a step of months.
  if (plan.placement != Placement::kLocked) latest_ns_ -= latest_ns_ % plan.step_ns;
  if (plan.placement != Placement::kLocked) marks_ = MarksOfSpans(plan);
  if (marks_) latest_ns_ = SpanStart(*marks_, SpanNumber(*marks_, time_ns) - 1);
  stamp_ns_ = latest_ns_;
  variance_ = std::pow(std::min(1.5 * cadence.error_ns / step_ns_, 0.25), 2);
}

int64_t SlotClock::SlotOf(int64_t time_ns) const {
  if (marks_ && plan_.placement != Placement::kLocked)
    return SpanNumber(*marks_, time_ns) - SpanNumber(*marks_, latest_ns_);
  const double position = Between(latest_ns_, time_ns) / step_ns_;
  if (plan_.placement != Placement::kLocked) return Rounded(std::floor(position));
  // Under heavy jitter the next slot is far likelier than a gap or a repeat, so it gets the doubt.
  const double miss = std::abs(position - 1);
  if (miss < 0.5 || (miss < 0.85 && miss * miss < 20 * variance_)) return 1;
  if (passed_ == 0 && std::abs(Between(stamp_ns_, time_ns) / step_ns_ - 1) < 0.45) return 1;
  return Rounded(position);
}

int64_t SlotClock::DistantSlotOf(int64_t time_ns) const {
  if (plan_.placement != Placement::kLocked) return SlotOf(time_ns);
  return Rounded(Between(latest_ns_, time_ns) / static_cast<double>(step_ns()));
}

int64_t SlotClock::UnfollowedSlotOf(int64_t time_ns) const {
  constexpr double kEarliness = 0.25;  // In steps. Under a half, or jitter would decide at twice the rate.
  if (plan_.placement != Placement::kLocked) return SlotOf(time_ns);
  return Rounded(std::floor(Between(latest_ns_, time_ns) / step_ns_ + kEarliness));
}

int64_t SlotClock::step_ns() const {
  const double n = std::max(stamps_, 1U);
  const double doubt = wandering() ? interval_variance_ / n : 12 * variance_ / (n * n * n);
  const double drift = step_ns_ / static_cast<double>(plan_.step_ns) - 1;
  return drift * drift <= 25 * doubt ? plan_.step_ns : std::max<int64_t>(Rounded(step_ns_), 1);
}

void SlotClock::Shift(double by_ns) {
  if (marks_ && plan_.placement != Placement::kLocked) {
    latest_ns_ = TimeOf(Rounded(std::floor(by_ns / step_ns_)));
    return;
  }
  marks_.reset();
  if (plan_.placement != Placement::kLocked) by_ns = std::floor(by_ns / step_ns_) * step_ns_;
  latest_ns_ = Shifted(latest_ns_, by_ns);
  stamp_ns_ = Shifted(stamp_ns_, by_ns);
  if (plan_.placement != Placement::kLocked) latest_ns_ -= latest_ns_ % plan_.step_ns;
}

void SlotClock::Pass(int64_t count) {
  latest_ns_ = TimeOf(count);
  passed_ = std::min<int64_t>(passed_ + count, INT32_MAX);
}

void SlotClock::Follow(int64_t time_ns) {
  if (plan_.placement != Placement::kLocked) return Pass(1);
  const auto slots = static_cast<double>(passed_ + 1);
  const auto planned_ns = static_cast<double>(plan_.step_ns);
  exact_run_ = Between(stamp_ns_, time_ns) == slots * planned_ns ? std::min(exact_run_ + 1, kExactRun) : 0;
  if (plan_.step_ns >= kDayNs)
    marks_ = MarksOfStamps(plan_, marks_, stamps_ > 0 ? std::optional(stamp_ns_) : std::nullopt, time_ns);
  stamps_ = std::min(stamps_ + 1, kStampMemory);
  if (exact_run_ == kExactRun || marks_) {
    latest_ns_ = time_ns;
    step_ns_ = planned_ns;
    variance_ = interval_error_ = interval_variance_ = lag_product_ = 0;
  } else {
    Filter(time_ns, slots);
  }
  stamp_ns_ = time_ns;
  passed_ = 0;
}

void SlotClock::Filter(int64_t time_ns, double slots) {
  const double n = stamps_;
  const double weight = 1.0 / std::min(stamps_ + 8, kJitterMemory);
  const double error = (Between(latest_ns_, time_ns) - step_ns_) / step_ns_;
  if (const double usual = 36 * variance_ + 1e-8; stamps_ > 8 && error * error > usual) {
    // A new phase, as after a restart, says nothing of the rate. If it is jitter, it will come again.
    latest_ns_ = time_ns;
    variance_ += weight * (std::min(usual, 1.0) - variance_);
    return;
  }
  const double interval_error = std::clamp(Between(stamp_ns_, time_ns) / step_ns_ - slots, -1.0, 1.0);
  variance_ += weight * (std::min(error * error, 1.0) - variance_);
  interval_variance_ += weight / 2 * (interval_error * interval_error - interval_variance_);
  lag_product_ += weight / 2 * (interval_error * interval_error_ - lag_product_);
  interval_error_ = interval_error;

  // The planned step is worth a dozen stamps.
  const double m = std::max(n, 12.0);
  const bool wanders = stamps_ > kJitterMemory && wandering();
  const double phase_gain = wanders ? 1 : 2 * (2 * n - 1) / (n * (n + 1));
  const double drift = wanders ? interval_error / m : error * 6 / (m * (m + 1));
  latest_ns_ = Shifted(time_ns, -std::clamp((1 - phase_gain) * error, -0.7, 0.7) * step_ns_);
  const auto planned_ns = static_cast<double>(plan_.step_ns);
  step_ns_ = std::clamp(step_ns_ * (1 + drift / slots), planned_ns * (1 - kMostDrift),
                        planned_ns * (1 + kMostDrift));
}

void SlotClock::Transfer(Archive& archive) {
  archive(1, plan_.step_ns)(2, plan_.placement)(3, latest_ns_)(4, step_ns_)(5, stamp_ns_)(6, passed_)(
      7, stamps_)(8, exact_run_)(9, variance_)(10, interval_error_)(11, interval_variance_)(12, lag_product_)(
      13, plan_.zone)(14, marks_);
  archive.Require(plan_.step_ns > 0 && plan_.step_ns <= kMaxStepNs && plan_.placement <= Placement::kBinned &&
                      std::abs(step_ns_ / static_cast<double>(plan_.step_ns) - 1) < 2 * kMostDrift &&
                      passed_ >= 0 && passed_ <= INT32_MAX && stamps_ <= kStampMemory &&
                      std::abs(variance_) + std::abs(interval_error_) + std::abs(interval_variance_) +
                              std::abs(lag_product_) <=
                          4,
                  "the grid's clock is out of range");
}

}  // namespace takens
