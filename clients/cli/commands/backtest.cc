#include "analysis/backtest.h"

#include <filesystem>
#include <map>
#include <memory>

#include "commands/commands.h"
#include "config/flags.h"
#include "console/output.h"
#include "console/progress.h"
#include "file_flags.h"
#include "flag_values.h"
#include "horizon_streams.h"
#include "report_file.h"
#include "text/printable.h"
#include "views/backtest_json.h"
#include "views/backtest_report.h"
#include "views/event_csv.h"
#include "wire/forecast_rows.h"
#include "wire/messages.h"

namespace takens::cli {
namespace {

constexpr int64_t kStepsOnThePage = 30'000;

struct BacktestFlags {
  FileFlags file;
  StreamSettings settings;
  BacktestOptions options;
  std::string forecasts_path;
  std::string events_path;
  std::string report_path;
  bool json = false;
  bool quiet = false;
};

CsvColumns ColumnsOf(const StreamSettings& settings) {
  return {.levels = settings.levels, .stream = !settings.further_horizons.empty(), .actual = true};
}

BacktestReport Replay(const BacktestFlags& flags, const HorizonStream& stream, const Recording& series,
                      std::optional<Output>& csv) {
  BacktestOptions options = flags.options;
  if (!flags.report_path.empty()) options.example_steps = kStepsOnThePage;
  Progress progress("Backtesting", flags.quiet);
  options.on_progress = [&](double share) { progress.Update(share); };
  const CsvColumns columns = ColumnsOf(flags.settings);
  if (csv) {
    options.on_forecast = [&](const Forecast& forecast, std::span<const double> actuals) {
      AppendForecastCsv(csv->buffer(), columns, stream.name, forecast, actuals);
      csv->FlushIfFull();
    };
  }
  BacktestReport report = Backtest(stream.settings, {series.values, series.times_ns}, options);
  if (csv) csv->Flush();
  return report;
}

// No output may overwrite the input or another output.
void CheckOutputs(const BacktestFlags& flags) {
  std::map<std::filesystem::path, std::string> flag_by_file;
  for (const auto& [flag, path] : {std::pair("--report", flags.report_path),
                                   {"--forecasts", flags.forecasts_path},
                                   {"--events", flags.events_path}}) {
    if (path.empty()) continue;
    flags.file.RefuseToOverwrite(flag, path);
    const auto [other, fresh] =
        flag_by_file.emplace(path == "-" ? "-" : std::filesystem::absolute(path).lexically_normal(), flag);
    if (fresh) continue;
    throw std::invalid_argument(
        other->second + " and " + flag +
        (path == "-" ? " cannot both go to standard output: name a file for one" : " name the same file"));
  }
}

void WriteEvents(Output& csv, std::string_view stream, std::span<const Event> events) {
  for (const Event& event : events) {
    v1::Event message;
    ToMessage(stream, event, /*now_ns=*/0, message);
    csv.buffer() += EventCsvRow(message, /*timed=*/event.time_ns.has_value());
    csv.FlushIfFull();
  }
  csv.Flush();
}

void PrintReport(const BacktestFlags& flags, const std::string& stream, const BacktestReport& report) {
  const std::span<const double> levels = flags.settings.levels;
  const bool several = !flags.settings.further_horizons.empty();
  boost::json::value document = BacktestJson(report, levels);
  if (several) document.as_object()["stream"] = stream;
  const std::string description = DescribeBacktest(report, levels);
  const std::string text = flags.json ? JsonText(document) + '\n'
                           : several  ? Printable(stream) + "\n\n" + description + '\n'
                                      : description;
  if (flags.forecasts_path != "-" && flags.events_path != "-") {
    Print(text);
  } else if (flags.json || !flags.quiet) {  // JSON was asked for, so --quiet drops only the notes around it.
    std::fputs(text.c_str(), stderr);
  }
}

void RunBacktest(const BacktestFlags& flags) {
  Validate(flags.settings);
  const std::vector<HorizonStream> streams = HorizonStreams(flags.file.stream_name(), flags.settings);
  if (streams.size() > 1 && !flags.report_path.empty())
    throw std::invalid_argument("--report shows one horizon: give --horizon only one");
  const ReportFile page(flags.report_path);
  CheckOutputs(flags);
  const Recording series = flags.file.Read(flags.quiet);
  std::optional<Output> events;  // Opened first, so that a bad path fails before the long work.
  if (!flags.events_path.empty()) events.emplace(flags.events_path);
  std::optional<Output> csv;
  if (!flags.forecasts_path.empty())
    csv.emplace(flags.forecasts_path).buffer() = ForecastCsvHeader(ColumnsOf(flags.settings));
  if (events) events->buffer() = kEventCsvHeader;
  BacktestReport report;
  for (const HorizonStream& stream : streams) {
    report = Replay(flags, stream, series, csv);
    if (events) WriteEvents(*events, stream.name, report.events);
    PrintReport(flags, stream.name, report);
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
  takens backtest laser.csv --from 5000 --every 100 --forecasts out.csv
  takens backtest tank.csv --alarm-above 95 --events events.csv --json | jq .limits)");
  const auto flags = std::make_shared<BacktestFlags>();
  command.Flag("--from", "N", "The first origin, in steps from the start [a quarter of the way in]",
               [flags](const std::string& word) { flags->options.from = ToCount(word); });
  command.Flag("--every", "K", "Steps between origins [1 with --forecasts, else for about 500 origins]",
               [flags](const std::string& word) { flags->options.every = ToCount(word); });
  command.Flag("--forecasts", "OUT.csv", "Write every forecast beside its outcome; - for standard output",
               flags->forecasts_path);
  command.Flag("--events", "OUT.csv", "Write every event, as `takens watch` does; - for standard output",
               flags->events_path);
  command.Flag("--report", "OUT.html", "Also write a page of charts", flags->report_path);
  command.Switch("--json", "Print the report as JSON", flags->json);
  command.Switch("--quiet", "Show no progress or notes", flags->quiet);
  flags->file.AddTo(command);
  AddForecastFlags(command.app(), flags->settings);
  command.OnRun([flags] {
    flags->settings.civil.zone = flags->file.zone();
    RunBacktest(*flags);
  });
}

}  // namespace takens::cli
