#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

// Phrases that offline and live views share.

namespace takens::cli {

// The leads worth a row in a table: 1, 2, 4, ... and the last.
std::vector<size_t> LeadsToShow(size_t horizon);

// "ridge 70%, neighbours 30%".
std::string ModelShares(const std::vector<std::pair<std::string, double>>& weights);

// "duplicates 12, missing values 3", leaving out the zeros. Empty if all are.
std::string CounterList(const std::vector<std::pair<std::string, uint64_t>>& counters);

// "above 95".
std::string LimitName(bool above, double limit);

// "above 95: FIRING, 82% likely, in about 12 steps (1h)". `firing` is empty while that is unknown.
std::string AlarmPhrase(const std::string& limit_name, std::optional<bool> firing, double probability,
                        std::optional<uint64_t> likely_step, std::optional<int64_t> step_ns);

}  // namespace takens::cli
