#pragma once

#include <memory>
#include <vector>

#include "stream/stream_parts.h"

namespace takens {

// Makes a change of settings provisional. The stream as it was goes on taking every input under its old
// settings, untrained and unheard, so that going back to them costs no reading and no model.
class Standbys {
 public:
  bool empty() const { return standbys_.empty(); }

  // What they hold in memory, roughly.
  size_t bytes() const;

  // Call before `parts` takes new settings. Sets a copy of it aside, and replaces it if a standby is the
  // better start for those settings. Its events and counters carry on.
  void PrepareChange(std::unique_ptr<StreamParts>& parts, const StreamSettings& settings);

  // As in Stream. They need no ticks: the next sample closes the slots that have passed.
  void Add(Samples samples);
  void Backfill(const Samples& samples);

  void Transfer(Archive& archive, Catalogue catalogue);

 private:
  struct Standby {
    std::unique_ptr<StreamParts> parts;
    uint64_t samples_left = 0;  // Of its trial.
    uint64_t model_bytes = 0;
  };

  std::vector<Standby> standbys_;  // Oldest first.
};

}  // namespace takens
