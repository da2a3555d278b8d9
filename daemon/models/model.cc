#include "models/model.h"

#include <cmath>

namespace takens {

std::vector<double> Model::Recall(const Table& table) const {
  constexpr size_t kSlotsToSettle = 768;
  std::vector<double> memory(memory_size());
  if (memory.empty()) return memory;
  const size_t size = table.target.size();
  for (size_t i = size - std::min(size, kSlotsToSettle); i < size; ++i) {
    Track(table.slots[i] == Slot::kObserved ? table.target[i] : NAN, memory);
  }
  return memory;
}

}  // namespace takens
