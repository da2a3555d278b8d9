#include <algorithm>

#include "archive/archive.h"
#include "stream/pipeline.h"

// Training, readiness, and saving both.

namespace takens {
namespace {

constexpr uint64_t kFewestReadingsWhenReady = 64;

struct SavedModels {
  uint64_t origin;
  bool ready;
  bool trained;
  Forecaster& forecaster;

  void Transfer(Archive& archive) {
    archive(origin, ready, trained);
    archive.Require(origin == forecaster.history().end(), "the models were saved at another step");
    archive(forecaster);
  }
};

}  // namespace

void Pipeline::Train() {
  static const std::function<bool()> always = [] { return true; };
  const std::function<bool()>& proceed = call_.proceed != nullptr ? *call_.proceed : always;
  Forecaster& forecaster = series_.forecaster();
  for (JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    if (call_.abandoned || !forecaster.JobDue(cost)) continue;
    const std::function<bool()> go_on = [&] { return !(call_.abandoned = call_.abandoned || !proceed()); };
    const std::unique_ptr<TrainingJob> job = forecaster.TakeJob(cost);
    if (go_on()) job->Run(go_on);
    if (call_.abandoned) return;
    forecaster.Adopt(*job);
    trained_ = true;
  }
}

std::unique_ptr<TrainingJob> Pipeline::TakeJob(JobCost cost) {
  std::unique_ptr<TrainingJob> job = series_.forecaster().TakeJob(cost);
  if (cost == JobCost::kCheap) cheap_job_ = job.get();
  return job;
}

void Pipeline::Adopt(TrainingJob& job) {
  series_.forecaster().Adopt(job);
  if (&job != cheap_job_) return;
  cheap_job_ = nullptr;
  trained_ = true;
  // History that came in bulk has its alarms from now, not from the next sample. A tick announces them.
  const bool was_ready = ready_;
  UpdateReadiness();
  if (ready_ == was_ready) return;
  AssessAlarms(0);
  monitor_.ExpectSmallerErrors();
}

void Pipeline::NoticeNewForecaster() {
  if (generation_ == series_.generation()) return;
  generation_ = series_.generation();
  ready_ = trained_ = false;
  cheap_job_ = nullptr;
  monitor_.ForgetErrors();
}

uint64_t Pipeline::ReadingsNeeded() const {
  return std::max<uint64_t>(kFewestReadingsWhenReady, series_.horizon() + kFewestReadingsWhenReady / 2);
}

void Pipeline::UpdateReadiness() {
  ready_ = trained_ && series_.readings() >= ReadingsNeeded();
  warmed_up_ = warmed_up_ || ready_;
}

void Pipeline::Transfer(Archive& archive) {
  archive(grid_);
  if (archive.loading()) series_ = SlotSeries(SeriesShape(settings_, grid_.planned_step_ns()));
  archive(sample_screen_, series_, monitor_, notice_, live_, warmed_up_);
  StreamCounters::ForEach(counters_, [&](const char* /*name*/, uint64_t& count) { archive(count); });
}

std::string Pipeline::SaveModels() const {
  return Archive::Save(
      SavedModels{origin(), ready_, trained_, const_cast<Forecaster&>(series_.forecaster())});
}

void Pipeline::LoadModels(std::string_view bytes) {
  SavedModels saved{0, false, false, series_.forecaster()};
  try {
    Archive::Load(bytes, saved);
  } catch (const DamagedState&) {
    series_.forecaster().Unlearn();
    throw;
  }
  ready_ = saved.ready;
  trained_ = saved.trained;
}

}  // namespace takens
