#include "kafka/tenure.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "kafka/position.h"
#include "kafka/topics.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr size_t kImportsAtOnce = 256;
constexpr size_t kExportsAtOnce = 16;
constexpr size_t kTransactionBytes = 8 << 20;

}  // namespace

Tenure::Tenure(int partition, PartitionServices& services, const Cancellation& cancellation)
    : number_(partition),
      services_(services),
      cancellation_(cancellation),
      log_(services.context, partition, services.state_batch_bytes, cancellation) {}

Tenure::~Tenure() {
  services_.inlet.Close(number_);
  for (const std::string& stream : services_.ledger.Streams(number_)) services_.engine.Drop(stream);
  services_.ledger.Close(number_);
  services_.inlet.Forget(number_);
}

void Tenure::Restore() {
  const KafkaSettings& settings = services_.context.settings;
  const Clock::time_point start = Clock::now();
  StateImage image = log_.TakeOver();
  const auto input_offset = [&](int64_t which) {
    return AwaitOffsets(log_.client(), settings.input_topic, {{number_, which}}, cancellation_).at(number_);
  };
  const int64_t first_offset = input_offset(RD_KAFKA_OFFSET_BEGINNING);
  // Without a marker, all the input is read, and each stream skips what it has had.
  const std::optional<Marker> saved = image.ReadMarker();
  marker_ = saved.value_or(Marker{settings.group, settings.input_topic, services_.partitions, first_offset});
  CheckMarker(marker_);

  output_failures_ = services_.output.status().failed;
  services_.inlet.Expect(number_);
  const int64_t reached = std::max({ImportStreams(image), marker_.resume_offset, marker_.published_offset});
  if (const int64_t end_offset = input_offset(RD_KAFKA_OFFSET_END); end_offset < reached) {
    throw TopicMismatch(
        fmt::format("the state in {} reaches offset {} of {}, which ends at {}: if that topic was "
                    "made anew, delete the state topic too",
                    settings.state_topic, reached, settings.input_topic, end_offset));
  }
  if (const int64_t expired = first_offset - marker_.resume_offset; expired > 0) {
    services_.expired_records += expired;
    Log(LogLevel::kError,
        fmt::format("{} records of {} were deleted before they were saved: raise its retention", expired,
                    settings.input_topic));
  }

  const int64_t offset = std::max(marker_.resume_offset, first_offset);
  StateBatch batch = image.DeleteRest();
  if (!saved) batch.PutMarker(marker_);
  services_.inlet.Open(number_, offset, marker_.published_offset);
  Log(LogLevel::kInfo, fmt::format("restored {} streams in {:.2f} s, and resumes at offset {}",
                                   services_.ledger.CountStreams(number_),
                                   std::chrono::duration<double>(Clock::now() - start).count(), offset));
  if (!batch.records().empty()) log_.Commit(batch, std::nullopt);
}

void Tenure::CheckMarker(const Marker& marker) const {
  const KafkaSettings& settings = services_.context.settings;
  if (marker.group != settings.group || marker.input_topic != settings.input_topic) {
    throw TopicMismatch(
        fmt::format("{} holds the state of the group {} reading {}: choose another with --kafka-state",
                    settings.state_topic, Quoted(marker.group), Quoted(marker.input_topic)));
  }
  if (marker.partitions != services_.partitions)
    throw TopicMismatch(DescribeRepartition(settings, marker.partitions, services_.partitions));
}

