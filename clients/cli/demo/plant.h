#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "numerics/random.h"
#include "takens/client/sender.h"

namespace takens::cli {

// Everyday sensors to go beside the chaotic one, sped up so that each cycle takes seconds. They stamp their
// readings with the wall clock. The tank is about to pass its limit.
class Plant {
 public:
  Plant();

  // The daemon's settings for them, as TOML.
  static std::string Settings();
  static size_t size();

  // Sends the readings that have fallen due. The first call brings a history to learn from.
  void SendDue(client::Sender& sender);

 private:
  int64_t start_ns_;
  std::vector<int64_t> next_steps_;  // For each sensor. Step 0 is at the start.
  numerics::Random random_{1};
};

}  // namespace takens::cli
