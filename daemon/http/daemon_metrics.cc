#include "http/daemon_metrics.h"

#include <map>

#include "http/metric_family.h"
#include "takens/v1/takens.pb.h"

namespace takens {
namespace {

constexpr double kNsPerSecond = 1e9;

// One of the status's counters as a metric. Rows of one metric are together, and the first has the help.
struct CounterMetric {
  const char* counter;
  std::string_view name;
  std::string_view labels;
  std::string_view help;
  double per_unit = 1;
};

constexpr CounterMetric kCounterMetrics[] = {
    {"messages", "messages_total", "", "Messages read from all sources."},
    {"samples", "samples_total", "", "Samples admitted to streams, backfills included."},
    {"forecasts", "forecasts_total", "", "Forecasts made."},
    {"events", "events_total", "", "Events raised."},
    {"malformed_messages", "dropped_messages_total", R"(cause="malformed")",
     "Incoming messages lost, wholly or in part."},
    {"overflow_dropped_messages", "dropped_messages_total", R"(cause="overflow")"},
    {"over_limit_inputs", "dropped_messages_total", R"(cause="stream_limit")"},
    {"expired_dropped_messages", "dropped_messages_total", R"(cause="expired")"},
    {"refused_clients", "refused_clients_total", "", "Connections refused for their CURVE key."},
    {"cut_subscribers", "cut_subscribers_total", "", "Stuck subscribers disconnected to free their queues."},
    {"evicted_streams", "evicted_streams_total", "", "Idle streams deleted to make room for new ones."},
    {"forgotten_streams", "forgotten_streams_total", "", "Streams deleted by --forget-after."},
    {"sleeping_streams", "sleeping_streams", "", "Streams that are on disk and out of memory."},
    {"memory_bytes", "memory_bytes", "", "Resident memory."},
    {"memory_limit_bytes", "memory_limit_bytes", "", "The limit in force on it."},
    {"memory_reserved_bytes", "memory_reserved_bytes", "", "What is reserved for the streams to grow into."},
    {"damaged_records", "damaged_records_total", "", "Saved records found damaged, the journal's included."},
    {"damaged_streams", "damaged_streams_total", "", "Streams that lost their saved models or history."},
    {"queued_inputs", "queued_inputs", "", "Inputs that wait for their stream."},
    {"training_yields", "training_yields_total", "",
     "Times that training slowed down for streams that were behind."},
    {"skipped_forecasts", "skipped_forecasts_total", "",
     "Forecasts left out for a newer one, under overload."},
    {"input_waits", "input_waits_total", "", "Times that reading paused for the streams to catch up."},
    {"waiting_jobs", "training_jobs", R"(state="waiting")", "Training jobs at present."},
    {"running_jobs", "training_jobs", R"(state="running")"},
    {"cheap_jobs", "training_jobs_finished_total", R"(cost="cheap")", "Training jobs finished."},
    {"costly_jobs", "training_jobs_finished_total", R"(cost="costly")"},
    {"training_ms", "training_cpu_seconds_total", "", "Processor time spent on training.", 1000},
    {"commits", "state_commits_total", "", "Times that state was saved."},
    {"failed_commits", "state_failed_commits_total", "", "Times that state could not be saved."},
    {"bytes_saved", "state_saved_bytes_total", "", "Bytes of state saved."},
    {"mqtt_connected", "mqtt_output_connected", "", "Whether the broker of --mqtt-publish is connected."},
    {"mqtt_published", "mqtt_published_total", "", "Forecasts and events sent to the broker."},
    {"mqtt_dropped_forecasts", "mqtt_dropped_total", R"(kind="forecast")",
     "Output that the broker refused, or did not take in time."},
    {"mqtt_dropped_events", "mqtt_dropped_total", R"(kind="event")"},
    {"mqtt_refused", "mqtt_refused_total", "", "Forecasts and events that the broker refused."},
    {"kafka_published", "kafka_published_total", "", "Forecasts and events that Kafka has confirmed."},
    {"kafka_unconfirmed", "kafka_unconfirmed", "", "Forecasts and events that wait for Kafka."},
    {"kafka_dropped_outputs", "kafka_dropped_total", "", "Forecasts and events too large for their topic."},
};

// Those of a part that is off, such as the store, are left out.
std::string CounterMetrics(const v1::DaemonStatus& status) {
  std::map<std::string_view, MetricFamily> families;
  for (const CounterMetric& row : kCounterMetrics) {
    const auto found = status.counters().find(row.counter);
    if (found == status.counters().end()) continue;
    MetricFamily& family = families.try_emplace(row.name, row.name, row.help).first->second;
    family.Add(row.labels, found->second / row.per_unit);
  }
  std::string text;
  for (const auto& [name, family] : families) text += family.text();
  return text;
}

std::string DroppedSampleMetrics(const v1::DaemonStatus& status, const EngineCounters& engine) {
  MetricFamily dropped("dropped_samples_total", "Samples that were decoded and did not reach a history.");
  dropped.Add(Label("cause", "filtered"), status.counters().at("filtered_samples"));
  dropped.Add(Label("cause", "retained"), status.counters().at("retained_skipped_samples"));
  dropped.Add(Label("cause", "refused"), engine.refused_samples);
  for (size_t i = 0; i < kUnusedCauses.size(); ++i)
    dropped.Add(Label("cause", kUnusedCauses[i]), engine.unused_samples[i]);
  return dropped.text();
}

std::string LatencyMetrics(const EngineCounters& engine) {
  MetricFamily latency("forecast_latency_seconds", "From reading a message to publishing its forecast.",
                       "histogram");
  uint64_t count = 0;
  for (size_t i = 0; i < engine.latencies.size(); ++i) {
    std::string bound = i < kLatencyBoundsNs.size() ? "" : "+Inf";
    if (bound.empty()) AppendNumber(bound, kLatencyBoundsNs[i] / kNsPerSecond);
    latency.Add(Label("le", bound), count += engine.latencies[i], "_bucket");
  }
  return latency.Add("", engine.latency_sum_ns / kNsPerSecond, "_sum").Add("", count, "_count").text();
}

std::string SourceMetrics(const v1::DaemonStatus& status) {
  MetricFamily connected("source_connected", "Whether a source is connected.");
  MetricFamily messages("source_messages_total", "Messages read from a source.");
  MetricFamily malformed("source_malformed_messages_total", "Those of them that were malformed.");
  // One publisher may be read in two ways, and a series must not come twice.
  std::map<std::string, int> seen;
  for (const v1::SourceStatus& source : status.sources()) {
    const int number = ++seen[source.endpoint()];
    const std::string label =
        Label("source", source.endpoint() + (number > 1 ? " (" + std::to_string(number) + ")" : ""));
    connected.Add(label, source.connected());
    messages.Add(label, source.messages());
    malformed.Add(label, source.malformed_messages());
  }
  return connected.text() + messages.text() + malformed.text();
}

std::string KafkaMetrics(const v1::DaemonStatus& status) {
  if (!status.has_kafka()) return {};
  const v1::KafkaStatus& kafka = status.kafka();
  MetricFamily serving("kafka_partition_serving", "Whether an owned partition's streams have been restored.");
  MetricFamily streams("kafka_partition_streams", "Streams in an owned partition.");
  MetricFamily lag("kafka_lag_records", "Records of an owned partition that wait to be read.");
  for (const v1::KafkaStatus::Partition& partition : kafka.partitions()) {
    const std::string label = Label("partition", std::to_string(partition.partition()));
    serving.Add(label, partition.serving());
    streams.Add(label, partition.streams());
    if (partition.has_lag()) lag.Add(label, partition.lag());
  }
  return MetricFamily("kafka_topic_partitions", "Partitions of the input topic.")
             .Add("", kafka.topic_partitions())
             .text() +
         MetricFamily("kafka_owned_partitions", "Those that this worker owns.")
             .Add("", kafka.partitions_size())
             .text() +
         serving.text() + streams.text() + lag.text();
}

}  // namespace

std::string DaemonMetrics(const v1::DaemonStatus& status, const EngineCounters& engine) {
  const std::string build =
      Label("version", status.version()) + ',' + Label("instructions", status.instruction_level());
  return MetricFamily("build_info", "The version, and the vector instructions in use.").Add(build, 1).text() +
         MetricFamily("start_time_seconds", "When the daemon started.")
             .Add("", status.start_time_ns() / kNsPerSecond)
             .text() +
         MetricFamily("problems", "Faults that takens status names, such as a full disk.")
             .Add("", status.problems_size())
             .text() +
         CounterMetrics(status) + DroppedSampleMetrics(status, engine) + LatencyMetrics(engine) +
         SourceMetrics(status) + KafkaMetrics(status);
}

}  // namespace takens
