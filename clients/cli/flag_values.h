#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "config/words.h"

namespace takens::cli {

inline uint64_t ToCount(const std::string& word) {
  const auto count = ToInteger<int64_t>(word);
  if (count < 1) throw std::invalid_argument("must be at least 1");
  return count;
}

inline double ToPositive(const std::string& word) {
  const double number = ToNumber(word);
  if (number < 1e-6 || number > 1e9)
    throw std::invalid_argument("must be between 0.000001 and 1,000,000,000");
  return number;
}

}  // namespace takens::cli
