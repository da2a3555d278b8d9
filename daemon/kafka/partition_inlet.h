#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "engine/engine.h"
#include "kafka/checkpoint_ledger.h"
#include "kafka/producer.h"
#include "kafka/reader.h"
#include "transport/inlet.h"
#include "wire/payload_options.h"
#include "wire/sensor_register.h"

namespace takens {

// Reads the input topic's open partitions, and gives the engine each input that its stream has not had.
//
// It also tells the engine the time, since only it knows up to when the input is complete. So neither a
// backlog nor a broker's absence is taken for a sensor's silence.
class PartitionInlet final : public Inlet {
 public:
  struct Progress {
    int64_t next_offset = 0;  // Every record before it has been submitted.
    std::optional<int64_t> end_offset;
    std::string fault;  // Why no more can be read, if so.
  };

  PartitionInlet(const KafkaContext& context, Engine& engine, CheckpointLedger& ledger,
                 const KafkaProducer& output);

  // Any thread may call these. Between Expect and Forget, time passes only as the partition is read.
  void Expect(int partition);
  // Records before `published_offset` are applied without publishing anything.
  void Open(int partition, int64_t offset, int64_t published_offset);
  void Close(int partition);
  void Forget(int partition);
  Progress ProgressOf(int partition) const;
  // Where the partitions ended at `time_ns`, or later.
  void NoteEnds(const Offsets& ends, int64_t time_ns);
  // Empty if the brokers answer.
  void NoteOutage(const std::string& cause);
  void RestoreSensor(std::string_view stream, std::string_view record);

  Burst Read(InletListener& listener) override;
  int descriptor() override { return reader_.wakeup().descriptor(); }
  void Tend(Clock::time_point now, InletListener& listener) override;

  // For the listener, with each input of the current record. First: why it must be refused, or nothing.
  std::string Validate(const Input& input, std::string_view sensor, const PayloadOptions& payload);
  Admission Submit(Input input);
  // Also for the listener. Its records follow their streams.
  SensorRegister& sensors() { return sensors_; }

 private:
  struct EndMark {
    int64_t end_offset = 0;
    int64_t time_ns = 0;
  };

  struct Cursor : Progress {
    bool open = false;
    int64_t published_offset = 0;
    std::optional<EndMark> awaited;
    std::optional<int64_t> complete_until_ns;
  };

  struct CurrentRecord {
    int partition = 0;
    std::string_view key;
    uint64_t next_position = 0;
    bool published = false;
    Clock::time_point read_at;
    CheckpointLedger::Verdict verdict{};
  };

  void Deliver(const rd_kafka_message_t& record, const Cursor& cursor, InletListener& listener);
  void ForgetDeleted();
  void SaveSensors();
  void NoteError(const rd_kafka_message_t& record, Cursor* cursor);

  const KafkaContext& context_;
  Engine& engine_;
  CheckpointLedger& ledger_;
  const KafkaProducer& output_;
  KafkaReader reader_;
  CurrentRecord current_;
  std::string reported_outage_;

  mutable std::mutex mutex_;  // Held for a whole burst, so that a closed partition has no input under way.
  std::map<int, Cursor> cursors_;
  std::string outage_;
  SensorRegister sensors_;
  std::vector<std::pair<std::string, std::string>> changed_sensors_;  // Until their streams have accounts.
};

}  // namespace takens
