#pragma once

#include <string>
#include <string_view>

#include "wire/decoded_batch.h"
#include "wire/label_watch.h"
#include "wire/sensor_register.h"

namespace takens {

// Keeps apart the sensors whose messages would share a stream. The first keeps it, and each further one gets
// a branch, TOPIC/NAME.
class SensorRouter {
 public:
  // With `keys_name`, names come from keys, which a sensor's new firmware may add.
  SensorRouter(SensorRegister& sensors, bool keys_name) : sensors_(sensors), keys_name_(keys_name) {}

  void Route(DecodedBatch& batch);

 private:
  void NoteNameless(DecodedBatch& batch, size_t run);
  // Each returns the name of the run's branch, or nothing if it stays.
  std::string_view ByName(DecodedBatch& batch, size_t run);
  std::string_view ByLabel(DecodedBatch& batch, size_t run);
  // Records `branch_`, if it is new.
  void OpenBranch(DecodedBatch& batch, std::string_view trunk, std::string_view name);
  // Returns false if the branch cannot be named, and the run has been left out.
  bool MoveToBranch(DecodedBatch& batch, size_t run, std::string_view name);

  SensorRegister& sensors_;
  const bool keys_name_;
  LabelWatch watch_;
  std::string branch_;
};

}  // namespace takens
