#include <fmt/format.h>

#include <memory>

#include "commands/commands.h"
#include "console/interrupt.h"
#include "console/output.h"
#include "console/text_table.h"
#include "console/wording.h"
#include "daemon_flags.h"
#include "flag_values.h"
#include "takens/client/sender.h"
#include "takens/client/subscriber.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "views/messages.h"
#include "wire/json.h"

namespace takens::cli {
namespace {

struct WatchFlags {
  DaemonFlags daemon;
  std::string stream;
  uint64_t count = UINT64_MAX;
  bool events_only = false;
  bool json = false;
};

std::string JsonLine(std::string_view type, const google::protobuf::Message& message) {
  return fmt::format("{{\"type\":\"{}\",{}\n", type, std::string_view(ToJson(message)).substr(1));
}

// A row for each forecast, with the heading again on every screenful.
class WatchTable {
 public:
  std::string Row(const v1::Forecast& forecast) {
    if (rows_++ % std::max(TerminalSize().rows - 2, 10) == 0) {
      const std::string band =
          forecast.intervals().empty() ? "" : " [" + Percent(forecast.intervals(0).level()) + "]";
      table_.Add({"Stream", "Origin", "Next" + band, "At the horizon" + band, "Skilful", "Model"});
    }
    std::string remarks = Concerns(forecast);
    if (forecast.state() != v1::STATE_READY)
      remarks.insert(0, StateName(forecast.state()) + (remarks.empty() ? "" : "; "));
    table_.Add({forecast.stream(), std::to_string(forecast.origin()), LeadWithBand(forecast, 1),
                LeadWithBand(forecast, forecast.values_size()),
                fmt::format("{}/{}", forecast.skilful_steps(), forecast.values_size()), forecast.model(),
                remarks});
    return table_.Take();
  }

 private:
  TextTable table_{"<>>>><"};
  int64_t rows_ = 0;
};

void RunWatch(const WatchFlags& flags) {
  if (!flags.stream.empty()) client::CheckStreamName(flags.stream);
  const bool json = flags.json || !OutputIsTerminal();
  Output output;
  WatchTable table;
  uint64_t missed = 0;
  client::Subscription subscription{flags.stream};
  if (!flags.events_only) {
    subscription.on_forecast = [&](const v1::Forecast& forecast, uint64_t missed_before) {
      if (missed == 0 && missed_before > 0)
        Warn("some forecasts were skipped or lost; each leaves a gap in \"sequence\"");
      missed += missed_before;
      output.buffer() += json ? JsonLine("forecast", forecast) : table.Row(forecast);
    };
  }
  subscription.on_event = [&](const v1::Event& event) {
    output.buffer() += json ? JsonLine("event", event) : "\x1b[1m" + EventLine(event) + "\x1b[0m\n";
  };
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
  takens watch --events --from tcp://plant:7571)");
  const auto flags = std::make_shared<WatchFlags>();
  command.Argument("STREAM", "Only this stream", flags->stream, /*required=*/false);
  command.Flag("--count", "N", "Stop after this many messages",
               [flags](const std::string& word) { flags->count = ToCount(word); });
  command.Switch("--events", "Only events", flags->events_only);
  command.Switch("--json", "JSON lines, even on a terminal", flags->json);
  flags->daemon.AddPublish(command);
  command.OnRun([flags] { RunWatch(*flags); });
}

}  // namespace takens::cli
