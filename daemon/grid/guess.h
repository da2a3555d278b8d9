#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "archive/archive.h"
#include "grid/cadence.h"

namespace takens {

// Something that a grid inferred about its sensor's clock, and acted on.
struct Guess {
  enum class Kind : uint8_t {
    kLeap,     // There was a gap, or the clock was set.
    kRate,     // The sensor has a new cadence.
    kOpening,  // Its first samples showed its cadence, and were not a queue.
  };
  enum class Standing : uint8_t {
    kOpen,
    kBacklogged,  // Late samples have come for its gap, so the samples after it were stamped rightly.
    kFinal,
  };

  bool is_set_back() const { return kind == Kind::kLeap && leap_ns < -interval_ns / 2; }

  void Transfer(Archive& archive) {
    archive(1, kind)(2, standing)(3, row)(4, newest_ns)(5, interval_ns)(6, fingerprint)(7, arrival_ns)(
        8, leap_ns)(9, cadence)(10, vouched)(11, expiry_ns);
    archive.Require(kind <= Kind::kOpening && standing <= Standing::kFinal && interval_ns >= 1 &&
                        interval_ns + std::abs(leap_ns) < 1e22,
                    "a guess is out of range");
  }

  Kind kind = Kind::kLeap;
  Standing standing = Standing::kOpen;
  uint64_t row = 0;      // The first of the undo log that rests on it.
  double expiry_ns = 0;  // By the undo log's age.

  // Where the grid stood before.
  int64_t newest_ns = 0;
  double interval_ns = 1;
  uint64_t fingerprint = 0;
  std::optional<int64_t> arrival_ns;  // Of that newest sample.

  double leap_ns = 0;    // For a leap: how much later than due that row is stamped.
  Cadence cadence;       // For the others.
  bool vouched = false;  // The daemon's clock leapt too, so it cannot confirm this.
};

}  // namespace takens
