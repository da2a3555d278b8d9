#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "archive/archive.h"
#include "stream/samples.h"

namespace takens {

// Stands in for a stream that has had one short input and nothing else. A stream is a pure function of its
// inputs, so it can be made again from this, and a flood of one-shot names takes little memory or disk.
struct FirstInput {
  static constexpr size_t kMaxSteps = 8;

  FirstInput() = default;
  explicit FirstInput(const Samples& samples)
      : values(samples.values.begin(), samples.values.end()),
        times_ns(samples.times_ns.begin(), samples.times_ns.end()),
        arrival_ns(samples.arrival_ns) {}

  Samples samples() const { return {.values = values, .times_ns = times_ns, .arrival_ns = arrival_ns}; }

  void Transfer(Archive& archive) {
    archive(1, values)(2, times_ns)(3, arrival_ns);
    archive.Require(values.size() <= kMaxSteps && (times_ns.empty() || times_ns.size() == values.size()),
                    "a first input of the wrong size");
  }

  std::vector<double> values;
  std::vector<int64_t> times_ns;
  std::optional<int64_t> arrival_ns;
  bool asleep = false;  // It is smaller than a Sleeper, so it sleeps as it is.
};

}  // namespace takens
