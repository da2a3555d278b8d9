#include "engine/job_request.h"

namespace takens {

std::unique_ptr<TrainingJob> JobRequest::Take() {
  std::unique_ptr<TrainingJob> job;
  shard_.strand().Call([&] {
    life_ = resident_->life;
    job = Shard::TakeJob(*resident_, cost_);
  });
  return job;
}

void JobRequest::Finish(std::unique_ptr<TrainingJob> job) {
  shard_.strand().Post([&shard = shard_, resident = resident_, life = life_,
                        done = std::shared_ptr<TrainingJob>(std::move(job))] {
    shard.FinishJob(resident, resident->life == life ? done.get() : nullptr);
  });
}

}  // namespace takens
