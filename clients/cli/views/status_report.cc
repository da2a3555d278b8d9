#include "views/status_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "console/text_table.h"
#include "console/wording.h"
#include "takens/v1/takens.pb.h"
#include "text/duration.h"
#include "text/timestamp.h"
#include "views/messages.h"
#include "views/phrases.h"
#include "wire/forecast_rows.h"

namespace takens::cli {
namespace {

using CounterMap = google::protobuf::Map<std::string, uint64_t>;

// Whether a counter is of input or output that went unused, or of something that failed.
bool CountsLoss(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"malformed", "refused", "over_limit", "evicted", "forgotten",
                                              "damaged", "dropped", "skipped", "filtered", "fail",
                                              "duplicate", "stray", "glitch"},
      [name](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

std::string ListCounters(const CounterMap& counters, bool losses) {
  std::vector<std::pair<std::string, uint64_t>> chosen;
  for (const auto& [name, count] : counters) {
    if (CountsLoss(name) == losses) chosen.emplace_back(name, count);
  }
  std::ranges::sort(chosen);
  const std::string list = CounterList(chosen);
  return list.empty() ? "none" : list;
}

std::string StateWithProgress(const v1::StreamStatus& status) {
  return StateName(status.state()) +
         (status.state() == v1::STATE_WARMING_UP ? " " + Percent(status.progress()) : "") +
         (status.asleep() ? ", asleep" : "");
}

std::string LastValue(const v1::StreamStatus& status) {
  return status.has_last_value() ? fmt::format("{:.8g}", status.last_value()) : "-";
}

void AddKafkaFacts(const v1::KafkaStatus& kafka, TextTable& facts) {
  facts.Add({"Kafka", fmt::format("owns {} of {} in the group {}", kafka.partitions_size(),
                                  Counted(kafka.topic_partitions(), "partition"), kafka.group())});
  for (const v1::KafkaStatus::Partition& partition : kafka.partitions()) {
    const std::string lag = partition.has_lag() ? ", lag " + Grouped(partition.lag()) : "";
    facts.Add({fmt::format("Partition {}", partition.partition()),
               partition.serving() ? Counted(partition.streams(), "stream") + lag : "restoring"});
  }
}

std::string DaemonFacts(const v1::DaemonStatus& daemon) {
  const auto now =
      std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
  const int64_t up_s = std::max<int64_t>(now.count() - daemon.start_time_ns() / kSecondNs, 0);
  const auto count = [&](const char* name) { return CountOf(daemon.counters(), name); };
  TextTable facts("<");
  facts.Add({"Daemon", fmt::format("takensd {} ({}), up {}", daemon.version(), daemon.instruction_level(),
                                   FormatRoughDuration(up_s * kSecondNs))});
  facts.Add(
      {"Traffic", fmt::format("{} in, {} and {} out", Counted(count("samples"), "sample"),
                              Counted(count("forecasts"), "forecast"), Counted(count("events"), "event"))});
  if (daemon.counters().contains("memory_bytes")) {
    const auto mib = [&](const char* name) { return Grouped(count(name) >> 20); };
    facts.Add({"Memory", fmt::format("{} of {} MiB in use; streams grow to {} MiB, and {} sleep",
                                     mib("memory_bytes"), mib("memory_limit_bytes"),
                                     mib("memory_reserved_bytes"), Grouped(count("sleeping_streams")))});
  }
  facts.Add({"Training", fmt::format("{} running, {} waiting", Counted(count("running_jobs"), "job"),
                                     Grouped(count("waiting_jobs")))});
  const std::string overload = fmt::format(
      "training yielded {}, {} skipped, senders slowed {}", Counted(count("training_yields"), "time"),
      Counted(count("skipped_forecasts"), "forecast"), Counted(count("input_waits"), "time"));
  const bool overloaded = count("training_yields") + count("skipped_forecasts") + count("input_waits") > 0;
  facts.Add({"Overload", overloaded ? overload : "none"});
  facts.Add({"Dropped", ListCounters(daemon.counters(), /*losses=*/true)});
  for (const v1::SourceStatus& source : daemon.sources()) {
    std::string line =
        fmt::format("{} ({}): {}{}", source.endpoint(), source.format(),
                    source.connected() ? "" : "NOT CONNECTED, ", Counted(source.messages(), "message"));
    if (source.malformed_messages() > 0)
      line += fmt::format(", {} malformed (latest: {})", Grouped(source.malformed_messages()),
                          source.last_error());
    facts.Add({"Source", line});
  }
  if (daemon.has_kafka()) AddKafkaFacts(daemon.kafka(), facts);
  for (const std::string& problem : daemon.problems()) facts.Add({"PROBLEM", problem});
  return facts.Take();
}

std::vector<std::string> StreamRow(const v1::StreamStatus& status) {
  const v1::Accuracy& accuracy = status.accuracy();
  const bool scored = !accuracy.error().empty() && !accuracy.naive_error().empty();
  const bool covered = !accuracy.coverage().empty() && !accuracy.levels().empty();
  std::vector<std::string> remarks = {Concerns(status), status.reason()};
  std::erase(remarks, "");
  return {status.stream(),
          StateWithProgress(status),
          Grouped(status.origin()),
          LastValue(status),
          fmt::format("{}/{}", accuracy.skilful_steps(), status.horizon_steps()),
          scored ? Brief(accuracy.error(0)) : "-",
          scored ? Skill(accuracy.error(0), accuracy.naive_error(0)) : "-",
          covered ? fmt::format("{}/{}", Percent(accuracy.coverage(0)), Percent(accuracy.levels(0))) : "-",
          accuracy.models().empty() ? "-" : accuracy.models(0).name(),
          fmt::format("{}", fmt::join(remarks, "; "))};
}

std::string StreamFacts(const v1::StreamStatus& status) {
  const v1::Accuracy& accuracy = status.accuracy();
  TextTable facts("<");
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) facts.Add({label, text});
  };
  add("Stream", status.stream());
  add("State", StateWithProgress(status) + (status.anomaly() ? ", anomaly" : "") +
                   (status.changing() ? ", dynamics changing" : ""));
  add("Why", status.reason());
  add("Notice", status.notice());
  add("Latest", LastValue(status) +
                    (status.has_last_time_ns() ? " at " + FormatTime(status.last_time_ns()) : "") +
                    ", step " + Grouped(status.origin()));
  add("Grid", status.has_step_ns() ? "every " + FormatDuration(status.step_ns()) : "");
  add("Calendar", status.timezone());
  add("History", fmt::format("{}, {} with a reading", Steps(status.history_steps(), StepOf(status)),
                             Grouped(status.observed_steps())));
  add("Horizon", Steps(status.horizon_steps(), StepOf(status)));
  add("Skilful for", Steps(accuracy.skilful_steps(), StepOf(status)));

