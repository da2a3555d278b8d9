#include <fmt/format.h>

#include <memory>

#include "commands/commands.h"
#include "console/interrupt.h"
#include "console/output.h"
#include "console/wording.h"
#include "daemon_flags.h"
#include "flag_values.h"
#include "takens/client/sender.h"
#include "takens/client/subscriber.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "watch/watch_writer.h"

namespace takens::cli {
namespace {

struct WatchFlags {
  DaemonFlags daemon;
  std::string stream;
  uint64_t count = UINT64_MAX;
  bool events_only = false;
  bool json = false;
  std::optional<WatchFormat> format;
};

void RunWatch(const WatchFlags& flags) {
  if (!flags.stream.empty()) client::CheckStreamName(flags.stream);
  const WatchFormat format =
      flags.format.value_or(flags.json || !OutputIsTerminal() ? WatchFormat::kJson : WatchFormat::kTable);
  if (flags.json && format != WatchFormat::kJson)
    throw std::invalid_argument("give --json or --output, not both");
  Output output;
  const std::unique_ptr<WatchWriter> writer = MakeWatchWriter(format);
  uint64_t missed = 0;
  client::Subscription subscription{flags.stream};
  if (!flags.events_only) {
    subscription.on_forecast = [&](const v1::Forecast& forecast, uint64_t missed_before) {
      if (missed == 0 && missed_before > 0)
        Warn("some forecasts were skipped or lost; each leaves a gap in \"sequence\"");
      missed += missed_before;
      writer->Write(output.buffer(), forecast);
    };
  }
  if (flags.events_only || format != WatchFormat::kCsv) {
    subscription.on_event = [&](const v1::Event& event) { writer->Write(output.buffer(), event); };
  }
  subscription.on_connection = [](bool connected) {
    Note(connected ? "takensd is back." : "takensd has gone; waiting for it.");
  };

  client::Subscriber subscriber(std::move(subscription), flags.daemon.endpoint(), flags.daemon.options());
  CatchInterrupts();
  Note(fmt::format("Watching {} at {}.", flags.stream.empty() ? "every stream" : Quoted(flags.stream),
                   flags.daemon.endpoint()));
  for (uint64_t shown = 0; shown < flags.count && !Interrupted();) {
    // Output is written whenever nothing more is waiting: at once for a trickle, and in blocks for a flood.
    if (subscriber.Receive(std::chrono::milliseconds(output.buffer().empty() ? 200 : 0))) {
      ++shown;
      output.FlushIfFull();
    } else {
      output.Flush();
    }
  }
  output.Flush();
  if (missed > 0) Warn(fmt::format("{} skipped or lost in all", Counted(missed, "forecast")));
}

}  // namespace

void AddWatch(CLI::App& program) {
  Command command(program, "watch",
                  "Print forecasts and events as they come: a table on a terminal, else JSON lines", R"(
  takens watch
  takens watch tank --count 1 | jq .values
  takens watch tank --output csv > tank-forecasts.csv
  takens watch --output influx
  takens watch --events --from tcp://plant:7571)");
  const auto flags = std::make_shared<WatchFlags>();
  command.Argument("STREAM", "Only this stream", flags->stream, /*required=*/false);
  command.Flag("--count", "N", "Stop after this many messages",
               [flags](const std::string& word) { flags->count = ToCount(word); });
  command.Switch("--events", "Only events", flags->events_only);
  command.Flag("--output", "FORMAT", "table, json, csv, or influx for InfluxDB's line protocol",
               [flags](const std::string& word) {
                 flags->format = ToChoice<WatchFormat>(word, {"table", "json", "csv", "influx"});
               });
  command.Switch("--json", "The same as --output json", flags->json);
  flags->daemon.AddPublish(command);
  command.OnRun([flags] { RunWatch(*flags); });
}

}  // namespace takens::cli
