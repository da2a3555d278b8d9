#include "stream/step_choice.h"

namespace takens {

std::string DescribeDuration(int64_t duration_ns) {
  return std::to_string(duration_ns / 1'000'000'000) + "s";
}

}  // namespace takens
