#pragma once

#include <span>
#include <string>

#include "kafka/partition_services.h"
#include "kafka/state_log.h"

namespace takens {

// One unbroken term as a partition's owner, during which its streams are in the engine. Each call throws
// KafkaError or Cancelled, and then the term must end.
class Tenure {
 public:
  using Clock = std::chrono::steady_clock;

  Tenure(int partition, PartitionServices& services, const Cancellation& cancellation);
  // Drops the streams, and writes nothing.
  ~Tenure();

  // Takes the state over, and opens the input at the marker.
  void Restore();
  // Commits the checkpoints that are due, and the marker.
  void Save(bool everything);
  // Closes the input, and saves everything.
  void HandOver();

 private:
  void CheckMarker(const Marker& marker) const;
  // Returns the offset after the last that a checkpoint includes.
  int64_t ImportStreams(StateImage& image);
  // Returns the bytes.
  size_t Export(std::span<const std::string> streams);
  // Every record before `applied_offset` must have been applied.
  void Commit(int64_t applied_offset);
  void AwaitApplied(std::span<const std::string> streams);
  void Log(LogLevel level, const std::string& line) const { services_.Log(number_, level, line); }

  const int number_;
  PartitionServices& services_;
  const Cancellation& cancellation_;
  StateLog log_;
  Marker marker_;                 // As last committed.
  uint64_t output_failures_ = 0;  // Before this term.
};

}  // namespace takens
