#include "demo/textbook.h"

#include <fmt/format.h>

#include <algorithm>

#include "console/output.h"
#include "console/wording.h"
#include "demo/lorenz.h"
#include "views/analysis_report.h"

namespace takens::cli {

void RunTextbook(uint64_t seed, const ReportFile& page) {
  constexpr double kStepsPerTimeUnit = 120;
  constexpr size_t kTrainingSteps = 9500;
  constexpr size_t kFreeSteps = 1500;
  const LearningOptions options{.dimension = 20,
                                .delay = 1,
                                .alpha = 1e-5,
                                .hidden = {128, 128},
                                .epochs = 100,
                                .batch_size = 32,
                                .learning_rate = 1e-4,
                                .seed = seed};

  Findings findings{.title = "The textbook experiment: Lorenz's x from 20 delays",
                    .steps_per_time_unit = kStepsPerTimeUnit};
  Gridded& lorenz = findings.series;
  lorenz.length = kTrainingSteps + kFreeSteps;
  lorenz.slots.assign(lorenz.length, Slot::kObserved);
  LorenzSensor sensor(1 / kStepsPerTimeUnit);
  std::generate_n(std::back_inserter(lorenz.values), lorenz.length, [&] { return sensor.Next(); });

  findings.diagnosis = Diagnose(lorenz, options);
  const FreeRuns runs = RunFree({lorenz.values, lorenz.slots}, kTrainingSteps, kFreeSteps, options);
  findings.verdict = fmt::format(
      "One step ahead, ridge errs by {:.2g} and the MLP by {:.2g}. Running free, ridge follows the truth for "
      "{} and the MLP for {}.",
      runs.ridge->one_step_error, runs.mlp->one_step_error, Counted(runs.ridge->valid_steps, "step"),
      Grouped(runs.mlp->valid_steps));
  Print(DescribeFindings(findings));
  if (page.wanted()) page.Write(FindingsPage(findings, runs), /*quiet=*/false);
}

}  // namespace takens::cli
