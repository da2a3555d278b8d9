#pragma once

#include <string>
#include <vector>

#include "grid/slotter.h"

namespace takens {

// A stream as it stood before a guess about time.
struct Savepoint {
  struct Backfill {
    uint64_t row = 0;  // It came before this row of the undo log.
    std::vector<double> values;
    std::vector<int64_t> times_ns;

    void Transfer(Archive& archive) { archive(1, row)(2, values)(3, times_ns); }
  };

  void Transfer(Archive& archive) {
    archive(1, settings);
    if (archive.loading()) slotter = Slotter(GridRules(settings));
    archive(2, slotter)(3, stream)(5, row)(7, backfills)(8, span_ns);
  }

  StreamSettings settings;
  Slotter slotter{GridRules(settings)};
  std::string stream;               // From GridSink::Save.
  double span_ns = 0;               // Of a full history.
  uint64_t row = 0;                 // The first of the undo log that it lacks.
  std::vector<Backfill> backfills;  // Since then, up to the next savepoint.
};

}  // namespace takens
