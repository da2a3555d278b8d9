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
  explicit SensorRouter(SensorRegister& sensors) : sensors_(sensors) {}

  void Route(DecodedBatch& batch);

 private:
  // Each returns the name of the run's branch, or nothing if it stays.
  std::string_view ByName(DecodedBatch& batch, size_t run);
  std::string_view ByLabel(DecodedBatch& batch, size_t run);
  // Returns false if the branch cannot be named, and the run has been left out.
  bool MoveToBranch(DecodedBatch& batch, size_t run, std::string_view name);

  SensorRegister& sensors_;
  LabelWatch watch_;
  std::string branch_;
};

}  // namespace takens
