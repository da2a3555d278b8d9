#pragma once

#include <optional>
#include <string>

#include "analysis/diagnosis.h"
#include "analysis/free_runs.h"
#include "web/json_text.h"

namespace takens::cli {

// What is known of one series.
struct Findings {
  std::string title;
  bool increments = false;  // The series is a counter's.
  // For a simulation, which has a time of its own and no clock.
  std::optional<double> steps_per_time_unit;
  Gridded series;
  Diagnosis diagnosis;
  std::optional<StreamStatus> trial;  // Of TryForecasting.
  std::string verdict;                // Stands in for the trial's, if there was none.
};

std::string DescribeFindings(const Findings& findings);
json::value FindingsJson(const Findings& findings);
std::string FindingsPage(const Findings& findings, const FreeRuns& runs);

}  // namespace takens::cli