  std::vector<std::string> bands;
  for (int i = 0; i < std::min(accuracy.coverage_size(), accuracy.levels_size()); ++i) {
    bands.push_back(
        fmt::format("{} in the {}% band", Percent(accuracy.coverage(i)), LevelName(accuracy.levels(i))));
  }
  add("Coverage", fmt::format("{}", fmt::join(bands, ", ")));
  std::vector<std::pair<std::string, double>> weights;
  for (const v1::Accuracy::Model& model : accuracy.models())
    weights.emplace_back(model.name(), model.weight());
  add("Models", ModelShares(weights));
  for (const v1::Alarm& alarm : status.alarms()) add("Alarm", AlarmLine(alarm, StepOf(status)));
  add("Input", ListCounters(status.counters(), /*losses=*/false));
  add("Dropped", ListCounters(status.counters(), /*losses=*/true));
  return facts.Take();
}

}  // namespace

std::string DescribeStreams(const v1::StreamList& list) {
  const std::string text = DaemonFacts(list.daemon()) + "\n";
  if (list.streams().empty()) return text + "No streams yet. Send one with: takens send FILE --stream NAME\n";
  TextTable table("<<>>>>>><");
  table.Add({"Stream", "State", "Steps", "Latest", "Skilful", "Error", "Skill", "Coverage", "Model"});
  for (const v1::StreamStatus& status : list.streams()) table.Add(StreamRow(status));
  return text + table.Take();
}

std::string DescribeStream(const v1::StreamStatus& status) {
  if (!status.has_forecast()) return StreamFacts(status);
  const v1::Forecast& forecast = status.forecast();
  const v1::Accuracy& accuracy = status.accuracy();
  TextTable table(">");
  const std::string band =
      forecast.intervals().empty() ? "" : " [" + Percent(forecast.intervals(0).level()) + "]";
  table.Add({"Lead", "Forecast" + band, "Live error", "Naive error", "Skill"});
  for (const size_t lead : LeadsToShow(forecast.values_size())) {
    const int k = static_cast<int>(lead) - 1;
    std::vector<std::string> row = {std::to_string(lead), LeadWithBand(forecast, k + 1)};
    if (k < std::min(accuracy.error_size(), accuracy.naive_error_size())) {
      row.insert(row.end(), {Brief(accuracy.error(k)), Brief(accuracy.naive_error(k)),
                             Skill(accuracy.error(k), accuracy.naive_error(k))});
    }
    row.resize(5, "-");
    table.Add(std::move(row));
  }
  return StreamFacts(status) + "\n" + table.Take();
}

}  // namespace takens::cli
