#include "analysis/backtest.h"

#include <memory>

#include "commands/commands.h"
#include "config/flags.h"
#include "console/output.h"
#include "console/progress.h"
#include "file_flags.h"
#include "flag_values.h"
#include "report_file.h"
#include "views/backtest_report.h"
#include "wire/forecast_rows.h"

namespace takens::cli {
namespace {

constexpr int64_t kStepsOnThePage = 30'000;

struct BacktestFlags {
  FileFlags file;
  StreamSettings settings;
  BacktestOptions options;
  std::string forecasts_path;
  std::string report_path;
  bool quiet = false;
};

BacktestReport Replay(const BacktestFlags& flags, const Recording& series) {
  BacktestOptions options = flags.options;
  if (!flags.report_path.empty()) options.example_steps = kStepsOnThePage;
  Progress progress("Backtesting", flags.quiet);
  options.on_progress = [&](double share) { progress.Update(share); };
  const CsvColumns columns{.levels = flags.settings.levels, .actual = true};
  std::optional<Output> csv;
  if (!flags.forecasts_path.empty()) {
    csv.emplace(flags.forecasts_path).buffer() = ForecastCsvHeader(columns);
    options.on_forecast = [&](const Forecast& forecast, std::span<const double> actuals) {
      AppendForecastCsv(csv->buffer(), columns, /*stream=*/"", forecast, actuals);
      csv->FlushIfFull();
    };
  }
  BacktestReport report = Backtest(flags.settings, {series.values, series.times_ns}, options);
  if (csv) csv->Flush();
  return report;
}

void RunBacktest(const BacktestFlags& flags) {
  Validate(flags.settings);
  flags.file.RefuseToOverwrite("--forecasts", flags.forecasts_path);
  flags.file.RefuseToOverwrite("--report", flags.report_path);
  const ReportFile page(flags.report_path);
  if (page.wanted() && flags.report_path == flags.forecasts_path)
    throw std::invalid_argument("--report and --forecasts name the same file");
  const Recording series = flags.file.Read(flags.quiet);
  const BacktestReport report = Replay(flags, series);
  const std::string text = DescribeBacktest(report, flags.settings.levels);
  if (flags.forecasts_path != "-") {
    Print(text);
  } else if (!flags.quiet) {
    std::fputs(text.c_str(), stderr);
  }
  if (!page.wanted()) return;
  StreamSettings as_read = flags.settings;
  as_read.counter = false;
  const Gridded shown = PutOnGrid(as_read, {series.values, series.times_ns}, kStepsOnThePage);
  page.Write(BacktestPage(flags.file.title(), report, flags.settings.levels, shown), flags.quiet);
}

}  // namespace

void AddBacktest(CLI::App& program) {
  Command command(program, "backtest", "Replay a file through the daemon's own core, and report its accuracy",
                  R"(
  takens backtest tank.csv --horizon 6h
  takens backtest tank.csv --column level --alarm-above 95 --report tank.html
  takens backtest laser.csv --from 5000 --every 100 --forecasts out.csv)");
  const auto flags = std::make_shared<BacktestFlags>();
  command.Flag("--from", "N", "The first origin, in steps from the start [a quarter of the way in]",
               [flags](const std::string& word) { flags->options.from = ToCount(word); });
  command.Flag("--every", "K", "Steps between origins [1 with --forecasts, else for about 500 origins]",
               [flags](const std::string& word) { flags->options.every = ToCount(word); });
  command.Flag("--forecasts", "OUT.csv", "Write every forecast beside its outcome; - for standard output",
               flags->forecasts_path);
  command.Flag("--report", "OUT.html", "Also write a page of charts", flags->report_path);
  command.Switch("--quiet", "Show no progress or notes", flags->quiet);
  flags->file.AddTo(command);
  AddForecastFlags(command.app(), flags->settings);
  command.OnRun([flags] { RunBacktest(*flags); });
}

}  // namespace takens::cli
