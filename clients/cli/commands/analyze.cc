#include <memory>

#include "analysis/diagnosis.h"
#include "commands/commands.h"
#include "config/flags.h"
#include "config/forecast_settings.h"
#include "console/output.h"
#include "console/progress.h"
#include "file_flags.h"
#include "report_file.h"
#include "views/analysis_report.h"

namespace takens::cli {
namespace {

constexpr int64_t kMostStepsAnalysed = 100'000;
constexpr size_t kMostTrainingSteps = 10'000;
constexpr std::string_view kAnalysisSettings[] = {"step",      "aggregate", "hold", "counter",
                                                  "dimension", "delay",     "seed"};

struct AnalyzeFlags {
  FileFlags file;
  StreamSettings settings;
  std::optional<Extent> horizon;
  std::string report_path;
  bool json = false;
  bool quiet = false;
};

// Long enough to show where a run ends up, and short enough to read.
size_t FreeRunSteps(const Findings& findings) {
  const Diagnosis& diagnosis = findings.diagnosis;
  const int cycle = diagnosis.cycles.empty() ? 0 : diagnosis.cycles.front();
  const size_t steps = std::clamp(std::max(60 * diagnosis.information.delay, 6 * cycle), 150, 1500);
  return std::min(steps, findings.series.values.size() / 5);
}

void RunAnalyze(const AnalyzeFlags& flags) {
  flags.file.RefuseToOverwrite("--report", flags.report_path);
  ReportFile page(flags.report_path);
  const Recording recording = flags.file.Read(flags.quiet);
  const LearningOptions& options = flags.settings.learning;
  Findings findings{.title = flags.file.title(), .increments = flags.settings.counter};
  findings.series = PutOnGrid(flags.settings, {recording.values, recording.times_ns}, kMostStepsAnalysed);
  findings.diagnosis = Diagnose(findings.series, options);
  {
    Progress progress("Trying forecasts", flags.quiet);
    findings.trial = TryForecasting(findings.series, findings.diagnosis, flags.horizon, options,
                                    [&](double share) { progress.Update(share); });
  }
  Print(flags.json ? JsonText(FindingsJson(findings)) + '\n' : DescribeFindings(findings));
  if (!page.wanted()) return;
  const Series series(findings.series.values, findings.series.slots);
  page.Write(FindingsPage(findings, RunFree(series, kMostTrainingSteps, FreeRunSteps(findings), options)),
             flags.quiet);
}

}  // namespace

void AddAnalyze(CLI::App& program) {
  Command command(program, "analyze", "Tell whether a recorded sensor can be forecast, how far, and why", R"(
  takens analyze laser.csv
  takens analyze plant.csv --column level --step 1m --report level.html
  takens analyze lorenz.csv --dimension 20 --delay 1 --report lorenz.html)");
  const auto flags = std::make_shared<AnalyzeFlags>();
  command.Flag("--report", "OUT.html",
               "Also write a page of charts, with the attractor and two models' free runs",
               flags->report_path);
  command.Flag("--horizon", "STEPS|DURATION", "How far ahead to look for skill [chosen from the data]",
               [flags](const std::string& word) { flags->horizon = ToExtent(word); });
  command.Switch("--json", "Print the findings as JSON", flags->json);
  command.Switch("--quiet", "Show no progress or notes", flags->quiet);
  flags->file.AddTo(command);
  AddForecastFlags(command.app(), flags->settings, kAnalysisSettings);
  command.OnRun([flags] {
    flags->settings.civil.zone = flags->file.zone();
    RunAnalyze(*flags);
  });
}

}  // namespace takens::cli
