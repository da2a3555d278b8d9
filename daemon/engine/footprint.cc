#include "engine/footprint.h"

#include <algorithm>
#include <utility>

#include "forecast/fitted_steps.h"

namespace takens {
namespace {

// All measured on the heap, and rounded up. footprint_test.cc holds a stream's own to the truth.
constexpr size_t kEntryBytes = 1024;  // The engine's notes and the store's.
constexpr size_t kStepBytes = 10;
constexpr size_t kTrainingStepBytes = 192;
constexpr size_t kEnsembleBytes = 40 << 10;
constexpr size_t kEnsembleLeadBytes = 3900;
constexpr size_t kCalendarBytes = 28 << 10;  // Of a stream with times, after six weeks.
constexpr size_t kRidgeBytes = 8 << 10;
constexpr size_t kRidgeLeadBytes = 1500;
constexpr size_t kCostlyLeads = 640;  // Each lead beyond these takes far less.
constexpr size_t kFarLeadBytes = 640;
constexpr size_t kSolverBytesPerProduct = 64;  // A ridge fit keeps several matrices of dimension squared.
constexpr size_t kCopiesOfANetwork = 8;        // Its gradient, Adam's moments, the best so far and so on.
constexpr size_t kReportBytes = 1536;
constexpr size_t kReportColumns = 3;  // The forecast and two errors, beside the bands.

size_t KnownSteps(const Extent& extent, std::optional<int64_t> step_ns, int64_t otherwise) {
  return extent.is_duration() && !step_ns ? otherwise : extent.StepsOf(step_ns.value_or(1));
}

size_t NetworkBytes(const LearningOptions& learning) {
  size_t weights = 0;
  size_t inputs = learning.dimension.value_or(1);
  for (const size_t width : learning.hidden) weights += width * std::exchange(inputs, width);
  return weights * sizeof(float);
}

}  // namespace

Footprint::Footprint(const StreamSettings& settings)
    : full_steps(KnownSteps(settings.history, settings.step_ns, kDefaultHistorySteps)) {
  const size_t leads = KnownSteps(settings.horizon, settings.step_ns, kMaxChosenLeads);
  const size_t costly_leads = std::min(leads, kCostlyLeads);
  const size_t dimension = settings.learning.dimension.value_or(0);
  const size_t network_bytes = NetworkBytes(settings.learning);
  model_bytes_ = kFarLeadBytes * (leads - costly_leads) +
                 (settings.learning.method == Method::kRidge
                      ? kRidgeBytes + kRidgeLeadBytes * costly_leads
                      : kEnsembleBytes + kEnsembleLeadBytes * costly_leads + network_bytes);
  if (settings.learning.method == Method::kAuto) model_bytes_ += kCalendarBytes;
  solver_bytes_ = kSolverBytesPerProduct * dimension * dimension + kCopiesOfANetwork * network_bytes;
  report_bytes_ = kReportBytes + (kReportColumns + 2 * settings.levels.size()) * leads * sizeof(double);
}

size_t Footprint::AwakeBytes(size_t history_steps) const {
  return kEntryBytes + model_bytes_ + kStepBytes * history_steps;
}

size_t Footprint::TrainingBytes(size_t history_steps) const {
  return solver_bytes_ + kTrainingStepBytes * std::min(history_steps, kMostFittedSteps);
}

size_t Footprint::AsleepBytes() const { return kEntryBytes + report_bytes_; }

size_t Footprint::ForgottenBytes() { return kEntryBytes; }

}  // namespace takens
