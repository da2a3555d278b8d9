#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers and phrases for people to read.

namespace takens::cli {

// "1,200 rows", "1 row".
std::string Counted(uint64_t count, std::string_view noun);
std::string Grouped(uint64_t count);

// "80%".
std::string Percent(double share);

// Four significant digits, and no exponent at everyday sizes.
std::string Brief(double value);

// The same, or as many more digits as it takes to show differences of the size of `spread`.
std::string Brief(double value, double spread);

// "12 steps (1h)", or "12 steps" on a grid without times.
std::string Steps(uint64_t steps, std::optional<int64_t> step_ns);

// The share of a naive forecast's error that was avoided: "+43%", or "-" if naive made none.
std::string Skill(double error, double naive_error);

}  // namespace takens::cli
