#pragma once

#include "forecast/training_job.h"

namespace takens {

// Runs and adopts the due jobs of a Forecaster or a Stream, on this thread.
template <class Learner>
void RunDueJobs(Learner& learner) {
  for (const JobCost cost : {JobCost::kCheap, JobCost::kCostly}) {
    if (!learner.JobDue(cost)) continue;
    const auto job = learner.TakeJob(cost);
    job->Run([] { return true; });
    learner.Adopt(*job);
  }
}

}  // namespace takens
