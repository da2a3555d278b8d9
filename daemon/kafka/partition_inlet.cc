#include "kafka/partition_inlet.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kafka/position.h"
#include "text/duration.h"
#include "text/printable.h"
#include "transport/wall_clock.h"

namespace takens {

PartitionInlet::PartitionInlet(const KafkaContext& context, Engine& engine, CheckpointLedger& ledger,
                               const KafkaProducer& output)
    : context_(context),
      engine_(engine),
      ledger_(ledger),
      output_(output),
      reader_(context, {{"auto.offset.reset", "error"}, {"enable.partition.eof", "true"}}) {
  sensors_.SaveWith([this](std::string_view stream, std::string_view record) {
    changed_sensors_.emplace_back(stream, record);
  });
  sensors_.KeepWhile(std::bind_front(&Engine::Has, &engine_));
}

void PartitionInlet::Expect(int partition) {
  const std::scoped_lock lock(mutex_);
  cursors_[partition] = {};
}

void PartitionInlet::Open(int partition, int64_t offset, int64_t published_offset) {
  const std::scoped_lock lock(mutex_);
  reader_.Add(context_.settings.input_topic, {{partition, offset}});
  Cursor& cursor = cursors_[partition];
  cursor.open = true;
  cursor.next_offset = offset;
  cursor.published_offset = published_offset;
}

void PartitionInlet::Close(int partition) {
  const std::scoped_lock lock(mutex_);
  Cursor& cursor = cursors_[partition];
  if (std::exchange(cursor.open, false)) reader_.Remove(context_.settings.input_topic, partition);
}

void PartitionInlet::Forget(int partition) {
  const std::scoped_lock lock(mutex_);
  cursors_.erase(partition);
}

PartitionInlet::Progress PartitionInlet::ProgressOf(int partition) const {
  const std::scoped_lock lock(mutex_);
  const auto found = cursors_.find(partition);
  return found == cursors_.end() ? Progress() : Progress(found->second);
}

void PartitionInlet::NoteEnds(const Offsets& ends, int64_t time_ns) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [partition, end_offset] : ends) {
    const auto found = cursors_.find(partition);
    if (found == cursors_.end() || !found->second.open) continue;
    found->second.end_offset = end_offset;
    if (!found->second.awaited) found->second.awaited = {end_offset, time_ns};
  }
}

void PartitionInlet::NoteOutage(const std::string& cause) {
  const std::scoped_lock lock(mutex_);
  outage_ = cause;
}

void PartitionInlet::RestoreSensor(std::string_view stream, std::string_view record) {
  const std::scoped_lock lock(mutex_);
  sensors_.Restore(stream, record);
}

Inlet::Burst PartitionInlet::Read(InletListener& listener) {
  Burst burst{.more = false};
  reader_.wakeup().Clear();
  if (output_.congested()) return burst;  // The next tick comes back.

  const std::scoped_lock lock(mutex_);
  ForgetDeleted();
  current_.read_at = Clock::now();
  for (; !burst.full(); ++burst.messages) {
    const KafkaRecord record = reader_.Poll(/*timeout_ms=*/0);
    if (!record) return burst;
    const auto found = cursors_.find(record->partition);
    Cursor* cursor = found != cursors_.end() && found->second.open ? &found->second : nullptr;
    if (record->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      NoteError(*record, cursor);
    } else if (cursor != nullptr && cursor->fault.empty() && record->offset >= cursor->next_offset) {
      Deliver(*record, *cursor, listener);
      cursor->next_offset = record->offset + 1;
      burst.bytes += record->len;
    }
  }
  burst.more = true;
  return burst;
}

void PartitionInlet::NoteError(const rd_kafka_message_t& record, Cursor* cursor) {
  if (record.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    // The last offsets may be those of a transaction's control records.
    if (cursor != nullptr && cursor->fault.empty())
      cursor->next_offset = std::max(cursor->next_offset, record.offset);
    return;
  }
  const std::string cause = fmt::format("cannot read {}: {}", context_.settings.input_topic,
                                        Printable(rd_kafka_message_errstr(&record)));
  // librdkafka has stopped, or will fail at the same place again. From anything else it recovers by itself.
  const bool stuck = record.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET ||
                     record.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
  if (cursor != nullptr && stuck) {
    cursor->fault = cause;
  } else {
    context_.log(LogLevel::kWarning, cause);
  }
}

