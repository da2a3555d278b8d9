#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include "await_stream.h"
#include "commands/commands.h"
#include "console/output.h"
#include "console/progress.h"
#include "console/wording.h"
#include "daemon_flags.h"
#include "file_flags.h"
#include "flag_values.h"
#include "pacer.h"
#include "table/table_file.h"
#include "takens/client/sender.h"
#include "takens/v1/takens.pb.h"
#include "text/number.h"
#include "text/printable.h"
#include "text/timestamp.h"
#include "views/messages.h"

namespace takens::cli {
namespace {

struct SendFlags {
  FileFlags file;
  DaemonFlags daemon;
  std::string stream;
  std::optional<double> rate;
  std::optional<uint64_t> batch;
  bool backfill = false;
  bool dry_run = false;
  bool quiet = false;
};

void PrintSamples(TableFile& file) {
  Output output;
  output.buffer() = "time,value\n";
  while (const std::optional<Recording> series = file.ReadSome()) {
    for (size_t i = 0; i < series->values.size(); ++i) {
      if (std::isnan(series->values[i])) continue;
      if (!series->times_ns.empty()) AppendTime(output.buffer(), series->times_ns[i]);
      AppendNumber(output.buffer() += ',', series->values[i]);
      output.buffer() += '\n';
      output.FlushIfFull();
    }
    if (!series->values.empty()) output.Flush();
  }
}

uint64_t SamplesTaken(const v1::StreamStatus& status) { return CountOf(status.counters(), "samples"); }

// Returns the number of times that the connection broke, which only a live pipe outlasts.
uint64_t SendSamples(const SendFlags& flags, TableFile& file) {
  const bool live = TableFile::IsLive(flags.file.path());
  // A file is checked to its end before any of it is sent, while a pipe may have nothing to say for a long
  // time.
  std::optional<Recording> series = live ? Recording() : file.ReadSome();
  std::optional<client::Sender> sender(std::in_place, flags.daemon.endpoint(), flags.daemon.options());
  const std::optional<client::Api> api = flags.daemon.FindApi();
  const uint64_t held_before = api ? SamplesTaken(api->Stream(flags.stream).value_or(v1::StreamStatus())) : 0;
  const size_t batch =
      flags.batch.value_or(flags.rate ? std::min(std::ceil(*flags.rate / 1000), 1000.0) : 1000);
  const std::chrono::milliseconds patience = flags.daemon.options().timeout;
  Pacer pacer(flags.rate);
  uint64_t sent = 0;
  uint64_t breaks = 0;
  for (Progress progress("Sending", flags.quiet || live); series; series = file.ReadSome()) {
    for (size_t at = 0; at < series->values.size(); at += batch) {
      const auto values = std::span(series->values).subspan(at, std::min(batch, series->values.size() - at));
      const auto times_ns = series->times_ns.empty() ? std::span<int64_t>()
                                                     : std::span(series->times_ns).subspan(at, values.size());
      pacer.Await(values.size());
      try {
        sender->Send(flags.stream, values, times_ns);
      } catch (const client::Error& error) {
        if (!live) throw;
        Warn(error.what());
        ++breaks;
        sender.emplace(flags.daemon.endpoint(), flags.daemon.options()).Send(flags.stream, values, times_ns);
      }
      progress.Update(static_cast<double>(at) / static_cast<double>(series->values.size()));
    }
    // A pipe may never end, so a refusal of its stream must come to light at the start.
    if (live && api && sent == 0 && !series->values.empty())
      AwaitStream(*api, flags.stream, patience, [](auto&) { return true; });
    sent += series->values.size();
  }
  sender->Close();
  // In the long life of a pipe, the stream may have been reset, and its count with it.
  const auto applied = [&](const v1::StreamStatus& status) {
    return SamplesTaken(status) >= held_before + sent;
  };
  if (api && !live) AwaitStream(*api, flags.stream, patience, applied);
  if (flags.quiet) return breaks;
  Note(fmt::format("Sent {} to {} from {}.", Counted(sent, "sample"), Quoted(flags.stream), file.Describe()));
  if (!api)
    Note("Whether takensd took the stream is unconfirmed: to have that checked, give its API with --http.");
  return breaks;
}

void SendBackfill(const SendFlags& flags, const Recording& series) {
  client::Sender sender(flags.daemon.endpoint(), flags.daemon.options());
  const std::optional<client::Api> api = flags.daemon.FindApi();
  const int64_t start_time_ns = api ? api->Daemon().start_time_ns() : 0;
  const uint64_t id = sender.Backfill(flags.stream, series.values, series.times_ns);
  sender.Close();
  const std::string rows =
      fmt::format("{} to {}", Counted(series.values.size(), "row"), Quoted(flags.stream));
  if (!api)
    return Warn(fmt::format("sent {}; to learn how many are kept, give the daemon's API with --http", rows));

  const auto discarded = [](const v1::BackfillReport& report) {
    return report.too_old() + report.overlapping() + report.unusable();
  };
  bool restarted = false;  // A report lasts only as long as the daemon.
  const v1::BackfillReport report =
      AwaitStream(*api, flags.stream, flags.daemon.options().timeout, [&](const v1::StreamStatus& status) {
        const v1::BackfillReport& latest = status.backfill();
        return (latest.id() == id && latest.kept() + discarded(latest) >= series.values.size()) ||
               (restarted = api->Daemon().start_time_ns() != start_time_ns);
      }).backfill();
  if (restarted)
    return Warn(fmt::format("sent {}; takensd has restarted, and cannot say how many it kept", rows));
  std::string text = fmt::format("Sent {}: {} kept, {} discarded\n", rows, Grouped(report.kept()),
                                 Grouped(discarded(report)));
  for (const auto& [count, cause] :
       {std::pair(report.too_old(), "older than the history that the stream keeps (see takensd --history)"),
        {report.overlapping(), "at or after the stream's own readings"},
        {report.unusable(), "missing, repeated or unusable"}}) {
    if (count > 0 && report.refusal().empty()) text += fmt::format("  {} {}\n", Grouped(count), cause);
  }
  Print(text);
  if (!report.refusal().empty()) throw client::Error("takensd refused the backfill: " + report.refusal());
}

void RunSend(const SendFlags& flags) {
  if (flags.stream.empty() && !flags.dry_run)
    throw std::invalid_argument("name the stream with --stream NAME");
  if (flags.backfill && (flags.rate || flags.batch))
    throw std::invalid_argument("--backfill sends all at once, with no --rate or --batch");
  TableOptions options = flags.file.options();
  options.zone_required = flags.backfill;
  uint64_t bad_rows = 0;
  // One garbled line must not end a feed that is meant to run for months.
  if (TableFile::IsLive(flags.file.path()) && !flags.backfill) {
    options.on_bad_row = [&](const std::string& problem) {
      ++bad_rows;
      if (bad_rows <= 10 || std::has_single_bit(bad_rows)) Warn("skipped " + problem);
    };
  }
  TableFile file(flags.file.path(), std::move(options));
  if (flags.dry_run) {
    PrintSamples(file);
  } else if (flags.backfill) {
    SendBackfill(flags, file.ReadAll());
  } else if (const uint64_t breaks = SendSamples(flags, file); breaks > 0) {
    throw client::Error(
        fmt::format("the connection broke {}, so samples may be lost", Counted(breaks, "time")));
  }
  if (bad_rows > 0) throw TableError(fmt::format("{} could not be read", Counted(bad_rows, "row")));
}

}  // namespace

void AddSend(CLI::App& program) {
  Command command(program, "send", "Send a file or a live pipe to the daemon", R"(
  takens send tank.csv --stream tank
  takens send tank.csv --dry-run
  takens send laser.csv --stream laser --rate 50
  takens send history.csv --stream tank --backfill --timezone Europe/Berlin
  read-sensor | takens send - --stream tank)");
  const auto flags = std::make_shared<SendFlags>();
  command.Flag("--stream", "NAME", "The stream that the samples belong to", [flags](const std::string& word) {
    client::CheckStreamName(word);
    flags->stream = word;
  });
  command.Flag("--rate", "HZ", "Samples a second [as fast as the daemon takes them]",
               [flags](const std::string& word) { flags->rate = ToPositive(word); });
  command.Flag("--batch", "N",
               "The most samples in a message, and so between forecasts [1000; with --rate, 1 ms' worth]",
               [flags](const std::string& word) { flags->batch = ToCount(word); });
  command.Switch("--backfill", "Put old data beneath the stream, raise no events, and report what was kept",
                 flags->backfill);
  command.Switch("--dry-run", "Send nothing: print the samples as read, as time,value", flags->dry_run);
  command.Switch("--quiet", "Show no progress or notes", flags->quiet);
  flags->file.AddTo(command);
  flags->daemon.AddIngest(command);
  command.OnRun([flags] { RunSend(*flags); });
}

}  // namespace takens::cli
