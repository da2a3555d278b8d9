#pragma once

#include <memory>

#include "engine/shard.h"
#include "engine/trainer.h"

namespace takens {

// A stream's place in the training queue. It crosses from the trainer's thread to the stream's strand.
class JobRequest : public TrainingRequest {
 public:
  JobRequest(Shard& shard, std::shared_ptr<Resident> resident, JobCost cost)
      : shard_(shard), resident_(std::move(resident)), cost_(cost) {}

  std::unique_ptr<TrainingJob> Take() override;
  bool StillWanted() const override { return resident_->life == life_; }
  void Finish(std::unique_ptr<TrainingJob> job) override;

 private:
  Shard& shard_;
  const std::shared_ptr<Resident> resident_;
  const JobCost cost_;
  uint32_t life_ = 0;  // When the job was taken.
};

}  // namespace takens