void PartitionInlet::Deliver(const rd_kafka_message_t& record, const Cursor& cursor,
                             InletListener& listener) {
  current_.partition = record.partition;
  current_.key = KeyOf(record);
  current_.next_position = PositionAt(record.offset);
  current_.published = record.offset < cursor.published_offset;

  Delivery delivery{.topic = current_.key, .payload = ValueOf(record), .arrival_ns = WallTimeNs()};
  const int64_t sent_ms = rd_kafka_message_timestamp(&record, nullptr);
  if (sent_ms > 0 && sent_ms < INT64_MAX / kMillisecondNs) delivery.sent_ns = sent_ms * kMillisecondNs;
  // The former owner had it about when it was sent, unless its producer dates records by something else.
  const int64_t age_ns = delivery.arrival_ns - delivery.sent_ns.value_or(0);
  if (current_.published && age_ns > 0 && age_ns < 2 * context_.settings.checkpoint_interval.count()) {
    delivery.arrival_ns -= age_ns;
  }

  const std::string_view cause =
      current_.key.empty() ? "it has no key, which must be its stream's name" : listener.OnMessage(delivery);
  SaveSensors();
  if (!cause.empty())
    listener.OnMalformed(cause, fmt::format("partition {} at offset {}", record.partition, record.offset));
}

void PartitionInlet::ForgetDeleted() {
  for (const std::string& stream : engine_.TakeDeleted()) sensors_.Forget(stream);
  SaveSensors();
}

void PartitionInlet::SaveSensors() {
  for (const auto& [stream, sensor] : std::exchange(changed_sensors_, {})) ledger_.NoteSensor(stream, sensor);
}

// The key alone decides the partition, so a stream stays in one only if its name follows from the key.
std::string PartitionInlet::Validate(const Input& input, std::string_view sensor,
                                     const PayloadOptions& payload) {
  const bool is_branch = (payload.format == Format::kText || payload.format == Format::kJson) &&
                         sensor.starts_with(current_.key) &&
                         sensor.substr(current_.key.size()).starts_with('/');
  const bool named_by_key =
      !payload.stream.empty() || !payload.fields.empty() || payload.channels > 1 || is_branch;
  if (named_by_key ? sensor.find(current_.key) == std::string_view::npos : sensor != current_.key) {
    return fmt::format("its key is {}, but it holds the stream {}", Quoted(current_.key),
                       Quoted(input.stream));
  }
  // Copies for further horizons may be more than the decoder allows a record.
  if (OffsetOf(current_.next_position + 1) != OffsetOf(current_.next_position))
    return "with the copies for its further horizons, it holds too many parts: split it";
  current_.verdict =
      ledger_.Judge(current_.partition, {.stream = input.stream, .position = current_.next_position});
  if (current_.verdict != CheckpointLedger::Verdict::kOtherPartition) return {};
  return fmt::format(
      "the stream {} lives in another partition: do all its producers use the same partitioner?",
      Quoted(input.stream));
}

Admission PartitionInlet::Submit(Input input) {
  using Verdict = CheckpointLedger::Verdict;
  input.position = current_.next_position++;
  if (current_.verdict == Verdict::kAlreadyApplied) return Admission::kAccepted;
  // Only Submit applies the stream limit.
  const bool silent = current_.published && current_.verdict == Verdict::kNewInput;
  const Admission admission = silent ? CheckForm(input) : engine_.Submit(input);
  if (admission != Admission::kAccepted) return admission;
  if (silent) engine_.Replay(input);
  ledger_.NoteInput(current_.partition, input, current_.read_at);
  return admission;
}

void PartitionInlet::Tend(Clock::time_point /*now*/, InletListener& listener) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(reported_outage_, outage_) != outage_) {
    outage_.empty() ? listener.OnConnected() : listener.OnDisconnected(outage_);
  }

  std::optional<int64_t> time_ns = WallTimeNs();
  for (auto& [partition, cursor] : cursors_) {
    if (cursor.awaited && cursor.next_offset >= cursor.awaited->end_offset) {
      cursor.complete_until_ns = std::exchange(cursor.awaited, {})->time_ns;
    }
    time_ns = cursor.open ? std::min(time_ns, cursor.complete_until_ns) : std::nullopt;
  }
  if (time_ns) engine_.Tick(*time_ns);
}

}  // namespace takens