int64_t Tenure::ImportStreams(StateImage& image) {
  int64_t reached = 0;
  std::vector<std::string> queued;
  for (const std::string& stream : image.Streams()) {
    std::optional<StateImage::Checkpoint> checkpoint = image.Take(stream);
    if (!checkpoint) {
      ++services_.damaged_records;
      Log(LogLevel::kWarning,
          fmt::format("the checkpoint of {} is damaged, so it starts afresh", Quoted(stream)));
    } else if (!services_.ledger.NoteRestored(number_, *checkpoint)) {
      Log(LogLevel::kWarning,
          fmt::format("left {} out, since it lives in another partition too", Quoted(stream)));
    } else {
      if (checkpoint->models_damaged) {
        ++services_.damaged_records;
        Log(LogLevel::kWarning,
            fmt::format("the saved models of {} are damaged, so it retrains", Quoted(stream)));
      }
      reached = std::max(reached, OffsetAfter(checkpoint->head.position));
      services_.inlet.RestoreSensor(stream, checkpoint->head.sensor);
      services_.engine.Import(std::move(checkpoint->snapshot));
      services_.engine.Configure(stream);
      queued.push_back(stream);
    }
    // The other partitions' inputs get their turns between these.
    if (queued.size() == kImportsAtOnce) AwaitApplied(std::exchange(queued, {}));
  }
  AwaitApplied(queued);
  return reached;
}

void Tenure::AwaitApplied(std::span<const std::string> streams) {
  cancellation_.Await(services_.engine.Barrier(streams));
}

void Tenure::Save(bool everything) {
  // In this order, so that the plan covers every record before the offset.
  const PartitionInlet::Progress progress = services_.inlet.ProgressOf(number_);
  if (!progress.fault.empty()) everything = true;
  const CheckpointLedger::Plan plan = services_.ledger.MakePlan(number_, Clock::now(), everything);
  AwaitApplied(plan.active);

  size_t bytes = 0;
  for (size_t done = 0; done < plan.due.size(); done += kExportsAtOnce) {
    bytes += Export(std::span(plan.due).subspan(done, std::min(kExportsAtOnce, plan.due.size() - done)));
    if (bytes < kTransactionBytes) continue;
    Commit(progress.next_offset);
    bytes = 0;
  }
  Commit(progress.next_offset);
  if (!progress.fault.empty()) throw KafkaError(progress.fault);
}

void Tenure::HandOver() {
  services_.inlet.Close(number_);
  Save(/*everything=*/true);
  Log(LogLevel::kInfo,
      fmt::format("saved {} streams, and released them", services_.ledger.CountStreams(number_)));
}

size_t Tenure::Export(std::span<const std::string> streams) {
  std::vector<std::future<std::optional<Snapshot>>> answers;
  for (const std::string& stream : streams) {
    auto promise = std::make_shared<std::promise<std::optional<Snapshot>>>();
    answers.push_back(promise->get_future());
    services_.engine.Export(
        stream, [promise](std::optional<Snapshot> snapshot) { promise->set_value(std::move(snapshot)); });
  }
  size_t bytes = 0;
  for (auto& answer : answers) {
    while (answer.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready)
      cancellation_.Check();
    std::optional<Snapshot> snapshot = answer.get();
    if (!snapshot) continue;
    bytes += snapshot->series.size() + snapshot->models.size();
    if (services_.ledger.NoteCheckpoint(number_, *std::move(snapshot), Clock::now())) ++services_.checkpoints;
  }
  return bytes;
}

void Tenure::Commit(int64_t applied_offset) {
  auto [batch, resume_offset] = services_.ledger.TakeBatch(number_, applied_offset);
  Marker marker = marker_;
  marker.resume_offset = resume_offset;
  marker.published_offset = std::max(marker.published_offset, applied_offset);
  if (marker == marker_ && batch.records().empty()) return;

  // Once this is committed, no replay would publish these inputs' forecasts again.
  services_.output.Settle(cancellation_);
  if (const KafkaProducer::Status output = services_.output.status(); output.failed != output_failures_)
    throw KafkaError(output.problem.empty() ? "some output was refused" : output.problem);
  batch.PutMarker(marker);
  log_.Commit(batch, marker.published_offset);
  marker_ = marker;
  ++services_.commits;
  services_.bytes_saved += batch.bytes();
}

}  // namespace takens
