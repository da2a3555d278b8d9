#include <fmt/format.h>

#include <memory>

#include "analysis/forecast_after.h"
#include "commands/commands.h"
#include "config/flags.h"
#include "console/output.h"
#include "console/progress.h"
#include "console/wording.h"
#include "file_flags.h"
#include "horizon_streams.h"
#include "text/printable.h"
#include "views/forecast_table.h"
#include "views/phrases.h"
#include "wire/forecast_rows.h"

namespace takens::cli {
namespace {

struct ForecastFlags {
  FileFlags file;
  StreamSettings settings;
  bool quiet = false;
};

void NoteTrust(const Forecast& forecast) {
  if (forecast.state == StreamState::kWarmingUp) {
    Warn("the series is too short for trained models and tested bands");
  } else if (forecast.state == StreamState::kStale) {
    Warn("the series ends frozen or silent");
  } else {
    Note(fmt::format("Model {}; lately better than naive for {}.", forecast.prediction.model,
                     Steps(forecast.prediction.skilful_steps, forecast.step_ns)));
  }
}

void NoteAlarm(const Alarm& alarm, std::optional<int64_t> step_ns) {
  const auto step = alarm.crossing ? std::optional<uint64_t>(alarm.crossing->likely.step) : std::nullopt;
  const auto firing =
      alarm.state == AlarmState::kUnknown ? std::nullopt : std::optional(alarm.state == AlarmState::kFiring);
  Note("Alarm " + AlarmPhrase(LimitName(alarm.side == AlarmSide::kAbove, alarm.limit), firing,
                              alarm.probability, step, step_ns));
}

Forecast LearnAndForecast(const StreamSettings& settings, const Recording& series, bool quiet) {
  Progress progress("Learning", quiet);
  return ForecastAfter(settings, {series.values, series.times_ns},
                       [&](double share) { progress.Update(share); });
}

void RunForecast(const ForecastFlags& flags) {
  Validate(flags.settings);
  const Recording series = flags.file.Read(flags.quiet);
  const std::vector<HorizonStream> streams = HorizonStreams(flags.file.stream_name(), flags.settings);
  const CsvColumns columns{.levels = flags.settings.levels, .stream = streams.size() > 1};
  std::string csv = ForecastCsvHeader(columns);
  for (const auto& [name, settings] : streams) {
    const Forecast forecast = LearnAndForecast(settings, series, flags.quiet);
    AppendForecastCsv(csv, columns, name, forecast);
    Print(OutputIsTerminal() ? (columns.stream ? Printable(name) + '\n' : "") + ForecastTable(forecast)
                             : csv);
    csv.clear();
    if (!flags.quiet) NoteTrust(forecast);
    for (const Alarm& alarm : forecast.alarms) NoteAlarm(alarm, forecast.step_ns);
  }
}

}  // namespace

void AddForecast(CLI::App& program) {
  Command command(program, "forecast",
                  "Print the next values of a file, with no daemon: a table on a terminal, else CSV", R"(
  takens forecast tank.csv
  takens forecast tank.csv --column level --horizon 6h --min 0 > next.csv)");
  const auto flags = std::make_shared<ForecastFlags>();
  command.Switch("--quiet", "Show no progress or notes", flags->quiet);
  flags->file.AddTo(command);
  AddForecastFlags(command.app(), flags->settings);
  command.OnRun([flags] {
    flags->settings.civil.zone = flags->file.zone();
    RunForecast(*flags);
  });
}

}  // namespace takens::cli
