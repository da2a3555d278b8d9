#include "models/model.h"

#include <cmath>

namespace takens {

std::vector<double> Model::Recall(const Past& past) const {
  constexpr size_t kSlotsToSettle = 768;
  std::vector<double> memory(memory_size());
  if (memory.empty()) return memory;
  const size_t size = past.values.size();
  for (size_t i = size - std::min(size, kSlotsToSettle); i < size; ++i) {
    Track(past.slots[i] == Slot::kObserved ? past.values[i] : NAN, memory);
  }
  return memory;
}

}  // namespace takens
